package io.surgepool.tomcat;

/** A connector's executor that has one of Tomcat's own types and delegates to a pool. */
public interface ExecutorFacade {
    /** Returns the pool that runs the tasks. */
    ManagedExecutor getDelegate();
}
