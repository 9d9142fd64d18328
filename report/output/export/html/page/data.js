// The embedded data as objects, and its figures as text.
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @template Item @param {List<Item> | undefined} list */
function itemsOf(list) {
  return /** @type {Item[]} */ (list === undefined ? [] : data.lists[list].items);
}

/** How many of its items there was no room for. @param {number | undefined} list */
function leftOutOf(list) {
  return list === undefined ? 0 : data.lists[list].leftOut;
}

const labels = itemsOf(data.labels);

/** The label without its tag. @param {number} label */
function functionOf(label) {
  return labels[label].fn ?? label;
}

/** -1 if it was not recorded. @param {string} name */
function metricIndex(name) {
  return data.metrics.findIndex((metric) => metric.name === name && !metric.counter);
}

const [WALL, CPU, WAIT, CALLS] = ["wall", "cpu", "wait", "calls"].map(metricIndex);
const WAIT_PARTS = [...data.metrics.keys()].filter((m) => data.metrics[m].waitPart);

/** @param {number} metric */
function metricWords(metric) {
  const { name, waitPart } = data.metrics[metric];
  return waitPart ? `wait: ${waitPart}` : name;
}

/** @param {number | string | null} raw @returns {Figure} */
function readFigure(raw) {
  return typeof raw === "string" ? BigInt(raw) : raw;
}

/** @param {RawFigures[0]} values @param {string} marks @returns {Figures} */
function readFigures(values, marks) {
  return { values: values.map(readFigure), marks };
}

/** @param {RawFunction | RawNode} raw @returns {Costs} */
function readCosts(raw) {
  const [total, self] = [readFigures(raw[1], raw[2]), readFigures(raw[3], raw[4])];
  return { label: raw[0], total, self, hooks: raw[5] };
}

/** @template Key, Item @param {Map<Key, Item[]>} map @param {Key} key @param {Item} item */
function addTo(map, key, item) {
  const items = map.get(key);
  if (items) items.push(item);
  else map.set(key, [item]);
}

/** @template Key, Result @param {(key: Key) => Result} compute @returns {(key: Key) => Result} */
function cached(compute) {
  /** @type {Map<Key, Result>} */
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return /** @type {Result} */ (known.get(key));
  };
}

const viewAt = cached((/** @type {number} */ index) => {
  const raw = data.views[index];
  /** @type {View} */
  const view = {
    raw, whole: readFigures(...raw.whole), roots: [], nodes: [],
    functions: new Map(), pathsTo: new Map(),
  };
  for (const item of itemsOf(raw.functions))
    view.functions.set(item[0], Object.assign(readCosts(item), item[6]));
  for (const item of itemsOf(raw.nodes)) {
    const parent = item[6] ? view.nodes[item[6] - 1] : null;
    const place = { parent, children: [], min: item[7], max: item[8], outermost: undefined };
    const node = Object.assign(readCosts(item), place, item[9]);
    (parent?.children ?? view.roots).push(node);
    view.nodes.push(node);
    addTo(view.pathsTo, functionOf(node.label), node);
  }
  return view;
});

/** @type {(view: View) => Edge[]} */
const edgesOf = cached((view) =>
  itemsOf(view.raw.edges).map(([caller, callee, values, marks, calls, callMarks]) =>
    ({ caller, callee, total: readFigures(values, marks), calls: readFigure(calls), callMarks })));

/** @type {(view: View) => LineCost[]} */
const linesOf = cached((view) =>
  itemsOf(view.raw.lines).map(([label, file, line, values, marks]) =>
    ({ label, file, line, cost: readFigures(values, marks) })));

/** Outermost first. @template {{parent: Item | null}} Item @param {Item} item */
function ancestry(item) {
  const path = [];
  for (let at = /** @type {Item | null} */ (item); at; at = at.parent) path.push(at);
  return path.reverse();
}

/** @param {Figures} figures @param {number} metric @returns {Amount} */
function amountOf({ values, marks }, metric) {
  return { value: values[metric] === undefined ? 0 : values[metric],
    marks: Number(marks[metric] ?? 0) };
}

/** For widths, shares and order, where the last digits do not matter.
 * @param {Figures} figures @param {number} metric */
function sizeOf(figures, metric) {
  return Number(figures.values[metric] ?? 0);
}

/** Exact at any size. @param {Figure} a @param {Figure} b @param {1 | -1} sign */
function addFigures(a, b, sign = 1) {
  const sum = Number(a) + sign * Number(b);
  if (Number.isSafeInteger(sum) && typeof a !== "bigint" && typeof b !== "bigint") return sum;
  return BigInt(a ?? 0) + BigInt(sign) * BigInt(b ?? 0);
}

/** @param {Amount[]} amounts @param {boolean} isPartial @returns {Amount} */
function sumAmounts(amounts, isPartial = false) {
  /** @type {Figure} */
  let value = amounts.length ? null : 0;
  let marks = isPartial ? data.marksOfLeftOut : 0;
  for (const amount of amounts) {
    if (amount.value !== null) value = addFigures(value, amount.value);
    marks = data.marksOfSum[marks][amount.marks];
  }
  return { value, marks };
}

/** What the parts leave of the whole. @param {Amount} whole @param {Amount[]} parts */
function restOf(whole, parts) {
  const value = addFigures(whole.value, sumAmounts(parts).value, -1);
  return { value: value > 0 ? value : 0, marks: sumAmounts([whole, ...parts]).marks };
}

/** Each part of wait in words, and the rest. @type {{words: string, of(f: Figures): Amount}[]} */
const WAIT_SPLIT = WAIT_PARTS.map((m) =>
  ({ words: data.metrics[m].waitPart ?? "", of: (figures) => amountOf(figures, m) }));
if (WAIT_PARTS.length && WAIT >= 0 && data.hasOtherWait) {
  const of = (/** @type {Figures} */ figures) =>
    restOf(amountOf(figures, WAIT), WAIT_PARTS.map((m) => amountOf(figures, m)));
  WAIT_SPLIT.push({ words: "other", of });
}

const formatCount = new Intl.NumberFormat("en-US").format;

/** @type {Record<string, [number, string[]]>} */
const SCALES = {
  bytes: [1024, ["B", "KiB", "MiB", "GiB", "TiB"]],
  nanoseconds: [1000, ["ns", "us", "ms", "s"]],
};

/** @param {number | bigint} figure @param {Unit} unit */
function formatFigure(figure, unit) {
  if (unit === "count") return formatCount(figure);
  const [step, names] = SCALES[unit];
  let value = Number(figure);
  let place = 0;
  for (; value >= 999.5 && place < names.length - 1; place++) value /= step;
  return `${place && value < 100 ? value.toPrecision(3) : Math.round(value)} ${names[place]}`;
}

/** @param {number} ns */
function formatTime(ns) {
  return formatFigure(ns, "nanoseconds");
}

/** Empty where nobody counted. @param {Amount} amount @param {Unit} unit */
function formatAmount({ value, marks }, unit) {
  return value === null ? "" : data.signs[marks] + formatFigure(value, unit);
}

/** @param {Figures} figures @param {number} metric */
function formatMetric(figures, metric) {
  return formatAmount(amountOf(figures, metric), data.metrics[metric].unit);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
