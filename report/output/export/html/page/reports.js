// The views that the terminal has too. Their words and figures come ready made.

const ROWS_BEFORE_ANOTHER_TABLE = 16;

/** @type {Record<string, number>} */
const UNIT_SIZES = {
  us: 1e3, ms: 1e6, s: 1e9, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40,
};

/** Enough to sort by. @param {string} text */
function valueOfCell(text) {
  const [, sign, digits, unit] = /(-?)(\d[\d,.]*) ?(\w*)/.exec(text) ?? [];
  return digits ? Number(sign + digits.replaceAll(",", "")) * (UNIT_SIZES[unit] ?? 1) : null;
}

/** @param {Link} row */
function pickOfLink({ fn, link, view = 0 }) {
  const node = link === undefined ? undefined : viewAt(view).nodes[data.links[link] - 1];
  if (node) return `p${pathKey(node)}`;
  return fn === undefined ? undefined : `f${fn}`;
}

/** A lock or a file leads where its first and heaviest path does. @param {ReportRow[]} rows */
function picksOfRows(rows) {
  const picks = rows.map(pickOfLink);
  return new Map(rows.map((row, i) =>
    [row, picks[i] ?? (rows[i + 1]?.depth > row.depth ? picks[i + 1] : undefined)]));
}

/** An outermost row and those under it stay or go together. @param {ReportRow[]} rows */
function matchingGroups(rows) {
  /** @type {ReportRow[][]} */
  const groups = [];
  for (const row of rows) {
    if (row.depth && groups.length) groups[groups.length - 1].push(row);
    else groups.push([row]);
  }
  return groups.filter((group) => passesSearch(...group.flatMap((row) => row.cells ?? []))).flat();
}

/** @param {ReportTable} table @returns {Column<ReportRow>[]} */
function reportColumns(table) {
  const columns = table.columns.map(({ title, kind }, index) => {
    const text = (/** @type {ReportRow} */ row) => row.cells?.[index] ?? "";
    /** @type {Column<ReportRow>} */
    const column = { title, kind, text, key: String(index) };
    if (kind === "figure") column.value = (row) => valueOfCell(text(row));
    if (title === "%" && !data.diff) column.share = (row) => (valueOfCell(text(row)) ?? 0) / 100;
    if (title === "change" && data.diff) column.cell = (row) => changeElement(text(row), row);
    if (kind === "name")
      column.cell = (row) => {
        const cell = element("div", "", pathElement(text(row)));
        cell.style.paddingLeft = `${Math.min(row.depth, 24)}em`;
        return cell;
      };
    return column;
  });
  // In a wide table the name stays in sight at the left.
  const first = columns.findIndex(({ kind }) => kind === "name") > 6 ? "name" : "";
  return columns.sort((a, b) => Number(b.kind === first) - Number(a.kind === first));
}

/** @param {ReportTable} table @param {string} id @returns {TableSettings<ReportRow>} */
function reportSettings(table, id) {
  const picks = picksOfRows(table.rows);
  const headings = new Set(table.rows.filter((row, i) => !row.depth && table.rows[i + 1]?.depth));
  const isFlat = table.rows.every((row) => !row.depth && row.cells);
  /** In a diff, a row is about one of its groups. @param {ReportRow} row */
  const select = (row) => {
    const pick = picks.get(row) ?? "";
    if (data.views.length > 1 && row.view !== undefined)
      return { pick, thread: String(row.view || "") };
    return pick ? { pick } : null;
  };
  return {
    id: isFlat ? id : undefined,
    columns: reportColumns(table),
    rows: () => matchingGroups(table.rows),
    select,
    open: (row) => {
      change(select(row) ?? {});
      openPick(picks.get(row));
    },
    remark: (row) => row.remark,
    isHeading: (row) => headings.has(row),
  };
}

/** Returns its tables, which are empty until they are updated.
 * @param {HTMLElement} holder @param {Block[]} blocks @param {string} id */
function appendBlocks(holder, blocks, id) {
  const tables = blocks.flatMap((block, index) => {
    if (typeof block === "string") {
      const isTitle = typeof blocks[index + 1] === "object";
      holder.append(element("p", isTitle ? "title" : "", block));
      return [];
    }
    const isLast = !blocks.slice(index + 1).some((later) => typeof later === "object");
    const firstRows = isLast ? undefined : ROWS_BEFORE_ANOTHER_TABLE;
    const table = new DataTable({ ...reportSettings(block, `${id}${index}`), firstRows });
    holder.append(table.element);
    if (block.leftOut)
      holder.append(element("p", "faint", `And ${formatCount(block.leftOut)} more.`));
    return [table];
  });
  for (const table of tables) table.neighbours = tables;
  return tables;
}

/** @param {HTMLElement} content @param {TextReport} report @returns {Pane} */
function openReport(content, report) {
  const holder = content.appendChild(element("div", "report"));
  const { verdict, passes } = data.diff ?? {};
  if (verdict) holder.append(element("p", `verdict ${passes ? "fell" : "rose"}`, verdict));
  const tables = appendBlocks(holder, report.blocks, report.view);
  if (data.diff) holder.append(...itemsOf(data.notes).map((note) => element("p", "faint", note)));
  const update = () => {
    for (const table of tables) table.update();
    showStatus(data.diff ? "" : `In a terminal: treeprof report --view ${report.view}`);
  };
  return { update, nextMatch: () => tables.find((table) => table.rows.length)?.focus(0) };
}
