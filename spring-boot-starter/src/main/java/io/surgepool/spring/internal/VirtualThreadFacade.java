package io.surgepool.spring.internal;

import io.surgepool.tomcat.ExecutorFacade;
import io.surgepool.tomcat.SharedExecutor;
import java.util.concurrent.RejectedExecutionException;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;

/** A pool of virtual threads, with the type that Tomcat and Boot give such a connector's executor. */
final class VirtualThreadFacade extends VirtualThreadExecutor implements ExecutorFacade {
    private final SharedExecutor pool;

    VirtualThreadFacade(SharedExecutor pool) {
        super(pool.getNamePrefix());
        this.pool = pool;
    }

    @Override
    public SharedExecutor getDelegate() {
        return pool;
    }

    @Override
    public void execute(Runnable task) {
        if (isShutdown()) {
            throw new RejectedExecutionException(pool + " is shut down");
        }
        pool.execute(task);
    }
}
