"use strict";

/** Reading stacks pauses threads. During a problem the report is refreshed at this interval, and when the problem changes. */
const REPORT_REFRESH_MILLIS = 5000;
const MIN_REPORT_INTERVAL_MILLIS = 1500;

const CHARTS = [
  { title: "Threads", unit: "", series: [
    { label: "busy", color: "blue", filled: true, getValue: sample => sample.busyThreads },
    { label: "alive", color: "green", getValue: sample => sample.threads },
    { label: "stuck", color: "red", hideZero: true, getValue: sample => sample.stuckThreads },
    { label: "limit", color: "gray", dashed: true, getValue: sample => (sample.maxThreads < UNBOUNDED ? sample.maxThreads : null) },
  ] },
  { title: "Queue", unit: "requests and tasks", series: [
    { label: "waiting", color: "amber", filled: true, getValue: sample => sample.queued },
  ] },
  { title: "Queue wait", unit: "percentiles of the last minute", format: formatDuration, series: [
    { label: "p50", color: "green", getValue: sample => sample.queueWait.p50Millis },
    { label: "p99", color: "blue", getValue: sample => sample.queueWait.p99Millis },
    { label: "oldest waiting", color: "amber", getValue: sample => sample.oldestQueuedMillis },
  ] },
  { title: "Outcomes", unit: "per second", series: [
    { label: "completed", color: "green", filled: true, getValue: sample => sample.rates.completed },
    { label: "rejected by a limit", color: "red", hideZero: true, getValue: sample => sample.rates.rejected },
    { label: "client disconnected", color: "amber", hideZero: true, getValue: sample => sample.rates.disconnected },
  ] },
];

const formatBusyThreads = ({ busyThreads, maxThreads }) => `${formatCount(busyThreads)} / ${formatLimit(maxThreads)}`;

const EXECUTOR_COLUMNS = Object.fromEntries(Object.entries({
  "Busy": formatBusyThreads,
  "Peak threads": statistics => formatCount(statistics.largestThreads),
  "Stuck": statistics => formatCount(statistics.stuckThreads),
  "Waiting": statistics => formatCount(statistics.queued),
  "Wait p99": statistics => formatDuration(statistics.queueWait.p99Millis),
  "Run p50": statistics => formatDuration(statistics.runTime.p50Millis),
  "Run p99": statistics => formatDuration(statistics.runTime.p99Millis),
  "Completed": statistics => formatCount(statistics.completed),
  "Failed": statistics => formatCount(statistics.failed),
  "Shed": statistics => formatCount(statistics.shed),
  "Rejected": statistics => formatCount(statistics.rejected),
}).map(([label, format]) => [label, statistics => [statistics ? format(statistics) : "–"]]));

function describeGroup({ threads, frame, longestMillis, route }, includeRoute = true) {
  const suffix = includeRoute && route ? ` for ${route}` : "";
  return `${formatPlural(threads, "thread")} in ${frame}${suffix}, longest ${formatDuration(longestMillis)}`;
}

/** Returns a label for each pool that differs from the others', such as: pool “web” in Service “Catalina”. */
function createPoolLabels(pools) {
  return pools.map(pool => {
    const sameName = pools.filter(other => other.name === pool.name);
    const sameService = sameName.filter(other => other.service === pool.service);
    return `pool “${pool.name}”`
      + (sameName.length > 1 ? ` in Service “${pool.service}”` : "")
      + (sameService.length > 1 ? ` (${sameService.indexOf(pool) + 1})` : "");
  });
}

/** The section for one pool. */
class PoolView {
  verdicts = [];
  #root = getElement("pool-template").content.firstElementChild.cloneNode(true);
  #history;
  #routeTable = new RouteTable(this.#find(".routes"));
  #charts;
  #lastIncident = null;
  /** For each present problem, the server time at which the page first saw it. */
  #problemStartTimes = new Map();
  #report = null;

