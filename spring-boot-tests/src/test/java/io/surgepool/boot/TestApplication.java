package io.surgepool.boot;

import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** An ordinary application, which knows nothing of Surgepool. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableAsync
@Import({TestApplication.TestController.class, TestApplication.AsyncService.class})
public class TestApplication {
    static final String READY_MESSAGE = "Listening on ports ";

    public static void main(String[] arguments) {
        ConfigurableApplicationContext context = SpringApplication.run(TestApplication.class, arguments);
        System.out.println(READY_MESSAGE
                + context.getEnvironment().resolvePlaceholders("${local.server.port} ${local.management.port:0}"));
    }

    @RestController
    public static class TestController {
        final CountDownLatch release = new CountDownLatch(1);
        final AtomicInteger blockedCount = new AtomicInteger();

        @GetMapping("/thread")
        public String describeThread() {
            return Thread.currentThread().toString();
        }

        /** Reads attributes of Tomcat's ThreadPool MBean, after setting {@code maxThreads} if that is given. */
        @GetMapping("/thread-pool")
        public String readThreadPool(@RequestParam(name = "maxThreads", required = false) Integer maxThreads)
                throws JMException {
            MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
            ObjectName name = beans.queryNames(new ObjectName("Tomcat:type=ThreadPool,name=*"), null)
                    .iterator()
                    .next();
            if (maxThreads != null) {
                beans.setAttribute(name, new Attribute("maxThreads", maxThreads));
            }
            String[] attributes = {"maxThreads", "minSpareThreads", "threadPriority", "daemon"};
            return beans.getAttributes(name, attributes).stream()
                    .map(String::valueOf)
                    .collect(Collectors.joining("\n"));
        }

        @GetMapping("/blocked-count")
        public int getBlockedCount() {
            return blockedCount.get();
        }

        /** An async request that never completes. */
        @GetMapping("/endless")
        public CompletableFuture<String> startEndlessRequest() {
            blockedCount.incrementAndGet();
            return new CompletableFuture<>();
        }

        @GetMapping("/block")
        public String block() throws InterruptedException {
            blockedCount.incrementAndGet();
            return release.await(2, TimeUnit.MINUTES) ? describeThread() : "never released";
        }
    }

    public static class AsyncService {
        @Async
        public CompletableFuture<String> getThreadName() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }
    }
}
