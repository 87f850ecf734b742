package io.surgepool.internal.worker;

import io.surgepool.internal.partition.PartitionQueue;

/** A sample of a task that a worker is running. */
public record RunningTask(Thread thread, PartitionQueue partition, long runningNanos) {}
