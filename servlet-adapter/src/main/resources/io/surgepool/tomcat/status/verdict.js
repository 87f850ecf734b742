"use strict";
// Derives the page's headlines from a pool's statistics and history. These functions do not touch the DOM.

/** A shorter wait is the time to wake or start a thread, not a shortage of threads. */
const MIN_SIGNIFICANT_WAIT_MILLIS = 100;
const MIN_HANG_MILLIS = 2000;
const RECOVERY_WINDOW_MILLIS = 60_000;
const MAX_ROUTE_VERDICTS = 3;
const SEVERITIES = ["critical", "warning", "ok"];
const UNBOUNDED = 2 ** 31 - 1;

const LIMIT_SOURCES = {
  isolation: { setting: "routeIsolation", purpose: "so that other routes still get threads" },
  adaptive: { setting: "adaptiveLimit", purpose: "because more concurrency only added latency" },
  configured: { setting: "routeLimits", purpose: "as configured" },
};

const joinSentences = (...sentences) => sentences.filter(Boolean).join(" ");
const formatLimit = limit => (limit >= UNBOUNDED ? "unlimited" : formatCount(limit));

function getSetting(executor, name) {
  return executor.settings.find(setting => setting.name === name)?.value;
}

/** Returns maxThreads minus the idle threads that are reserved for partitions. */
function countUsableThreads(pool) {
  return pool.statistics.maxThreads - sumValues(pool.partitions.map(partition =>
    Math.max(0, Number(getSetting(partition, "reservedThreads")) - (partition.statistics?.busyThreads ?? 0))));
}

function describeLoad(statistics, reservedCount = 0) {
  const queue = statistics.queued === 0
    ? "nothing is waiting"
    : `${formatCount(statistics.queued)} waiting, the oldest for ${formatDuration(statistics.oldestQueuedMillis)}`;
  const stuck = statistics.stuckThreads > 0 ? ` (${formatCount(statistics.stuckThreads)} stuck)` : "";
  const reserved = reservedCount > 0 ? `, ${formatCount(reservedCount)} reserved for partitions` : "";
  return `${formatCount(statistics.busyThreads)} of ${formatLimit(statistics.maxThreads)} threads busy${stuck}${reserved}; ${queue}.`;
}

/** Returns [reason, requests per second] for each reason that applied to these routes in the last seconds. */
function getRejectionRates(routes) {
  return Object.keys(routes[0]?.rejected ?? {})
    .map(reason => [reason, sumValues(routes.map(route => route.counters.getRate(reason)))])
    .filter(([, rate]) => rate > 0);
}

function describeRejections(routes) {
  const rates = getRejectionRates(routes).map(([reason, rate]) => `${formatCount(rate)} ${reason}`);
  return rates.length > 0 ? `Rejected per second: ${rates.join(", ")}.` : "";
}

/** Returns how long work has been running while none completed. */
function getStallMillis(oldestRunningMillis, counters, counterName) {
  return Math.min(oldestRunningMillis, counters.getMillisSinceIncrease(counterName));
}

/** Returns "route-hung", "route-limited" or null. A long request is not reported while it delays nothing. */
function getRouteState(route) {
  const delaysRequests = route.waiting > 0 || getRejectionRates([route]).length > 0;
  // The limit of an unlimited route excludes the threads that are reserved for partitions.
  const usableCount = route.limitSource === "none" ? route.limit : route.executor.statistics.maxThreads;
  const occupiesPool = route.running >= Math.max(2, usableCount / 2);
  const stalled = getStallMillis(route.oldestRunningMillis, route.counters, "completed") >= MIN_HANG_MILLIS;
  if (stalled && (delaysRequests || occupiesPool)) {
    return "route-hung";
  }
  const atLimit = route.waiting > 0 || (delaysRequests && route.running >= route.limit);
  return atLimit && route.limitSource !== "none" ? "route-limited" : null;
}

