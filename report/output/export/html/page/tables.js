// The tabs that are one table, and the one about the run.

/** @template Row @param {HTMLElement} content @param {TableSettings<Row>} settings
 * @param {(count: number) => string} status @returns {Pane} */
function tablePane(content, settings, status) {
  const table = new DataTable(settings);
  content.append(table.element);
  const update = () => {
    table.update();
    showStatus(status(table.rows.length));
  };
  return { update, nextMatch: () => table.focus(0) };
}

/** Across ranks or threads. @returns {Column<Costs>[]} */
function spreadColumns() {
  const figures = ["min", "mean", "max"].map((title, i) => amountColumn(title, data.metrics[0].unit,
    (/** @type {Costs} */ { spread }) => ({ value: readFigure(spread?.[i] ?? null), marks: 0 })));
  return [...figures, { title: "slowest", kind: "text", text: ({ spread }) => spread?.[3] ?? "" }];
}

/** @returns {Column<Costs>[]} */
function costColumns() {
  const metric = currentMetric();
  const words = metricWords(metric);
  const self = (/** @type {Costs} */ row) => row.self;
  const ownColumns = (/** @type {number} */ m, /** @type {string} */ title) =>
    (m >= 0 && m !== metric ? [metricColumn(title, m, self)] : []);
  return [
    metricColumn(`Self ${words}`, metric, self, "self"),
    shareColumn("Self %", (row) => amountOf(row.self, metric).value),
    metricColumn(`Total ${words}`, metric, (row) => row.total, "total"),
    shareColumn("Total %", (row) => amountOf(row.total, metric).value),
    ...ownColumns(CALLS, "Calls"), ...ownColumns(CPU, "Self cpu"), ...ownColumns(WAIT, "Self wait"),
    ...WAIT_SPLIT.map((part) =>
      amountColumn(part.words, "nanoseconds", (/** @type {Costs} */ row) => part.of(row.self))),
  ];
}

/** @param {HTMLElement} content */
function openFunctions(content) {
  const functions = [...currentView().functions.values()];
  const hasSpread = functions.some(({ spread }) => spread);
  const spread = ` Min, mean and max are of self ${metricWords(0)} across ${data.spreadOver}.`;
  const parts = (WAIT_SPLIT.length ? " Self wait is followed by its parts." : "") +
    (hasSpread ? spread : "");
  return tablePane(content, {
    id: "functions",
    order: data.diff ? "self change-" : "self-",
    columns: [nameColumn(), ...(data.diff ? changeColumns() : costColumns()),
      ...(hasSpread ? spreadColumns() : []),
      { title: "Location", kind: "text", text: (row) => labels[row.label].location }],
    rows: () => functions.filter((row) => !search.pattern || search.matches[row.label]),
    select: (row) => ({ pick: `f${row.label}` }),
    open: (row) => openPick(`f${row.label}`),
  }, (count) => `${counted(count, "function")}. Recursion counts once.${parts}`);
}

const BARRIER = metricIndex("barrier_ns");

/** Each path on which OpenMP's threads waited for one another. @param {HTMLElement} content */
function openBarriers(content) {
  const nodes = currentView().nodes.filter(({ self }) => sizeOf(self, BARRIER));
  const whole = sizeOf(currentView().whole, BARRIER);
  const share = (/** @type {PathNode} */ { self }) => sizeOf(self, BARRIER) / whole;
  const text = (/** @type {PathNode} */ node) => callersText(node, 4);
  const self = (/** @type {PathNode} */ node) => node.self;
  const sum = formatMetric(currentView().whole, BARRIER);
  const spread = nodes.some((node) => node.spread) ? spreadColumns() : [];
  const across = spread.length
    ? ` Min, mean and max are of ${metricWords(0)} across ${data.spreadOver}.` : "";
  return tablePane(content, {
    id: "barriers",
    order: "waited-",
    columns: [
      { title: "%", kind: "figure", share, value: share,
        text: (node) => `${(100 * share(node)).toFixed(1)}%` },
      metricColumn("waited", BARRIER, self),
      ...(CALLS >= 0 ? [metricColumn("calls", CALLS, self)] : []),
      ...spread.map((column) => ({ ...column, title: column.title.replace("slowest", "max on") })),
      { title: "wait < callers", kind: "name", text, cell: (node) => pathElement(text(node)) },
    ],
    rows: () => nodes.filter((node) => passesSearch(text(node))),
    select: (node) => ({ pick: `p${pathKey(node)}` }),
    open: (node) => showInGraph(node),
  }, () => `Threads spent ${sum} at OpenMP's barriers, spinning included.${across}`);
}

const COUNTERS = [...data.metrics.keys()].filter((m) => data.metrics[m].counter);

/** @param {PathNode} node */
function counterText({ self }) {
  return COUNTERS.filter((m) => self.values[m])
    .map((m) => `${data.metrics[m].name} = ${formatMetric(self, m)}`).join(", ");
}

function hasAnnotations() {
  return !data.diff && (COUNTERS.length > 0 || labels.some((label) => "tag" in label) ||
    itemsOf(data.views[0].nodes).some((node) => node[9]?.records));
}

/** @param {HTMLElement} content */
function openAnnotations(content) {
  const metric = currentMetric();
  const caller = (/** @type {PathNode} */ { parent }) => (parent ? nameOf(parent.label) : "");
  /** @type {Column<PathNode>[]} */
  const texts = [
    nameColumn("Name"),
    { title: "Caller", kind: "text", text: caller, cell: (node) => nameElement(caller(node)) },
    { title: "Tag", kind: "text", text: (node) => labels[node.label].tag ?? "" },
    { title: "Counters", kind: "text", text: counterText },
    { title: "Records", kind: "text",
      text: (node) => (node.records ?? []).map((pair) => pair.join(" = ")).join(", ") },
  ];
  const nodes = currentView().nodes.filter((node) =>
    "tag" in labels[node.label] || node.records || counterText(node));
  return tablePane(content, {
    id: "annotations",
    order: "total-",
    columns: [...texts, metricColumn(metricWords(metric), metric, (node) => node.total, "total")],
    rows: () => nodes.filter((node) =>
      !search.pattern || passesSearch(...texts.map((column) => column.text(node)))),
    select: (node) => ({ pick: `p${pathKey(node)}` }),
    open: (node) => showInGraph(node),
  }, (count) => `${counted(count, "path")} with a tag, record or counter.`);
}

/** @param {HTMLElement} content @returns {Pane} */
function openRun(content) {
  const processes = itemsOf(data.processes);
  const update = () => {
    const shown = processes.filter((facts) => passesSearch(...facts.flat()));
    content.replaceChildren(...shown.map((facts) => titled("Process", pairTable(facts))));
    showStatus("");
  };
  return { update };
}
