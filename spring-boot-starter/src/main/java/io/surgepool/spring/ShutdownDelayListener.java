package io.surgepool.spring;

import io.surgepool.tomcat.SurgeListener;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/**
 * Keeps serving for {@code shutdownDelay}. At this event Boot has already set readiness down, no bean has been stopped,
 * and no shutdown timeout has begun.
 */
final class ShutdownDelayListener implements ApplicationListener<ContextClosedEvent>, Ordered {
    private final TomcatPools pools;
    private final ApplicationContext context;

    ShutdownDelayListener(TomcatPools pools, ApplicationContext context) {
        this.pools = pools;
        this.context = context;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's events arrive here too.
        if (event.getApplicationContext() == context) {
            pools.findServer().ifPresent(server -> SurgeListener.awaitShutdownDelay(server.service()));
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
