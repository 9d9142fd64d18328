// The side panel. `state.pick` is a letter and then numbers:
//   p a path   f a function   i a path of the inverted graph   c, e, g, t see chart_rows.js

const PATHS_LISTED = 8;
const SIGN_MEANINGS = {
  "~": "marks an estimate.",
  "≥": "marks a lower bound.",
  "!": "marks a time whose CPU part is largely hooks.",
};

/** @param {View} view @param {string} key */
function nodeAt(view, key) {
  /** @type {PathNode | undefined} */
  let node;
  for (const label of numbersIn(key)) {
    node = (node?.children ?? view.roots).find((child) => child.label === label);
    if (!node) break;
  }
  return node;
}

/** @param {PathNode[]} nodes @param {"self" | "total"} part */
function heaviestFirst(nodes, part) {
  const metric = currentMetric();
  return [...nodes].sort((a, b) => sizeOf(b[part], metric) - sizeOf(a[part], metric));
}

/** Goes to another tab, with a thread and a metric in which these figures show.
 * @param {Partial<State>} changes @param {Figures} figures */
function goTo(changes, figures) {
  const wanted = [metricIndex(currentTab().metric ?? ""), currentMetric(), ...data.metrics.keys()];
  const metric = wanted.find((m) => sizeOf(figures, m)) ?? currentMetric();
  const thread = currentTab().usesThread ? state.thread : "";
  change({ ...changes, thread, metric: metric ? data.metrics[metric].name : "" });
  focusContent();
}

/** @param {PathNode} node */
function showInGraph(node, pick = `p${pathKey(node)}`) {
  goTo({ tab: "graph", zoom: pathKey(node), pick }, node.total);
}

/** Leads to a path, or to a function's heaviest. @param {string | undefined} pick */
function openPick(pick) {
  const view = currentView();
  const node = pick?.[0] === "p" ? nodeAt(view, pick.slice(1))
    : heaviestFirst(view.pathsTo.get(Number(pick?.slice(1))) ?? [], "total")[0];
  if (node) showInGraph(node, pick);
}

/** @param {number} label @param {PathNode} [node] Where the flame graph shows it. */
function headingParts(label, node) {
  const { name, full, location, file, line } = labels[label];
  const fn = functionOf(label);
  const costs = currentView().functions.get(fn);
  const actions = element("div", "actions");
  if (node) actions.append(button("Flame graph", () => showInGraph(node)));
  if (costs?.self.values.some(Boolean)) {
    const changes = { tab: "inverted", callers: String(fn), pick: `f${fn}` };
    actions.append(button("Inverted", () => goTo(changes, costs.self)));
  }
  if (costs && file !== undefined && hasSource()) {
    const hottest = sampledLines(fn)[0] ?? { file, line };
    const changes = { tab: "source", line: `${hottest.file}.${hottest.line}` };
    actions.append(button("Source", () => goTo(changes, costs.total)));
  }
  const summary = element("summary", "", "Whole name");
  const whole = full ? [element("details", "faint", summary, full)] : [];
  const heading = element("h2", "", ...breakable(name, /(?<=::)/));
  return [heading, element("p", "faint", location), ...whole, actions];
}

/** Wait is followed by its parts. @param {[title: string, figures: Figures][]} sides */
function figureTable(sides) {
  const rows = [...data.metrics.keys()].flatMap((m) => {
    const { unit, waitPart } = data.metrics[m];
    const isUsual = [WALL, CPU, WAIT, CALLS, currentMetric()].includes(m);
    const isEmpty = sides.every(([, figures]) =>
      figures.values[m] === null || (!isUsual && !figures.values[m]));
    if (isEmpty || (waitPart && WAIT >= 0)) return [];
    const of = (/** @type {Figures} */ figures) => amountOf(figures, m);
    const parts = m === WAIT ? WAIT_SPLIT.map((part) => ({ ...part, unit, isPart: true })) : [];
    return [{ words: metricWords(m), unit, of, isPart: false }, ...parts];
  });
  /** @type {Column<(typeof rows)[0]>[]} */
  const columns = [
    { title: "", kind: "text", text: (row) => row.words,
      cell: (row) => element("span", row.isPart ? "part" : "", ...breakable(row.words, /(?<=_)/)) },
    ...sides.map(([title, figures]) => ({ title, kind: /** @type {const} */ ("figure"),
      text: (/** @type {(typeof rows)[0]} */ row) => formatAmount(row.of(figures), row.unit) })),
  ];
  return new DataTable({ columns, rows: () => rows }).update();
}

