// The profile, what the user has chosen, and figures as text.
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");

const state = {
  tab: "graph",
  metric: 0,
  view: data.views[0],
  /** @type {RegExp | null} */
  search: null,
};

const FLAG = { callsInexact: 1, estimated: 2, lowerBound: 4 };

/** -1 if it was not recorded. @param {string} name */
function metricIndex(name) {
  return data.metrics.findIndex((metric) => metric.name === name && !metric.counter);
}

const WALL = metricIndex("wall");
const WAIT = metricIndex("wait");
const CALLS = metricIndex("calls");

/** @param {number} value @param {Unit} unit */
function formatFigure(value, unit) {
  if (unit === "count") return value.toLocaleString("en-US");
  const [step, names] =
    unit === "bytes" ? [1024, ["B", "KiB", "MiB", "GiB", "TiB"]] : [1000, ["ns", "µs", "ms", "s"]];
  let place = 0;
  for (; value >= 999.5 && place < names.length - 1; place++) value /= step;
  return `${place && value < 100 ? value.toPrecision(3) : Math.round(value)} ${names[place]}`;
}

/** @param {number} ns */
function formatTime(ns) {
  return formatFigure(ns, "nanoseconds");
}

/** @param {number[]} values @param {number} metric @param {number} flags */
function formatMarked(values, metric, flags) {
  const { unit } = data.metrics[metric];
  const isBound = flags & (metric === CALLS ? FLAG.callsInexact : FLAG.lowerBound);
  const isEstimate = unit === "nanoseconds" && flags & FLAG.estimated;
  return (isBound ? "≥ " : "") + (isEstimate ? "~" : "") + formatFigure(values[metric], unit);
}

/** A total, marked if a lower bound or estimate. @param {number[]} totals @param {number} metric */
function formatCost(totals, metric, flags = 0) {
  return formatMarked(totals, metric, flags | state.view.totalFlags);
}

/** Only totals lack what went past a limit. @param {Costs} costs @param {number} metric */
function formatSelf(costs, metric) {
  return formatMarked(costs.self, metric, (costs.flags ?? 0) & ~FLAG.lowerBound);
}

/** Its share of the chosen metric. @param {number} value */
function formatShare(value) {
  const whole = state.view.total[state.metric];
  return whole ? `${((100 * value) / whole).toFixed(1)}%` : "-";
}

/** @param {{label: number}} item */
function nameOf(item) {
  return data.labels[item.label].name;
}

/** @param {{label: number}} item */
function fullNameOf(item) {
  return data.labels[item.label].full ?? nameOf(item);
}

/** @param {{label: number}} item */
function matchesSearch(item) {
  const { search } = state;
  return search !== null && (search.test(nameOf(item)) || search.test(fullNameOf(item)));
}

const COLOUR = { neutral: "#cfd4db", match: "#e879f9" };

/**
 * From orange for CPU time to blue for waiting. The label varies the shade between neighbours.
 * @param {{label: number}} item @param {number} wall @param {number} wait
 */
function frameColour(item, wall, wait) {
  if (matchesSearch(item)) return COLOUR.match;
  const shade = (item.label * 37) % 50;
  const busy = [250, 150 + shade, 80 + shade / 2];
  const waiting = [115 + shade, 175 + shade / 2, 245];
  const share = wall > 0 ? Math.min(1, Math.max(0, wait / wall)) : 0;
  return `rgb(${busy.map((part, i) => Math.round(part + (waiting[i] - part) * share))})`;
}