function describeRouteAction(route, pool, routes) {
  const source = LIMIT_SOURCES[route.limitSource];
  const isolationOff = (getSetting(route.executor, "routeIsolation") ?? getSetting(pool, "routeIsolation")) === "false";
  const limit = source
    ? `Surgepool limits it to ${formatPlural(route.limit, "concurrent request")} (${source.setting}), ${source.purpose}.`
    : `Surgepool is not limiting it${isolationOff ? ", because routeIsolation is false" : ""}.`;
  const otherWaitingCount = sumValues(routes.filter(other => other !== route).map(other => other.waiting));
  return joinSentences(
    limit,
    route.waiting > 0 && "The excess waits without a thread.",
    otherWaitingCount > 0 ? `Other routes have ${formatPlural(otherWaitingCount, "request")} waiting.` : "No other route is waiting.");
}

function evaluateRoutes(pool, routes, poolLabel) {
  const affected = routes
    .map(route => ({ route, state: getRouteState(route) }))
    .filter(({ state }) => state)
    .sort((a, b) => (b.state === "route-hung") - (a.state === "route-hung") || b.route.running - a.route.running);
  const verdicts = affected.slice(0, MAX_ROUTE_VERDICTS).map(({ route, state }) => {
    const rejections = describeRejections([route]);
    const executorLabel = route.executor === pool ? poolLabel : `partition “${route.executor.name}” of ${poolLabel}`;
    return {
      state,
      route,
      severity: state === "route-hung" || rejections ? "critical" : "warning",
      headline: `${route.name} ${state === "route-hung" ? "is hung" : "is at its limit"} in ${executorLabel}`,
      detail: joinSentences(
        `${formatCount(route.running)} running, the oldest for ${formatDuration(route.oldestRunningMillis)};`,
        `${formatCount(route.waiting)} waiting; ${formatCount(route.counters.getRate("completed", state === "route-hung" ? -2 : 0))} completed per second.`,
        rejections),
      action: describeRouteAction(route, pool, routes),
      needsReport: true,
    };
  });
  if (affected.length > MAX_ROUTE_VERDICTS) {
    verdicts.push({
      state: "more-routes",
      severity: "warning",
      headline: `${formatPlural(affected.length - MAX_ROUTE_VERDICTS, "more route")} of ${poolLabel} hung or limited`,
      detail: "The route table lists them first.",
    });
  }
  return { verdicts, unaffectedRoutes: routes.filter(route => !affected.some(entry => entry.route === route)) };
}

function describeQueuePolicy(executor) {
  const bounds = executor.settings
    .filter(({ name, value, defaultValue }) => ["maxQueueWait", "maxQueueSize"].includes(name) && value !== defaultValue)
    .map(({ name, value }) => `${name}=${value}`);
  return bounds.length > 0
    ? `Surgepool rejects what exceeds ${bounds.join(" or ")}.`
    : "Surgepool queues the excess; maxQueueWait is off.";
}

/** Returns the pool's present problem, or null. The counts exclude what route verdicts already explain. */
function evaluateCapacity(pool, { counters }, poolLabel, { unaffectedRoutes, explainedWaitingCount, hasRouteVerdict }) {
  const { statistics } = pool;
  const usableCount = countUsableThreads(pool);
  const load = describeLoad(statistics, statistics.maxThreads - usableCount);
  const createVerdict = (state, severity, predicate, detail, action) =>
    ({ state, severity, headline: `${poolLabel} ${predicate}`, detail: joinSentences(load, detail), action, needsReport: true });
  const rejectionRate = hasRouteVerdict ? 0 : counters.getRate("rejected");
  const rejections = describeRejections(unaffectedRoutes)
    || (rejectionRate > 0 ? `Rejected per second: ${formatCount(rejectionRate)}.` : "");
  const saturated = statistics.busyThreads >= usableCount;

  if (counters.getRate("failedThreadStarts") > 0) {
    return createVerdict("thread-start-failure", "critical", "cannot start threads", "Check the process's memory and thread limits.");
  }
  const fullPartition = pool.partitions.find(({ statistics }) =>
    statistics?.queued > 0 && statistics.busyThreads >= statistics.maxThreads);
  if (fullPartition && !saturated) {
    return {
      state: "partition-full",
      severity: "critical",
      headline: `partition “${fullPartition.name}” of ${poolLabel} is full`,
      detail: joinSentences(describeLoad(fullPartition.statistics), rejections, "The pool itself has free capacity."),
      action: describeQueuePolicy(fullPartition),
      needsReport: true,
    };
  }
  const hasBacklog = statistics.queued > explainedWaitingCount
    && (saturated || (!hasRouteVerdict && statistics.oldestQueuedMillis >= MIN_SIGNIFICANT_WAIT_MILLIS));
  if (hasRouteVerdict && !(saturated && (rejections || hasBacklog))) {
    return null;
  }
  if (saturated && getStallMillis(statistics.oldestRunningMillis, counters, "completedOutsidePartitions") >= MIN_HANG_MILLIS) {
    const stall = `Nothing is completing, and the oldest task has run for ${formatDuration(statistics.oldestRunningMillis)}.`;
    return createVerdict("pool-hung", "critical", "is hung", joinSentences(stall, rejections), describeQueuePolicy(pool));
  }
  if (rejections) {
    return createVerdict("rejecting", "critical", "is rejecting requests", rejections, describeQueuePolicy(pool));
  }
  if (hasBacklog) {
    return createVerdict("full", "critical", "is full and requests are waiting", "", describeQueuePolicy(pool));
  }
  if (statistics.stuckThreads > 0) {
    return createVerdict("stuck", "warning", `has ${formatPlural(statistics.stuckThreads, "stuck thread")}`,
      `A stuck task has run for longer than stuckThreshold=${getSetting(pool, "stuckThreshold")}.`,
      "Surgepool does not interrupt tasks.");
  }
  return saturated ? createVerdict("saturated", "warning", "has no free thread", "The next request will wait.") : null;
}

