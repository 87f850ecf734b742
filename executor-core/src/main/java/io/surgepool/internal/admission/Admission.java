package io.surgepool.internal.admission;

/** A request that has left the queue, with the permit that the caller must release or cancel. */
public record Admission(WaitingRequest request, Permit permit) {}
