// The cost of each line, beside its text if the page was given that.

const LINES_AROUND = 150;
const files = itemsOf(data.files);

/** @typedef {{file: number, line: number, costs: LineCost[], functions: Costs[]}} SourceLine */

/** Each line's text by its number. Line 0 says what is wrong with the file. */
const textOfFile = cached((/** @type {number} */ wanted) => new Map(
  itemsOf(data.source).filter(([file]) => file === wanted).map(([, line, text]) => [line, text])));

function hasSource() {
  return data.source !== undefined || itemsOf(data.views[0].lines).length > 0;
}

/** @param {{file: number, line: number}} place */
function placeName({ file, line }) {
  return `${files[file].slice(files[file].lastIndexOf("/") + 1)}:${line}`;
}

/** @param {{file: number, line: number}} place */
function lineText({ file, line }) {
  return textOfFile(file).get(line) ?? "";
}

/** Hottest first. @param {number} fn */
function sampledLines(fn) {
  const metric = currentMetric();
  return linesOf(currentView()).filter(({ label, cost }) => label === fn && sizeOf(cost, metric))
    .sort((a, b) => sizeOf(b.cost, metric) - sizeOf(a.cost, metric));
}

/** For the side panel. @param {number} fn */
function lineParts(fn) {
  const metric = currentMetric();
  /** @type {Column<LineCost>[]} */
  const columns = [{ title: "", kind: "name", text: placeName },
    metricColumn(metricWords(metric), metric, (row) => row.cost)];
  const thread = currentTab().usesThread ? state.thread : "";
  return menuParts("lines", "Hottest lines, on all paths", sampledLines(fn).slice(0, PATHS_LISTED),
    columns, ({ file, line }) => ({ tab: "source", line: `${file}.${line}`, thread }));
}

/** The lines that were sampled or that start a function, by `file.line`. */
function linesWithFigures() {
  /** @type {Map<string, SourceLine>} */
  const lines = new Map();
  const at = (/** @type {number} */ file, /** @type {number} */ line) => {
    const found = lines.get(`${file}.${line}`) ?? { file, line, costs: [], functions: [] };
    lines.set(`${file}.${line}`, found);
    return found;
  };
  for (const cost of linesOf(currentView())) at(cost.file, cost.line).costs.push(cost);
  for (const costs of currentView().functions.values()) {
    const { file, line } = labels[costs.label];
    if (file !== undefined && line) at(file, line).functions.push(costs);
  }
  return lines;
}

/** Null where there is nothing to add. @param {Figures[]} figures @param {number} metric */
function sumOrNothing(figures, metric) {
  const amounts = figures.map((each) => amountOf(each, metric));
  if (amounts.length > 1) return sumAmounts(amounts);
  return amounts[0] ?? { value: null, marks: 0 };
}

/** @param {SourceLine} row */
function onLine({ costs }) {
  const metric = currentMetric();
  const figures = costs.map(({ cost }) => cost).filter((cost) => sizeOf(cost, metric));
  return sumOrNothing(figures, metric);
}

/** @param {SourceLine} row */
function selfOfLine({ functions }, metric = currentMetric()) {
  return sumOrNothing(functions.map(({ self }) => self), metric);
}

/** @param {(row: SourceLine) => Amount} weight @param {boolean} isSampled
 * @returns {Column<SourceLine>[]} */
function sourceColumns(weight, isSampled) {
  const metric = currentMetric();
  const { unit } = data.metrics[metric];
  // Instances of a template share a line, and their totals may overlap.
  const total = (/** @type {SourceLine} */ { functions }) =>
    sumOrNothing(functions.length === 1 ? [functions[0].total] : [], metric);
  const calls = (/** @type {SourceLine} */ row) => selfOfLine(row, CALLS);
  return [
    shareColumn("%", (row) => weight(row).value),
    amountColumn(isSampled ? "On line" : "Self", unit, weight), amountColumn("Total", unit, total),
    ...(CALLS >= 0 && CALLS !== metric ? [amountColumn("Calls", "count", calls)] : []),
  ];
}

/** @param {SourceLine} row @returns {number | undefined} */
function labelOfLine({ costs, functions }) {
  return (functions[0] ?? costs[0])?.label;
}

