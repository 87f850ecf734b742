package io.surgepool.demo;

import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Simulates a database behind a connection pool: a query waits for a connection, and holds it for a fixed time. */
final class Database {
    static final int CONNECTION_COUNT = 10;
    static final Duration NORMAL_QUERY_TIME = Duration.ofMillis(100);

    private final Semaphore connections = new Semaphore(CONNECTION_COUNT, true);
    private volatile Duration queryTime = NORMAL_QUERY_TIME;

    void executeQuery() throws InterruptedException {
        connections.acquire();
        try {
            Thread.sleep(queryTime);
        } finally {
            connections.release();
        }
    }

    void setQueryTime(Duration queryTime) {
        this.queryTime = queryTime;
    }
}
