package example;

import io.surgepool.SurgeExecutor;
import java.util.concurrent.Future;

public class PlainJava {
    public static void main(String[] args) throws Exception {
        try (SurgeExecutor pool = SurgeExecutor.builder().namePrefix("jobs-").maxThreads(50).build()) {
            Future<String> thread = pool.submit(() -> Thread.currentThread().getName());
            System.out.println("Ran on " + thread.get());
        }
    }
}
