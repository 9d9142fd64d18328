// Elements, tables and the tooltip. Texts enter the page only as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name @param {string} className @param {(Node | string)[]} children
 */
function element(name, className = "", ...children) {
  const created = document.createElement(name);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

/** @param {Pair[]} pairs */
function pairTable(pairs) {
  const rows = pairs.map((pair) =>
    element("tr", "", ...pair.map((text) => element("td", "wraps", text))));
  return element("table", "", element("tbody", "", ...rows));
}

/**
 * @template Row
 * @param {Row} row @param {Column<Row>[]} columns @param {(row: Row) => void} [choose]
 */
function tableRow(row, columns, choose) {
  const line = element("tr");
  for (const column of columns) {
    const cell = element("td", column.value ? "figure" : "", column.text(row));
    if (!column.value) cell.title = column.text(row);
    line.append(cell);
  }
  if (choose) {
    line.tabIndex = 0;
    line.onclick = () => choose(row);
    line.onkeydown = (event) => event.key !== "Enter" || choose(row);
  }
  return line;
}

const ROWS_AT_ONCE = 500;

/**
 * A table that sorts by a click on a heading, at first by column `first` unless that is -1.
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} columns @param {number} first
 * @param {(row: Row) => void} [choose]
 */
function sortableTable(rows, columns, first, choose) {
  const body = element("tbody");
  const more = element("button");
  const headings = columns.map((column, index) => {
    const button = element("button", "", column.title);
    button.onclick = () => sort(index);
    return element("th", column.value ? "figure" : "", button);
  });

  function showMore() {
    const next = rows.slice(body.children.length, body.children.length + ROWS_AT_ONCE);
    body.append(...next.map((row) => tableRow(row, columns, choose)));
    more.textContent = `Show more (${rows.length - body.children.length} left)`;
    more.hidden = body.children.length === rows.length;
  }

  /** @param {number} index */
  function sort(index) {
    const { text, value } = columns[index];
    const before = headings[index].ariaSort;
    const descends = before ? before === "ascending" : Boolean(value);
    const sign = descends ? -1 : 1;
    rows.sort((a, b) => sign * (value ? value(a) - value(b) : text(a).localeCompare(text(b))));
    for (const heading of headings) heading.ariaSort = null;
    headings[index].ariaSort = descends ? "descending" : "ascending";
    body.replaceChildren();
    showMore();
  }

  more.onclick = showMore;
  if (first < 0) showMore();
  else sort(first);
  const head = element("thead", "", element("tr", "", ...headings));
  return element("div", "", element("table", "", head, body), more);
}

/** Null hides it. @param {string | null} text @param {MouseEvent} [event] */
function showTooltip(text, event) {
  const tooltip = byId("tooltip");
  tooltip.hidden = text === null;
  if (!event) return;
  tooltip.textContent = text;
  const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 4);
  const top = Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 4);
  tooltip.style.left = `${Math.max(0, left)}px`;
  tooltip.style.top = `${Math.max(0, top)}px`;
}

/** @param {string} text */
function showStatus(text) {
  byId("status").textContent = text;
}
