"use strict";

/** Half the width of a time label, which is centered on its tick. */
const TIME_LABEL_OVERHANG_PIXELS = 30;

/**
 * A time series chart. Each series has a `label`, a `color` and `getValue(sample)`, and optionally `dashed`, `filled`
 * or `hideZero`. A sample has a `time` in epoch milliseconds; one with `gap` set breaks every line.
 */
class Chart {
  #columns = [];
  #options = { minSeconds: 30, minTop: 0, intervals: [] };
  #series;
  #container = createElement("div", { class: "plot" });
  #titleElement = createElement("figcaption", {});
  #plot;

  constructor(parent, { title, unit, series, format = formatCount, height = 130, className = "" }) {
    this.#series = series;
    this.setTitle(title, unit);
    parent.append(createElement("figure", { class: className }, this.#titleElement, this.#container));
    const axis = {
      stroke: () => this.#getColor("muted"),
      grid: { stroke: () => this.#getColor("border"), width: 1 },
      ticks: { show: false },
    };
    this.#plot = new uPlot({
      width: this.#container.clientWidth,
      height,
      padding: [18, TIME_LABEL_OVERHANG_PIXELS, 0, 0],
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { range: (plot, first, last) => [Math.min(first, last - this.#options.minSeconds), last] },
        y: { range: (plot, min, max) => [0, Math.max(max ?? 0, this.#options.minTop, 4) * 1.08] },
      },
      axes: [
        { ...axis, size: 26, gap: 10, space: 90, values: (plot, ticks) => ticks.map(tick => formatTime(tick * 1000)) },
        { ...axis, size: 56, space: 24, values: (plot, ticks) => ticks.map(format) },
      ],
      legend: { markers: { stroke: (plot, index) => `var(--${series[index - 1].color})` } },
      hooks: { drawAxes: [plot => this.#drawIntervals(plot)] },
      series: [{}, ...series.map(({ label, color, filled, dashed }, seriesIndex) => ({
        label,
        stroke: () => this.#getColor(color),
        fill: filled ? () => `${this.#getColor(color)}22` : undefined,
        dash: dashed ? [4, 4] : undefined,
        width: dashed ? 1 : 2,
        points: { show: false },
        // Without a cursor, the legend shows the newest value.
        value: (plot, cursorValue, plotSeriesIndex, sampleIndex) => {
          const value = this.#columns[seriesIndex]?.at(sampleIndex ?? -1);
          return value == null ? "–" : format(value);
        },
      }))],
    }, [[], ...series.map(() => [])], this.#container);
    new ResizeObserver(() => this.#plot.setSize({ width: this.#container.clientWidth, height })).observe(this.#container);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#plot.redraw());
  }

  setTitle(title, unit) {
    updateChildren(this.#titleElement, [`${title} `, createElement("span", {}, unit)]);
  }

  /** The axes cover at least `minSeconds` and `minTop`. Each of `intervals` has a `startTime` and an optional `endTime`. */
  draw(samples, options = {}) {
    Object.assign(this.#options, options);
    this.#columns = this.#series.map(({ getValue }) => samples.map(sample => (sample.gap ? null : getValue(sample) ?? null)));
    const hideFlatZero = (value, index, column) => (value || column[index - 1] || column[index + 1] ? value : null);
    const columns = this.#columns.map((column, index) => (this.#series[index].hideZero ? column.map(hideFlatZero) : column));
    this.#plot.setData([samples.map(sample => sample.time / 1000), ...columns]);
  }

  #getColor(name) {
    return getComputedStyle(this.#container).getPropertyValue(`--${name}`).trim();
  }

  #drawIntervals(plot) {
    const { ctx: context, bbox: { left, top, width, height } } = plot;
    const toPixels = time => plot.valToPos(time / 1000, "x", true);
    const clamp = x => Math.min(Math.max(x, left), left + width);
    context.save();
    context.font = `${11 * devicePixelRatio}px system-ui, sans-serif`;
    context.textBaseline = "bottom";
    for (const { startTime, endTime } of this.#options.intervals) {
      const start = toPixels(startTime);
      const end = endTime ? toPixels(endTime) : Infinity;
      context.fillStyle = `${this.#getColor("gray")}26`;
      context.fillRect(clamp(start), top, clamp(end) - clamp(start), height);
      context.fillStyle = this.#getColor("muted");
      for (const [label, x, align] of [["start ", start, "right"], [" end", end, "left"]]) {
        if (x === clamp(x)) {
          context.textAlign = align;
          context.fillRect(x, top - 12 * devicePixelRatio, devicePixelRatio, height + 12 * devicePixelRatio);
          context.fillText(label, x, top - devicePixelRatio);
        }
      }
    }
    context.restore();
  }
}