/** What the two tables have in common.
 * @type {Pick<TableSettings<SourceLine>, "select" | "alsoChanges" | "open">} */
const LINE_ACTIONS = {
  select: ({ file, line }) => (line ? { line: `${file}.${line}` } : null),
  alsoChanges: (row) => (labelOfLine(row) === undefined ? {} : { pick: `f${labelOfLine(row)}` }),
  open: (row) => openPick(`f${labelOfLine(row)}`),
};

/** The lines around one. Line 0 stands for a gap. @param {Map<string, SourceLine>} known
 * @param {{file: number, line: number}} middle */
function linesAround(known, { file, line: middle }) {
  /** @type {SourceLine[]} */
  const rows = [];
  const empty = (/** @type {number} */ line) => ({ file, line, costs: [], functions: [] });
  const first = Math.max(1, middle - LINES_AROUND);
  for (let line = first; line <= middle + LINES_AROUND; line++) {
    if (!textOfFile(file).has(line) && !known.has(`${file}.${line}`)) continue;
    if (rows.length && rows[rows.length - 1].line < line - 1) rows.push(empty(0));
    rows.push(known.get(`${file}.${line}`) ?? empty(line));
  }
  return rows;
}

/** @param {HTMLElement} holder @param {SourceLine[]} rows @param {Column<SourceLine>[]} figures
 * @param {number} middle The line to scroll to. */
function openListing(holder, rows, figures, middle) {
  const table = new DataTable({
    ...LINE_ACTIONS,
    rows: () => rows,
    firstRows: rows.length,
    remark: ({ line }) => (line ? undefined : "…"),
    columns: [...figures, { title: "Line", kind: "figure", text: ({ line }) => String(line) },
      { title: files[rows[0].file], kind: "text", text: lineText }],
  });
  const problem = textOfFile(rows[0].file).get(0);
  holder.replaceChildren(...(problem ? [element("p", "warning", problem)] : []), table.element);
  table.update();
  const place = rows.findIndex(({ line }) => line === middle);
  table.body.rows[place]?.scrollIntoView({ block: "center" });
  return table;
}

/** The hottest lines above, and the text around the chosen one below.
 * @param {HTMLElement} content @returns {Pane} */
function openSource(content) {
  const known = linesWithFigures();
  const isSampled = [...known.values()].some((row) => onLine(row).value);
  const weight = isSampled ? onLine : (/** @type {SourceLine} */ row) => selfOfLine(row);
  const figures = sourceColumns(weight, isSampled);
  const ranked = [...known.values()].filter((row) => weight(row).value);
  const name = (/** @type {SourceLine} */ row) => nameOf(Number(labelOfLine(row)));
  const list = new DataTable({
    ...LINE_ACTIONS, id: "source", order: "%-",
    rows: () => ranked.filter((row) => passesSearch(name(row), placeName(row), lineText(row))),
    columns: [...figures.slice(0, 2), { title: "Line", kind: "text", text: placeName },
      { title: "Function", kind: "name", text: name, cell: (row) => nameElement(name(row)) }],
  });
  const lower = element("div", "lower listing");
  content.append(element("div", "split", element("div", "upper", list.element), lower));
  /** @type {DataTable<SourceLine> | undefined} */
  let listing;
  const update = () => {
    list.update();
    const [file, line] = numbersIn(state.line);
    const wanted = files[file] !== undefined && line ? { file, line }
      : list.rows.find(lineText) ?? list.rows[0];
    const isChosenThere = lower.contains(document.activeElement) &&
      listing?.rows.some((row) => row.file === file && row.line === line);
    const rows = wanted && !isChosenThere ? linesAround(known, wanted) : [];
    if (rows.length) listing = openListing(lower, rows, figures, wanted.line);
    listing?.update();
    const what = isSampled ? "Sampled lines" : "Functions, at their first lines,";
    const text = data.source === undefined ? " For their text, export with --with-source." : "";
    showStatus(`${what} by ${metricWords(currentMetric())}.${text}`);
  };
  return { update, nextMatch: () => list.focus(0) };
}