  constructor() {
    getElement("pools").append(this.#root);
    this.#find(".read-stacks").addEventListener("click", loadThreadReport);
    this.#charts = CHARTS.map(chart => new Chart(this.#find(".charts"), { ...chart, className: "card" }));
  }

  remove() {
    this.#root.remove();
  }

  render(pool, label, time, afterFailure) {
    if (!this.#history || this.#history.instanceId !== pool.instanceId) {
      this.#history = new PoolHistory(pool.instanceId, time, this.#history?.samples);
      this.#lastIncident = null;
      this.#problemStartTimes.clear();
      this.#report = null;
      this.#renderReport();
    }
    this.#history.record(pool, time, afterFailure);
    this.#updateVerdicts(pool, label, time);
    updateChildren(this.#find("h2"), [pool.name, createElement("span", {}, ` in Service ${pool.service}`)]);
    this.#charts.forEach(chart => chart.draw(this.#history.samples));
    this.#routeTable.render(pool, this.#history.routes);
    this.#renderTiles(pool.statistics);
    this.#renderExecutors([pool, ...pool.partitions]);
    this.#renderSettings(pool);
  }

  /** Returns whether a present problem has no thread report, or only an outdated one. */
  needsReport(time) {
    return this.verdicts.some(verdict =>
      verdict.needsReport && (!this.#isCoveredByReport(verdict) || time - this.#report.time >= REPORT_REFRESH_MILLIS));
  }

  /** Names the code that holds the threads, from a report that was taken during this problem. */
  describeCause(verdict) {
    const group = verdict.needsReport && this.#isCoveredByReport(verdict)
      && this.#report.groups.find(({ route }) => !verdict.route || route === verdict.route.name);
    return group ? `${describeGroup(group, !verdict.route)} (at ${formatTime(this.#report.time)}).` : "";
  }

  setReport({ time, pools }) {
    const report = pools.find(({ instanceId }) => instanceId === this.#history.instanceId);
    if (report) {
      this.#report = { time, groups: report.groups };
      this.#renderReport();
    }
  }

  setReportStatus(text) {
    updateChildren(this.#find(".report-status"), [text]);
  }

  #find(selector) {
    return this.#root.querySelector(selector);
  }

  #isCoveredByReport(verdict) {
    return this.#report !== null && this.#report.time >= this.#problemStartTimes.get(verdict.key);
  }

  #updateVerdicts(pool, label, time) {
    this.verdicts = evaluatePool(pool, this.#history, label, { time, lastIncident: this.#lastIncident })
      .map(verdict => ({ ...verdict, key: JSON.stringify([label, verdict.state, verdict.route?.key]), view: this }));
    this.#problemStartTimes = new Map(this.verdicts.map(({ key }) => [key, this.#problemStartTimes.get(key) ?? time]));
    const incident = this.verdicts.find(({ severity }) => severity === "critical");
    // The rejection rate outlasts a hang by a few seconds, and must not replace it as the last incident.
    const followsHang = !incident?.state.endsWith("hung") && this.#lastIncident?.state.endsWith("hung")
      && time - this.#lastIncident.time <= RATE_WINDOW_MILLIS + POLL_INTERVAL_MILLIS;
    if (incident && !followsHang) {
      this.#lastIncident = { time, state: incident.state, headline: incident.headline };
    }
  }

  #renderTiles(statistics) {
    const getRate = name => this.#history.counters.getRate(name);
    const tiles = statistics ? {
      "Busy threads": formatBusyThreads(statistics),
      "Oldest running": formatDuration(statistics.oldestRunningMillis),
      "Waiting": formatCount(statistics.queued),
      "Oldest waiting": formatDuration(statistics.oldestQueuedMillis),
      "Completed": `${formatCount(getRate("completed"))} / s`,
      "Rejected": `${formatCount(getRate("rejected") + getRate("disconnected"))} / s`,
    } : {};
    updateChildren(this.#find(".tiles"), Object.entries(tiles).map(([label, value]) =>
      createElement("div", { class: "card" }, createElement("dt", {}, label), createElement("dd", {}, value))));
  }

  #renderExecutors(executors) {
    renderTable(this.#find(".executors"), "Executor", EXECUTOR_COLUMNS, executors.map(({ name, connectors, statistics }) => ({
      key: name,
      heading: [createElement("strong", {}, name), createElement("div", { class: "note" }, connectors.join(", ") || "no connector")],
      item: statistics,
    })));
  }

  #renderSettings(pool) {
    const createEntry = ({ name, value, defaultValue, description }) =>
      createElement("details", { "data-key": name, class: value === defaultValue ? "" : "changed" },
        createElement("summary", {}, createElement("span", {}, name), createElement("span", { class: "value" }, value || "none")),
        createElement("p", { class: "note" }, `${description} Default: ${defaultValue || "none"}.`));
    const createList = executor => createElement("div", { class: "setting-list" }, ...executor.settings.map(createEntry));
    updateChildren(this.#find(".settings"), [
      createList(pool),
      ...pool.partitions.flatMap(partition => [createElement("h4", {}, `Partition “${partition.name}”`), createList(partition)]),
    ]);
  }

  #renderReport() {
    const groups = this.#report?.groups ?? [];
    this.setReportStatus(this.#report
      ? `Read at ${formatTime(this.#report.time)}.${groups.length > 0 ? "" : " No other thread was busy."}`
      : "Reading stacks pauses each busy thread briefly, so the page does it only on request and during a problem.");
    updateChildren(this.#find(".groups"), groups.map(group =>
      createElement("details", { "data-key": JSON.stringify([group.frame, group.route]) },
        createElement("summary", {}, describeGroup(group)),
        createElement("pre", { tabindex: 0 }, group.stack.join("\n")))));
  }
}

