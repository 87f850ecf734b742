"use strict";

const COLLAPSED_ROW_COUNT = 12;

const countRejections = route => sumValues(Object.values(route.rejected));

/** Sort keys, in descending order. Ties are ordered by name, so that idle rows do not move. */
const ROUTE_SORT_KEYS = {
  load: route => [{ "route-hung": 2, "route-limited": 1 }[route.state] ?? 0, route.running + route.waiting],
  oldest: route => [route.oldestRunningMillis],
  rejected: route => [countRejections(route)],
  completed: route => [route.completed],
  name: () => [],
};

const ROUTE_COLUMNS = {
  "Running": route => [formatCount(route.running)],
  "Waiting": route => [formatCount(route.waiting)],
  "Limit": route => [formatLimit(route.limit), createNote(LIMIT_SOURCES[route.limitSource]?.setting ?? "maxThreads")],
  "Oldest running": route => [route.running > 0 ? formatDuration(route.oldestRunningMillis) : "–"],
  "Completed": route => [formatCount(route.completed)],
  "Rejected": route => {
    const reasons = Object.entries(route.rejected).filter(([, count]) => count > 0);
    return reasons.length === 0
      ? ["0"]
      : reasons.map(([reason, count]) => createElement("div", {}, formatCount(count), createNote(reason)));
  },
};

function createNote(text) {
  return createElement("span", { class: "note" }, ` ${text}`);
}

/** Renders `rows` into a table. On a narrow screen the style sheet stacks each row, and labels cells by data-label. */
function renderTable(table, firstHeading, columns, rows) {
  const headings = [firstHeading, ...Object.keys(columns)].map(heading => createElement("th", { scope: "col" }, heading));
  updateChildren(table, [
    createElement("thead", {}, createElement("tr", {}, ...headings)),
    createElement("tbody", {}, ...rows.map(({ key, heading, item }) =>
      createElement("tr", { "data-key": key },
        createElement("th", { scope: "row" }, ...heading),
        ...Object.entries(columns).map(([label, renderCell]) =>
          createElement("td", { "data-label": label }, ...renderCell(item)))))),
  ]);
}

/** One pool's routes, with a filter, a sort order and a row limit. */
class RouteTable {
  #root;
  #routes = [];
  #pool;
  #expanded = false;

  constructor(root) {
    this.#root = root;
    root.addEventListener("input", () => this.#renderRows());
    root.querySelector("button").addEventListener("click", () => {
      this.#expanded = !this.#expanded;
      this.#renderRows();
    });
  }

  render(pool, routes) {
    this.#pool = pool;
    this.#routes = routes.map(route => ({ ...route, state: getRouteState(route) }));
    this.#renderRows();
  }

  #renderRows() {
    const filter = this.#root.querySelector("input").value.trim().toLowerCase();
    const getSortKey = ROUTE_SORT_KEYS[this.#root.querySelector("select").value];
    const compareRoutes = (a, b) => {
      const other = getSortKey(b);
      return getSortKey(a).map((value, index) => other[index] - value).find(Boolean) ?? a.name.localeCompare(b.name);
    };
    const matches = this.#routes.filter(route => route.name.toLowerCase().includes(filter)).sort(compareRoutes);
    const visible = this.#expanded ? matches : matches.slice(0, COLLAPSED_ROW_COUNT);
    const table = this.#root.querySelector("table");
    table.hidden = visible.length === 0;
    renderTable(table, "Route", ROUTE_COLUMNS, visible.map(route =>
      ({ key: route.key, heading: this.#renderHeading(route), item: route })));

    const button = this.#root.querySelector("button");
    button.hidden = matches.length <= COLLAPSED_ROW_COUNT && button !== document.activeElement;
    button.setAttribute("aria-expanded", this.#expanded);
    updateChildren(button, [this.#expanded ? `Show the first ${COLLAPSED_ROW_COUNT}` : "Show all"]);
    updateChildren(this.#root.querySelector(".route-count"), [this.#routes.length === 0
      ? "No routes. They appear with the first request, and need the SurgeListener."
      : `${formatCount(visible.length)} of ${formatPlural(this.#routes.length, "route")} shown. Counts are cumulative.`]);
  }

  #renderHeading({ name, state, executor }) {
    const badge = { "route-hung": ["critical", "hung"], "route-limited": ["warning", "limited"] }[state];
    return [
      createElement("code", {}, name),
      badge ? createElement("span", { class: `badge ${badge[0]}` }, badge[1]) : "",
      executor === this.#pool ? "" : createNote(`in ${executor.name}`),
    ];
  }
}
