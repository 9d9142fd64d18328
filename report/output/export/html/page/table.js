// A table that sorts, follows the search and the selection, and works from the keyboard.

const ROWS_AT_ONCE = 60;
const MOST_ROWS_TO_SELECTION = 3000;
const PAGE_ROWS = 20;

/** @template Row */
class DataTable {
  /** @param {TableSettings<Row>} settings */
  constructor(settings) {
    this.settings = settings;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {string | null} */
    this.builtFor = null;
    this.selected = -1;
    /** The tables with which it shares one selected row. @type {DataTable<Row>[]} */
    this.neighbours = [];
    this.body = element("tbody");
    this.more = button("", () => this.showUpTo(this.body.rows.length + 3 * ROWS_AT_ONCE));
    this.headings = settings.columns.map((column) => this.heading(column));
    const head = element("thead", "", element("tr", "", ...this.headings));
    this.element = element("div", "table", element("table", "", head, this.body), this.more);
    // More rows come when the end is in sight, so each key typed in the search makes only a few.
    new IntersectionObserver((entries) => {
      if (!settings.firstRows && entries.some((entry) => entry.isIntersecting)) this.more.click();
    }).observe(this.more);
    this.body.onclick = (event) => this.select(this.indexAt(event));
    this.body.ondblclick = (event) => settings.open?.(this.rows[this.indexAt(event)]);
    this.body.onkeydown = (event) => this.onKey(event);
  }

  /** The other tables' orders, and this one's. */
  orders() {
    const prefix = `${this.settings.id}:`;
    const all = state.sort.split(",").filter(Boolean);
    const own = all.find((order) => order.startsWith(prefix))?.slice(prefix.length);
    return { others: all.filter((order) => !order.startsWith(prefix)), own };
  }

  /** @param {Column<Row>} column */
  heading(column) {
    const { id } = this.settings;
    const heading = element("th", column.kind, column.title);
    const sort = () => {
      const descends = heading.ariaSort ? heading.ariaSort === "ascending" : Boolean(column.value);
      const order = `${id}:${column.key ?? column.title}${descends ? "-" : "+"}`;
      change({ sort: [...this.orders().others, order].join(",") });
    };
    if (id) heading.replaceChildren(button(column.title, sort));
    return heading;
  }

  sort() {
    const { columns, order: usual } = this.settings;
    const placeOf = (/** @type {string | undefined} */ order) =>
      columns.findIndex((column) => (column.key ?? column.title) === order?.slice(0, -1));
    const order = [this.orders().own, usual].find((each) => placeOf(each) >= 0);
    for (const heading of this.headings) heading.ariaSort = null;
    if (!order) return;
    const sign = order.endsWith("-") ? -1 : 1;
    const { value, text } = columns[placeOf(order)];
    this.headings[placeOf(order)].ariaSort = sign < 0 ? "descending" : "ascending";
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const keyed = this.rows.map((row) => ({ row, key: value ? value(row) ?? -1 : text(row) }));
    keyed.sort(({ key: a }, { key: b }) =>
      sign * (value ? Number(a > b) - Number(a < b) : compare(String(a), String(b))));
    this.rows = keyed.map(({ row }) => row);
  }

  /** @param {Row} row @param {Column<Row>} column */
  cell(row, column) {
    const cell = element("td", column.kind, column.cell?.(row) ?? column.text(row));
    if (column.kind !== "figure") cell.title = column.text(row);
    if (column.share) cell.style.setProperty("--share", `${100 * column.share(row)}%`);
    return cell;
  }

  /** @param {Row} row */
  line(row) {
    const { columns, remark, select, isHeading } = this.settings;
    const text = remark?.(row);
    const cells = text === undefined ? columns.map((column) => this.cell(row, column))
      : [Object.assign(element("td", "remark", text), { colSpan: columns.length })];
    const line = element("tr", select?.(row) ? "leads" : "", ...cells);
    line.classList.toggle("heading", isHeading?.(row) ?? false);
    if (select) line.tabIndex = -1;
    return line;
  }

  /** @param {number} count */
  showUpTo(count) {
    for (const row of this.rows.slice(this.body.rows.length, count))
      this.body.append(this.line(row));
    const left = this.rows.length - this.body.rows.length;
    this.more.textContent = `Show more (${formatCount(left)} left)`;
    this.more.hidden = !left;
  }

  /** @param {Event} event */
  indexAt(event) {
    return /** @type {HTMLElement} */ (event.target).closest("tr")?.sectionRowIndex ?? 0;
  }

