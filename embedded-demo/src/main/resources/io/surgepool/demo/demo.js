"use strict";

const TARGETS = { stock: "Stock", surgepool: "Surgepool" };
const CHART_SECONDS = 40;
const OUTCOMES = { served: "Served in time", rejected: "Got 503", timedOut: "Timed out", failed: "Failed" };

const createOutcomeSeries = group => [
  { label: "served in time", color: "green", filled: true, getValue: sample => sample[group].served },
  { label: "503", color: "amber", hideZero: true, getValue: sample => sample[group].rejected },
  { label: "timed out or failed", color: "red", hideZero: true, getValue: sample => sample[group].timedOut + sample[group].failed },
  { label: "sent", color: "gray", dashed: true, getValue: sample => sample[group].sent },
];

const CHARTS = [
  { getTitle: () => "other routes", unit: "requests per second", series: createOutcomeSeries("others") },
  { getTitle: route => route, unit: "requests per second", series: createOutcomeSeries("affected") },
  { getTitle: () => "threads", unit: "", height: 110, series: [
    { label: "busy", color: "blue", filled: true, getValue: sample => sample.busyThreads },
    { label: "limit", color: "gray", dashed: true, getValue: sample => sample.maxThreads },
  ] },
  { getTitle: () => "queue", unit: "requests waiting", height: 110, series: [
    { label: "waiting", color: "amber", filled: true, getValue: sample => sample.queued },
  ] },
].map(definition => ({
  ...definition,
  charts: Object.keys(TARGETS).map(target =>
    new Chart(getElement("charts"), { ...definition, title: "", className: `card ${target}` })),
}));

let commandPending = false;
let commandCount = 0;
let latestState = null;

function callApi(path, method = "GET") {
  return fetchJson(`api/${path}`, { method, headers: { "X-Surgepool-Demo": "1" } });
}

/** A poll that overlaps a command may return the state before it, and is discarded. */
async function loadState() {
  const countBefore = commandCount;
  const state = await callApi("state");
  return countBefore === commandCount ? state : latestState;
}

// Buttons use aria-disabled, because a disabled button loses the focus.
async function sendCommand(button, path) {
  if (!button || commandPending || button.getAttribute("aria-disabled") === "true") {
    return;
  }
  commandPending = true;
  try {
    // 409: another tab has started a scenario, which the state then shows.
    const state = await callApi(path, "POST").catch(error => (error.status === 409 ? callApi("state") : Promise.reject(error)));
    commandCount++;
    renderState(state);
  } catch (error) {
    updateChildren(getElement("progress"), [`The command failed: ${describeFailure(error)}.`]);
  } finally {
    commandPending = false;
  }
}

function describeProgress(run, scenario) {
  return run ? {
    INCIDENT: `${scenario.title}: running.`,
    RECOVERY: `${scenario.title}: the incident is over. Waiting for both backlogs to clear.`,
    FINISHED: run.summary,
  }[run.phase] : "The baseline load is running. Choose a scenario.";
}

function renderTotals(run, route) {
  getElement("totals").hidden = !run;
  if (!run) {
    return;
  }
  const createRow = (group, label, target, index) => {
    const total = run[target][group];
    return createElement("tr", {},
      index === 0 ? createElement("th", { scope: "rowgroup", rowspan: 2 }, label) : "",
      createElement("th", { scope: "row", class: "executor" }, TARGETS[target]),
      ...Object.keys(OUTCOMES).map(outcome =>
        createElement("td", { class: total[outcome] > 0 ? outcome : "" }, formatCount(total[outcome]))),
      createElement("td", {}, total.p99Millis == null ? "–" : formatDuration(total.p99Millis)));
  };
  updateChildren(getElement("totals"), [
    createElement("thead", {}, createElement("tr", {},
      createElement("th", { scope: "col" }, "Route"),
      createElement("th", { scope: "col", class: "executor" }, "Executor"),
      ...[...Object.values(OUTCOMES), "p99 of served"].map(heading => createElement("th", { scope: "col" }, heading)))),
    ...Object.entries({ others: "Others", affected: route }).map(([group, label]) =>
      createElement("tbody", {}, ...Object.keys(TARGETS).map((target, index) => createRow(group, label, target, index)))),
  ]);
}

function renderCharts({ maxThreads, load: { runs, samples } }, route) {
  const sumOutcomes = summaries => Object.fromEntries(["sent", ...Object.keys(OUTCOMES)].map(outcome =>
    [outcome, sumValues(summaries.map(summary => summary[outcome]))]));
  const samplesByTarget = Object.keys(TARGETS).map(target => samples.slice(-CHART_SECONDS - 1).map(sample => {
    const { [route]: affected, ...others } = sample[target].routes;
    return { ...sample[target], time: sample.time, maxThreads, affected, others: sumOutcomes(Object.values(others)) };
  }));
  for (const { charts, series, getTitle, unit } of CHARTS) {
    // Both executors share one scale, so that their charts are comparable.
    const minTop = Math.max(0, ...samplesByTarget.flat().flatMap(sample => series.map(({ getValue }) => getValue(sample))));
    Object.values(TARGETS).forEach((name, index) => {
      charts[index].setTitle(`${name}: ${getTitle(route)}`, unit);
      charts[index].draw(samplesByTarget[index], { minSeconds: CHART_SECONDS, minTop, intervals: runs });
    });
  }
}

function renderState(state) {
  latestState = state;
  const run = state.load.runs.at(-1);
  const scenario = state.scenarios.find(({ name }) => name === run?.scenario) ?? state.scenarios[0];
  const running = Boolean(run) && run.phase !== "FINISHED";
  updateChildren(getElement("setup"), [state.setup]);
  updateChildren(getElement("scenarios"), state.scenarios.map(({ name, title, description }) =>
    createElement("button", { id: name, type: "button", class: name === run?.scenario ? "selected" : "", "aria-disabled": running },
      createElement("strong", {}, title), createElement("span", { class: "note" }, description))));
  getElement("stop").setAttribute("aria-disabled", run?.phase !== "INCIDENT");
  updateChildren(getElement("progress"), [describeProgress(run, scenario)]);
  renderTotals(run, scenario.route);
  renderCharts(state, scenario.route);
}

getElement("scenarios").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  sendCommand(button, `run/${button?.id}`);
});
getElement("stop").addEventListener("click", ({ currentTarget }) => sendCommand(currentTarget, "stop"));
pollServer(loadState, renderState, "Is the demo still running?");