/** Returns "recovered" for a minute after a problem, and "healthy" otherwise. */
function evaluateRecovery(pool, history, poolLabel, { time, lastIncident }) {
  const { statistics } = pool;
  const rejectedCount = statistics.shed + statistics.rejected;
  // Before the page was loaded, only the server's percentiles of the last minute are evidence.
  const unobservedHang = time - history.startTime < RECOVERY_WINDOW_MILLIS && statistics.runTime.maxMillis >= MIN_HANG_MILLIS
    && (rejectedCount > 0 || history.routes.some(route => sumValues(Object.values(route.rejected)) > 0));
  const evidence = joinSentences(
    lastIncident && time - lastIncident.time < RECOVERY_WINDOW_MILLIS
      && `Last reported at ${formatTime(lastIncident.time)}: ${lastIncident.headline}.`,
    statistics.queueWait.p99Millis >= MIN_SIGNIFICANT_WAIT_MILLIS
      && `In the last minute, requests waited up to ${formatDuration(statistics.queueWait.maxMillis)}.`,
    unobservedHang
      && `In the last minute a task ran for ${formatDuration(statistics.runTime.maxMillis)}, and the pool has rejected requests.`);
  const load = describeLoad(statistics, statistics.maxThreads - countUsableThreads(pool));
  return evidence
    ? { state: "recovered", severity: "warning", headline: `${poolLabel} has recovered`, detail: joinSentences(load, evidence) }
    : { state: "healthy", severity: "ok", headline: `${poolLabel} is healthy`, detail: load };
}

/**
 * Returns at least one verdict, each with `state`, `severity`, `headline` and `detail`. Optional: `route`; `action`,
 * which says what Surgepool does about it; and `needsReport`, if a thread report can name the cause.
 */
function evaluatePool(pool, history, poolLabel, observations) {
  if (!pool.statistics) {
    return [{ state: "stopped", severity: "critical", headline: `${poolLabel} is stopped`, detail: "It runs no tasks until it is started." }];
  }
  const { verdicts, unaffectedRoutes } = evaluateRoutes(pool, history.routes, poolLabel);
  const countWaiting = routes => sumValues(routes.map(route => route.waiting));
  const capacityVerdict = evaluateCapacity(pool, history, poolLabel, {
    unaffectedRoutes,
    explainedWaitingCount: countWaiting(history.routes) - countWaiting(unaffectedRoutes),
    hasRouteVerdict: verdicts.length > 0,
  });
  const problems = capacityVerdict ? [...verdicts, capacityVerdict] : verdicts;
  return problems.length > 0 ? problems : [evaluateRecovery(pool, history, poolLabel, observations)];
}
