"use strict";
// The server reports cumulative counts. These classes derive rates and stalls from consecutive polls.

const CHART_WINDOW_MILLIS = 5 * 60_000;
const RATE_WINDOW_MILLIS = 3000;
const MAX_SAMPLE_INTERVAL_MILLIS = 2.5 * POLL_INTERVAL_MILLIS;

/** Recent values of a set of named counters. */
class CounterWindow {
  #samples = [];
  #lastIncreaseTimes = {};

  add(time, counters) {
    const previous = this.#samples.at(-1);
    for (const [name, value] of Object.entries(counters)) {
      if (previous && value > previous.counters[name]) {
        this.#lastIncreaseTimes[name] = time;
      }
    }
    this.#samples = [
      ...this.#samples.filter(sample => sample === previous || sample.time >= time - RATE_WINDOW_MILLIS),
      { time, counters },
    ];
  }

  /** Returns the increase per second over the window, or since the previous sample for `startIndex` -2. */
  getRate(name, startIndex = 0) {
    const first = this.#samples.at(startIndex);
    const last = this.#samples.at(-1);
    return first && last.time > first.time
      ? Math.max(0, last.counters[name] - first.counters[name]) * 1000 / (last.time - first.time)
      : 0;
  }

  /** Returns 0 until there are two samples, and Infinity if the counter has not been seen to increase. */
  getMillisSinceIncrease(name) {
    return this.#samples.length < 2 ? 0 : this.#samples.at(-1).time - (this.#lastIncreaseTimes[name] ?? -Infinity);
  }
}

/** Returns the name that the thread report and the log use, such as "GET /shop/orders/{id}". */
function formatRoute({ method, application, template }) {
  return `${method} ${application.endsWith("/") ? application + template.slice(1) : application + template}`;
}

/** The history of one pool, from its start or from the page's load. */
class PoolHistory {
  samples = [];
  /** The pool's counters, which include its partitions. */
  counters = new CounterWindow();
  /** The routes of the pool and its partitions, each with `key`, `name`, `executor` and `counters` added. */
  routes = [];
  #windows = new Map();

  /** `previousSamples` are those of the instance before a restart, which the charts keep. */
  constructor(instanceId, startTime, previousSamples = []) {
    Object.assign(this, { instanceId, startTime, samples: previousSamples });
  }

  record(pool, time, afterFailure) {
    const windows = new Map();
    const addSample = (key, counters) => {
      const counterWindow = this.#windows.get(key) ?? new CounterWindow();
      windows.set(key, counterWindow);
      counterWindow.add(time, counters);
      return counterWindow;
    };
    const executors = [pool, ...pool.partitions].filter(executor => executor.statistics);
    this.routes = executors.flatMap(executor => executor.statistics.requests.routes.map(route => {
      const key = JSON.stringify([executor.name, route.application, route.method, route.template]);
      const counters = addSample(key, { completed: route.completed, ...route.rejected });
      return { ...route, key, name: formatRoute(route), executor, counters };
    }));
    this.#windows = windows;

    const { statistics } = pool;
    if (statistics) {
      const partitions = executors.slice(1).map(partition => partition.statistics);
      const requests = executors.map(executor => executor.statistics.requests);
      const completedRequestCount = sumValues(requests.map(({ completed }) => completed));
      this.counters.add(time, {
        // This page's own requests on a partition must not count as progress of a hung pool.
        completedOutsidePartitions: statistics.completed - sumValues(partitions.map(({ completed }) => completed)),
        // A request can take several tasks. Without the listener, only tasks are counted.
        completed: completedRequestCount || statistics.completed,
        rejected: statistics.shed + statistics.rejected,
        disconnected: sumValues(requests.map(({ rejected }) => rejected["client-disconnected"])),
        failedThreadStarts: statistics.failedThreadStarts,
      });
    }
    this.#appendSample(statistics, time, afterFailure);
  }

  #appendSample(statistics, time, afterFailure) {
    const samples = this.samples.filter(sample => sample.time < time && sample.time > time - CHART_WINDOW_MILLIS);
    const previous = samples.at(-1);
    const continuous = previous?.instanceId === this.instanceId && !afterFailure
      && time - previous.time <= MAX_SAMPLE_INTERVAL_MILLIS;
    if (previous && !continuous) {
      samples.push({ time: (previous.time + time) / 2, gap: true });
    }
    const rates = continuous
      ? Object.fromEntries(["completed", "rejected", "disconnected"].map(name => [name, this.counters.getRate(name, -2)]))
      : {};
    // The route list is omitted: five minutes of it would be large.
    this.samples = [...samples, { ...statistics, requests: null, time, rates, instanceId: this.instanceId, gap: !statistics }];
  }
}