/** @param {string} title @param {Costs} costs */
function costParts(title, costs) {
  if (costs.change) return [titled(title, changeTable(costs.change))];
  const table = figureTable([["Self", costs.self], ["Total", costs.total]]);
  const share = Math.min(100, Math.round((100 * costs.hooks) / sizeOf(costs.self, WALL)));
  const hooks = `About ${share}% of its self time is the profiler's hooks.`;
  return [titled(title, table), ...(WALL >= 0 && share >= 5 ? [element("p", "faint", hooks)] : [])];
}

/** @param {string} title @param {Pair[]} pairs */
function pairParts(title, pairs) {
  return pairs.length ? [titled(title, pairTable(pairs))] : [];
}

/** @param {Records} item */
function recordParts({ records = [], moreRecords }) {
  /** @type {Pair[]} */
  const more = moreRecords ? [["…", `${formatCount(moreRecords)} more did not fit`]] : [];
  return pairParts("Records", [...records, ...more]);
}

/** @template Row @param {string} id @param {string} title @param {Row[]} rows
 * @param {Column<Row>[]} columns @param {(row: Row) => Partial<State>} select */
function menuParts(id, title, rows, columns, select) {
  const table = new DataTable({ columns, rows: () => rows, select, isMenu: true }).update();
  table.id = id;
  return rows.length ? [titled(title, table)] : [];
}

/** @param {number} fn @param {"caller" | "callee"} side */
function neighbourParts(fn, side) {
  const metric = currentMetric();
  const rows = edgesOf(currentView())
    .filter((edge) => edge[side === "caller" ? "callee" : "caller"] === fn)
    .map((edge) => ({ ...edge, label: edge[side] }))
    .sort((a, b) => sizeOf(b.total, metric) - sizeOf(a.total, metric));
  /** @type {Column<(typeof rows)[0]>[]} */
  const columns = [nameColumn(""), metricColumn(metricWords(metric), metric, (row) => row.total)];
  if (CALLS >= 0)
    columns.splice(1, 0, amountColumn("calls", "count",
      (row) => ({ value: row.calls, marks: row.callMarks })));
  const title = `${side === "caller" ? "Callers" : "Callees"}, on all paths`;
  return menuParts(`${side}s`, title, rows, columns, (row) => ({ pick: `f${row.label}` }));
}

/** In short names: whole ones hold signs that look like the path's. @param {PathNode} node */
function callersText(node, most = 12) {
  const names = ancestry(node).reverse().map(({ label }) => labels[label].name);
  return [...names.slice(0, most), ...(names.length > most ? ["…"] : [])].join(" < ");
}

/** @param {PathNode[]} nodes @param {"self" | "total"} part */
function pathListParts(nodes, part) {
  const metric = currentMetric();
  const text = (/** @type {PathNode} */ { parent }) => (parent ? callersText(parent, 3) : "");
  /** @type {Column<PathNode>[]} */
  const columns = [
    { title: "from", kind: "name", text, cell: (node) => pathElement(text(node) || "[start]") },
    metricColumn(part === "self" ? "self" : metricWords(metric), metric, (node) => node[part]),
  ];
  const rows = heaviestFirst(nodes, part).slice(0, PATHS_LISTED);
  const title = nodes.length > rows.length
    ? `Heaviest of ${counted(nodes.length, "path")}` : counted(nodes.length, "path");
  return menuParts("paths", title, rows, columns, (node) => ({ pick: `p${pathKey(node)}` }));
}