  /** @param {number} index */
  select(index, gesture = "") {
    const changes = this.settings.select?.(this.rows[index]);
    if (!changes) return;
    for (const table of this.neighbours) table.mark(-1);
    this.mark(index);
    change({ ...changes, ...this.settings.alsoChanges?.(this.rows[index]) }, gesture);
  }

  /** @param {number} wanted */
  focus(wanted) {
    const index = Math.max(0, Math.min(this.rows.length - 1, wanted));
    this.showUpTo(index + 1);
    this.body.rows[index]?.focus();
    if (this.rows.length && !this.settings.isMenu) this.select(index, "keys");
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const index = this.indexAt(event);
    const { open } = this.settings;
    onKey(event, {
      ArrowDown: () => this.focus(index + 1),
      ArrowUp: () => this.focus(index - 1),
      PageDown: () => this.focus(index + PAGE_ROWS),
      PageUp: () => this.focus(index - PAGE_ROWS),
      Home: () => this.focus(0),
      End: () => this.focus(this.body.rows.length - 1),
      " ": () => this.select(index),
      Enter: () => (open ? open(this.rows[index]) : this.select(index)),
    });
  }

  /** One row is the table's stop for the Tab key. @param {number} index -1 for none. */
  mark(index) {
    this.selected = index;
    if (!this.settings.select) return;
    for (const line of this.body.querySelectorAll("[tabindex='0']"))
      Object.assign(line, { tabIndex: -1, ariaCurrent: null });
    const line = this.body.rows[Math.max(0, index)];
    if (line) Object.assign(line, { tabIndex: 0, ariaCurrent: index < 0 ? null : "true" });
  }

  isSelected = (/** @type {Row} */ row) => {
    const changes = this.settings.select?.(row);
    return Boolean(changes && holds(changes));
  };

  isCurrent() {
    return this.selected >= 0 && this.isSelected(this.rows[this.selected]);
  }

  /** Several rows may select the same, and then the one that the user chose stays. */
  followSelection() {
    if (this.isCurrent()) return;
    const isElsewhere = this.neighbours.some((table) => table !== this && table.isCurrent());
    const index = this.settings.isMenu || isElsewhere ? -1 : this.rows.findIndex(this.isSelected);
    if (index < MOST_ROWS_TO_SELECTION) this.showUpTo(index + 1);
    this.mark(index < this.body.rows.length ? index : -1);
    this.body.rows[index]?.scrollIntoView({ block: "nearest" });
  }

  update() {
    const key = `${search.key} ${this.orders().own}`;
    if (key !== this.builtFor) {
      this.builtFor = key;
      this.rows = this.settings.rows();
      this.selected = -1;
      this.sort();
      this.body.replaceChildren();
      this.showUpTo(this.settings.firstRows ?? ROWS_AT_ONCE);
    }
    this.followSelection();
    return this.element;
  }
}

/** @template {{label: number}} Row @returns {Column<Row>} */
function nameColumn(title = "Function") {
  const text = (/** @type {Row} */ row) => nameOf(row.label);
  const cell = (/** @type {Row} */ row) => {
    const name = nameElement(text(row));
    const { hint } = labels[row.label];
    // Not part of the text, so it is neither searched nor copied.
    if (hint && !state.names) name.dataset.hint = hint;
    return name;
  };
  return { title, kind: "name", text, cell };
}

/**
 * @template Row @returns {Column<Row>}
 * @param {string} title @param {Unit} unit @param {(row: Row) => Amount} amount
 */
function amountColumn(title, unit, amount, key = title) {
  const text = (/** @type {Row} */ row) => formatAmount(amount(row), unit);
  return { title, key, kind: "figure", text, value: (row) => amount(row).value };
}

/** @template Row @returns {Column<Row>}
 * @param {string} title @param {number} metric @param {(row: Row) => Figures} figures */
function metricColumn(title, metric, figures, key = title) {
  const amount = (/** @type {Row} */ row) => amountOf(figures(row), metric);
  return amountColumn(title, data.metrics[metric].unit, amount, key);
}

/** @template Row @param {string} title @param {(row: Row) => Figure} value
 * @returns {Column<Row>} */
function shareColumn(title, value) {
  const share = (/** @type {Row} */ row) => shareOf(value(row));
  return { title, kind: "figure", text: (row) => formatShare(value(row)), value, share };
}
