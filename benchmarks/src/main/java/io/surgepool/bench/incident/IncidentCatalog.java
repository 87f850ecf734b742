package io.surgepool.bench.incident;

import static io.surgepool.bench.incident.IncidentWorkloads.HANG_MILLIS;
import static io.surgepool.bench.incident.IncidentWorkloads.SMALL_THREAD_COUNT;
import static io.surgepool.bench.incident.IncidentWorkloads.createCapacityChange;
import static io.surgepool.bench.incident.IncidentWorkloads.createCpuOverload;
import static io.surgepool.bench.incident.IncidentWorkloads.createDatabaseOverload;
import static io.surgepool.bench.incident.IncidentWorkloads.createSlowRoute;
import static io.surgepool.bench.incident.IncidentWorkloads.createThreadOverload;
import static io.surgepool.bench.incident.LocalServer.ALL_POOLS;
import static io.surgepool.bench.incident.LocalServer.DEFAULT_THREAD_COUNT;
import static io.surgepool.bench.incident.LocalServer.EXECUTORS;

import io.surgepool.bench.incident.Incident.Trial;
import io.surgepool.bench.incident.Incident.Workload;
import java.util.List;

/** The incidents, each with the size of a bulkhead that is tuned for it. */
final class IncidentCatalog {
    private static final boolean CONCURRENT = true;
    private static final boolean SERIAL = false;
    /** The connections, and enough waiting calls to keep them busy. */
    private static final int DATABASE_BULKHEAD = 15;
    /** Leaves one thread to reject with. */
    private static final int THREAD_BULKHEAD = SMALL_THREAD_COUNT - 1;

    static final List<Incident> ALL = List.of(
            createLocal(
                    "hang", "isolation", "one of two 50 ms routes hangs", CONCURRENT, 50, createSlowRoute(HANG_MILLIS)),
            createLocal(
                    "slow-route",
                    "isolation",
                    "one of two 50 ms routes takes 8 s",
                    CONCURRENT,
                    50,
                    createSlowRoute(8000)),
            createLocal(
                    "database-3x",
                    "database",
                    "10 connections, 80 ms queries, 3 times capacity",
                    CONCURRENT,
                    DATABASE_BULKHEAD,
                    createDatabaseOverload(3)),
            createLocal(
                    "database-10x",
                    "database",
                    "the same at 10 times capacity",
                    SERIAL,
                    DATABASE_BULKHEAD,
                    createDatabaseOverload(10)),
            createCpuIncident(3),
            createCpuIncident(10),
            createLocal(
                    "slower-queries",
                    "capacity",
                    "queries take 5 times as long, then recover",
                    CONCURRENT,
                    DATABASE_BULKHEAD,
                    createCapacityChange("query=400")),
            createLocal(
                    "fewer-connections",
                    "capacity",
                    "2 of 10 connections remain, then all return",
                    CONCURRENT,
                    DATABASE_BULKHEAD,
                    createCapacityChange("query=80&connections=5")),
            createLocal(
                    "shared-database",
                    "database",
                    "two routes at 2.25 and 0.75 times capacity",
                    CONCURRENT,
                    8,
                    IncidentWorkloads::measureSharedDatabase),
            createLocal(
                    "mixed-latencies",
                    "healthy",
                    "a 2 ms and a 500 ms route, no incident",
                    CONCURRENT,
                    100,
                    IncidentWorkloads::measureMixedLatencies),
            createLocal(
                    "request-burst",
                    "healthy",
                    "700 requests of 1 s, clients wait 10 s",
                    SERIAL,
                    DEFAULT_THREAD_COUNT,
                    IncidentWorkloads::measureBurst),
            createSmallPool("threads-3x", "3 times capacity", CONCURRENT, createThreadOverload(3)),
            createSmallPool("threads-10x", "10 times capacity", SERIAL, createThreadOverload(10)),
            createSmallPool(
                    "retries",
                    "a spike to 3 times capacity, two immediate retries",
                    SERIAL,
                    IncidentWorkloads::measureRetryStorm),
            new Incident(
                    "never-shed",
                    "saturated",
                    "probes on a neverShed path while every thread hangs",
                    EXECUTORS,
                    SERIAL,
                    SaturationTrials::createNeverShedTrial),
            new Incident(
                    "partition-probe",
                    "saturated",
                    "probes on a partition's connector while every thread hangs",
                    EXECUTORS,
                    SERIAL,
                    SaturationTrials::createPartitionTrial),
            new Incident(
                    "suspended",
                    "saturated",
                    "50 and 5,000 requests wait behind hung ones",
                    EXECUTORS,
                    SERIAL,
                    SaturationTrials::createSuspensionTrial),
            new Incident(
                    "drain",
                    "saturated",
                    "a stop with 10 requests running and 90 waiting",
                    EXECUTORS,
                    SERIAL,
                    SaturationTrials::createDrainTrial),
            new Incident(
                    "boot-hang",
                    "boot",
                    "hang, on Spring MVC",
                    EXECUTORS,
                    CONCURRENT,
                    pool -> new Trial(ForkedServer.startBoot(pool, false), createSlowRoute(HANG_MILLIS))),
            new Incident(
                    "boot-database",
                    "boot",
                    "database-3x, on Spring MVC, HikariCP and PostgreSQL",
                    EXECUTORS,
                    SERIAL,
                    pool -> new Trial(ForkedServer.startBoot(pool, true), createDatabaseOverload(3))),
            new Incident(
                    "wars-hang",
                    "standalone",
                    "hang, with each route in a WAR",
                    EXECUTORS,
                    CONCURRENT,
                    pool -> new Trial(ForkedServer.startStandalone(pool), createSlowRoute(HANG_MILLIS))),
            new Incident(
                    "wars-database",
                    "standalone",
                    "database-3x, with each route in a WAR",
                    EXECUTORS,
                    CONCURRENT,
                    pool -> new Trial(ForkedServer.startStandalone(pool), createDatabaseOverload(3))));

    private IncidentCatalog() {}

    private static Incident createLocal(
            String name, String group, String description, boolean concurrent, int bulkheadSize, Workload workload) {
        return new Incident(
                name,
                group,
                description + "; bulkhead " + bulkheadSize,
                ALL_POOLS,
                concurrent,
                pool -> new Trial(new LocalServer(pool, DEFAULT_THREAD_COUNT, bulkheadSize).start(), workload));
    }

    private static Incident createSmallPool(String name, String load, boolean concurrent, Workload workload) {
        return new Incident(
                name,
                "threads",
                "16 threads of 80 ms, " + load + "; bulkhead " + THREAD_BULKHEAD,
                ALL_POOLS,
                concurrent,
                pool -> new Trial(new LocalServer(pool, SMALL_THREAD_COUNT, THREAD_BULKHEAD).start(), workload));
    }

    private static Incident createCpuIncident(int factor) {
        int bulkheadSize = 4;
        return new Incident(
                "cpu-" + factor + "x",
                "cpu",
                "25 ms of CPU on one core, " + factor + " times capacity; bulkhead " + bulkheadSize,
                ALL_POOLS,
                SERIAL,
                pool -> new Trial(ForkedServer.startOnOneCore(pool, bulkheadSize), createCpuOverload(factor)));
    }
}