/** @param {number} fn */
function functionParts(fn) {
  const costs = currentView().functions.get(fn);
  const paths = currentView().pathsTo.get(fn) ?? [];
  return costs && [
    ...headingParts(fn, heaviestFirst(paths, "total")[0]), ...costParts("All paths", costs),
    ...spreadParts(costs, "Self"), ...pathListParts(paths, "total"), ...lineParts(fn),
    ...neighbourParts(fn, "caller"), ...neighbourParts(fn, "callee"),
  ];
}

/** @param {PathNode} node */
function perCallPairs(node) {
  const times = { shortest: node.min, p50: node.p50, p95: node.p95, p99: node.p99,
    longest: node.min === null ? null : node.max };
  /** @type {Pair[]} */
  const pairs = [];
  for (const [words, ns] of Object.entries(times))
    if (typeof ns === "number") pairs.push([words, formatTime(ns)]);
  if (node.timed) pairs.push(["timed calls", formatCount(node.timed)]);
  return pairs;
}

/** @param {Costs} costs @param {string} what */
function spreadParts(costs, what) {
  /** @type {Pair[]} */
  const pairs = spreadColumns().map(({ title, text }) => [title, text(costs)]);
  const title = `${what} ${metricWords(0)} across ${data.spreadOver}`;
  return costs.spread ? pairParts(title, pairs) : [];
}

/** @param {PathNode} node */
function pathParts(node) {
  const metric = currentMetric();
  const fn = functionOf(node.label);
  /** @type {Column<PathNode>[]} */
  const columns = [nameColumn(""), metricColumn(metricWords(metric), metric, (at) => at.total)];
  const calledFrom = node.parent
    ? [titled("Called from", element("p", "", pathElement(callersText(node.parent, 4))))] : [];
  const select = (/** @type {PathNode} */ at) => ({ pick: `p${pathKey(at)}` });
  return [
    ...headingParts(node.label, node), ...calledFrom, ...costParts("This path", node),
    ...pairParts("Per call", perCallPairs(node)), ...spreadParts(node, "Total"),
    ...recordParts(node),
    ...menuParts("path", "Path, up to the start", ancestry(node).reverse(), columns, select),
    ...lineParts(fn), ...neighbourParts(fn, "caller"), ...neighbourParts(fn, "callee"),
  ];
}

/** @param {string} key */
function invertedParts(key) {
  const frame = currentFrames(true).nearest(key);
  if (pathKey(frame) !== key || frame.depth < 2) return undefined;
  const leaves = (frame.sources ?? []).map(([leaf]) => leaf);
  const amounts = [...data.metrics.keys()].map((m) =>
    sumAmounts(leaves.map((leaf) => amountOf(leaf.self, m)), frame.isPartial));
  const sums = { values: amounts.map((a) => a.value), marks: amounts.map((a) => a.marks).join("") };
  const names = numbersIn(key).map((label) => labels[label].name);
  return [
    ...headingParts(numbersIn(key)[0], heaviestFirst(leaves, "self")[0]),
    titled("When called through", element("p", "", pathElement(names.slice(1).join(" < "))),
      figureTable([["Self", sums]])),
    ...pathListParts(leaves, "self"),
  ];
}

function overviewParts() {
  const { raw, whole } = currentView();
  const hint = state.pick ? "What was selected is not in this thread."
    : "Select a frame or a row for its path, callers and callees.";
  const totals = figureTable([["Total", whole]]);
  return [element("h2", "", raw.name), element("p", "faint", hint), totals];
}

function pickedParts() {
  const key = state.pick.slice(1);
  if (state.pick[0] === "f") return functionParts(Number(key));
  if (state.pick[0] === "i") return invertedParts(key);
  if (state.pick[0] !== "p") return chartItemParts(state.pick);
  const node = nodeAt(currentView(), key);
  return node && pathParts(node);
}

function showDetails() {
  const panel = byId("details");
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...(pickedParts() ?? overviewParts()));
  const figures = [...document.querySelectorAll("td.figure")].map((td) => td.textContent).join();
  const meanings = Object.entries(SIGN_MEANINGS).filter(([sign]) => figures.includes(sign));
  panel.append(...meanings.map((pair) => element("p", "faint meaning", pair.join(" "))));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
}
