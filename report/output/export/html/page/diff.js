// What a diff's page has in place of a profile's figures. Its metrics are after and before.

const [AFTER, BEFORE] = [0, 1];
const DIFF_COLUMNS = data.diff?.columns ?? [];

/** @param {Figures} figures */
function growth(figures) {
  return sizeOf(figures, AFTER) - sizeOf(figures, BEFORE);
}

/** @param {{self: Change, total: Change}} changes */
function describeChange(changes) {
  return Object.entries(changes).map(([part, { cells: [before, after, size, percent] }]) =>
    `${part}: ${before} to ${after} (${size}, ${percent})`);
}

/** @param {{self: Change, total: Change}} changes */
function changeTable({ self, total }) {
  /** @type {Column<number>[]} */
  const columns = [
    { title: "", kind: "text", text: (i) => DIFF_COLUMNS[i] },
    { title: "Self", kind: "figure", text: (i) => self.cells[i] },
    { title: "Total", kind: "figure", text: (i) => total.cells[i] },
  ];
  return new DataTable({ columns, rows: () => [...DIFF_COLUMNS.keys()] }).update();
}

/** Coloured if it is beyond its noise. @param {string} text @param {{direction?: number}} change */
function changeElement(text, { direction = 0 }) {
  return element("span", ["fell", "", "rose"][direction + 1], text);
}

/** @returns {Column<Costs>[]} */
function changeColumns() {
  return /** @type {const} */ (["self", "total"]).flatMap((part) =>
    DIFF_COLUMNS.flatMap((title, index) => {
      const text = (/** @type {Costs} */ row) => row.change?.[part].cells[index] ?? "";
      /** @type {Column<Costs>} */
      const column = { title: `${part} ${title}`, kind: "figure", text,
        value: (row) => valueOfCell(text(row)) };
      if (title === "change") {
        column.value = (row) => growth(row[part]);
        column.cell = (row) => changeElement(text(row), row.change?.[part] ?? {});
      }
      if (title !== "calls") return [column];
      return part === "total" ? [{ ...column, title }] : [];
    }));
}

/** @type {(tree: FrameTree) => number} */
const largestChange = cached((tree) =>
  [...(tree.isInverted ? tree.view.functions.values() : tree.view.nodes)]
    .reduce((most, { self }) => Math.max(most, Math.abs(growth(self))), 1));

/** Red grew in self and blue shrank, unless that was noise.
 * @param {FrameTree} tree @param {Frame} frame */
function changeColour(tree, frame) {
  const judged = frame.costs ?? ancestry(frame)[1].costs;
  const size = frame.costs
    ? growth(frame.costs.self) : tree.sizeIn(frame, AFTER) - tree.sizeIn(frame, BEFORE);
  const strength = judged?.change?.self.direction
    ? Math.min(1, Math.abs(size) / largestChange(tree)) : 0;
  return blend([110, 165, 250], [250, 110, 100], (1 + Math.sign(size) * strength) / 2);
}
