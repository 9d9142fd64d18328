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

/** @param {number[]} values @param {string | undefined} marks @param {number} metric */
function formatMarked(values, marks, metric) {
  const signs = data.signs[Number(marks?.[metric] ?? 0)];
  return signs + formatFigure(values[metric], data.metrics[metric].unit);
}

/** @param {Totals} item @param {number} metric */
function formatTotal(item, metric) {
  return formatMarked(item.total, item.totalMarks, metric);
}

/** @param {Costs} costs @param {number} metric */
function formatSelf(costs, metric) {
  return formatMarked(costs.self, costs.selfMarks, metric);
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