const poolViews = new Map();
let serverVerdicts = [];
let reportInFlight = false;
let lastReportRequestTime = -Infinity;

async function loadThreadReport() {
  if (reportInFlight) {
    return;
  }
  reportInFlight = true;
  lastReportRequestTime = performance.now();
  try {
    const report = await fetchJson("?view=threads");
    poolViews.forEach(view => view.setReport(report));
    renderVerdicts();
  } catch (error) {
    poolViews.forEach(view => view.setReportStatus(`The thread report failed: ${describeFailure(error)}.`));
  } finally {
    reportInFlight = false;
  }
}

function renderVerdicts() {
  const verdicts = [...serverVerdicts, ...[...poolViews.values()].flatMap(view => view.verdicts)]
    .map(verdict => ({ ...verdict, headline: verdict.headline[0].toUpperCase() + verdict.headline.slice(1) }))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  document.title = `${verdicts[0].headline} · Surgepool`;
  // Only the headlines are announced, because the figures change every second.
  updateChildren(getElement("announcement"), [verdicts.map(({ headline }) => headline).join(". ")]);
  updateChildren(getElement("verdicts"), verdicts.map(verdict => {
    const cause = verdict.view?.describeCause(verdict);
    return createElement("section", { class: `card verdict ${verdict.severity}`, "data-state": verdict.state },
      createElement("h2", {}, verdict.headline),
      createElement("p", {}, verdict.detail),
      cause ? createElement("p", { class: "cause" }, cause) : "",
      verdict.action ? createElement("p", { class: "action" }, verdict.action) : "");
  }));
}

function renderStatus({ time, pools, otherConnectors }, afterFailure) {
  const labels = createPoolLabels(pools);
  for (const [label, view] of poolViews) {
    if (!labels.includes(label)) {
      view.remove();
      poolViews.delete(label);
    }
  }
  labels.forEach((label, index) => {
    if (!poolViews.has(label)) {
      poolViews.set(label, new PoolView());
    }
    poolViews.get(label).render(pools[index], label, time, afterFailure);
  });
  const hasConnector = pools.flatMap(pool => [pool, ...pool.partitions]).some(({ connectors }) => connectors.length > 0);
  serverVerdicts = hasConnector ? [] : [{
    state: "no-connector",
    severity: "warning",
    headline: "No connector runs on Surgepool",
    detail: "This page has no data on requests. Check the Executor's className and each Connector's executor.",
  }];
  updateChildren(getElement("other-connectors"),
    [otherConnectors.length > 0 ? `Connectors that do not run on Surgepool: ${otherConnectors.join(", ")}.` : ""]);
  renderVerdicts();

  if (!document.hidden && performance.now() - lastReportRequestTime >= MIN_REPORT_INTERVAL_MILLIS
      && [...poolViews.values()].some(view => view.needsReport(time))) {
    loadThreadReport();
  }
}

pollServer(() => fetchJson("?view=json"), renderStatus, "A full pool can cause this, unless the page's path is in neverShed.");
