// A flame chart to move about in: the timeline, or one trace.

const SHORTEST_VIEW_NS = 20;
const ZOOM_STEP = 1.5;
const NEAR_PIXELS = 5;

class Chart {
  /**
   * @param {HTMLElement} scroller @param {ChartRow[]} rows @param {number[]} whole From and to.
   * @param {"time" | "part"} zoomKey
   */
  constructor(scroller, rows, [start, end], zoomKey) {
    this.scroller = scroller;
    this.rows = rows;
    this.whole = [start, Math.max(end, start + 1)];
    this.zoomKey = zoomKey;
    /** @type {ChartItem | undefined} */
    this.selected = undefined;
    this.canvas = element("canvas");
    Object.assign(this.canvas, { tabIndex: 0, role: "application", ariaLabel: "Timeline" });
    const holder = scroller.appendChild(element("div", "", this.canvas));
    holder.style.minHeight = `${rows.reduce((sum, row) => sum + row.height, ROW)}px`;
    scroller.onscroll = () => this.draw();
    this.listenToPointer();
    this.listenToKeys();
  }

  range() {
    const [from, to] = numbersIn(state[this.zoomKey]);
    return from < to ? this.within(from, to - from) : this.whole;
  }

  /** @param {number} from @param {number} length */
  within(from, length) {
    const [start, end] = this.whole;
    const fitted = Math.round(Math.min(end - start, Math.max(SHORTEST_VIEW_NS, length)));
    const left = Math.round(Math.max(start, Math.min(end - fitted, from)));
    return [left, left + fitted];
  }

  /** @param {number} from @param {number} length @returns {Partial<State>} */
  showing(from, length) {
    const key = this.within(from, length).join(".");
    return { [this.zoomKey]: key === this.whole.join(".") ? "" : key };
  }

  /** @param {number} x */
  timeAt(x) {
    const [from, to] = this.range();
    return from + ((to - from) * x) / this.scroller.clientWidth;
  }

  /** The time `anchor` stays in its place. @param {number} factor @param {number} anchor */
  zoomBy(factor, anchor) {
    const [from, to] = this.range();
    change(this.showing(anchor - (anchor - from) / factor, (to - from) / factor), "zoom");
  }

  /** @param {number} pixels */
  panBy(pixels) {
    const [from, to] = this.range();
    change(this.showing(this.timeAt(pixels), to - from), "pan");
  }

  /** @param {ChartItem | undefined} item */
  zoomTo(item) {
    if (item?.wall) change({ ...this.showing(item.start, item.wall), pick: item.pick });
  }

  /** @param {MouseEvent} event */
  itemAt({ offsetX, offsetY }) {
    const y = offsetY - ROW + this.scroller.scrollTop;
    const row = this.rows.find(({ top, height }) => top <= y && y < top + height);
    const time = this.timeAt(offsetX);
    if (!row || offsetY < ROW) return undefined;
    if (row.kind === "gauge") return row.items[lastBefore(row.items, time)];
    const item = nearestItem(row.items, time);
    return item && distanceTo(item, time) <= this.timeAt(offsetX + NEAR_PIXELS) - time
      ? item : undefined;
  }

  listenToPointer() {
    const { canvas } = this;
    let [lastX, dragged] = [0, 0];
    canvas.onpointerdown = (event) => {
      [lastX, dragged] = [event.clientX, 0];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const isDragging = canvas.hasPointerCapture(event.pointerId);
      const item = isDragging ? undefined : this.itemAt(event);
      const facts = item && [itemName(item), ...itemFacts(item).map((pair) => pair.join(": "))];
      showTooltip(facts ? facts.join("\n") : null, event);
      if (!isDragging) return;
      dragged += Math.abs(lastX - event.clientX);
      if (dragged > NEAR_PIXELS) this.panBy(lastX - event.clientX);
      lastX = event.clientX;
    };
    canvas.onpointerleave = () => showTooltip(null);
    canvas.onclick = (event) => {
      const item = this.itemAt(event);
      if (item && dragged <= NEAR_PIXELS) change({ pick: item.pick });
    };
    canvas.ondblclick = (event) => this.zoomTo(this.itemAt(event));
    // The wheel alone only scrolls. A pinch on a touchpad arrives as the wheel with Ctrl.
    canvas.addEventListener("wheel", (event) => {
      if (event.ctrlKey || event.metaKey)
        this.zoomBy(2 ** (-event.deltaY / 200), this.timeAt(event.offsetX));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.panBy(event.deltaX);
      else return;
      event.preventDefault();
    }, { passive: false });
  }

  listenToKeys() {
    const pan = (/** @type {number} */ sign) => () =>
      this.panBy((sign * this.scroller.clientWidth) / 5);
    const zoom = (/** @type {number} */ factor) => () => this.zoomBy(factor, this.focusTime());
    this.canvas.onkeydown = (event) => onKey(event, {
      ArrowLeft: () => this.step(-1, 0), ArrowRight: () => this.step(1, 0),
      ArrowUp: () => this.step(0, -1), ArrowDown: () => this.step(0, 1),
      "Shift+ArrowLeft": pan(-1), "Shift+ArrowRight": pan(1),
      "+": zoom(ZOOM_STEP), "=": zoom(ZOOM_STEP), "-": zoom(1 / ZOOM_STEP),
      Enter: () => this.zoomTo(this.selected),
      Escape: () => change({ [this.zoomKey]: "" }),
    });
  }

  /** The middle of what is in sight of the selection, or else of the view. */
  focusTime() {
    const [from, to] = this.range();
    const { start = from, wall = to - from } = this.selected ?? {};
    const [left, right] = [Math.max(from, start), Math.min(to, start + wall)];
    return left <= right ? (left + right) / 2 : (from + to) / 2;
  }

  selectedRow() {
    const { selected } = this;
    return selected && this.rows.find((row) => row.items.includes(selected));
  }

  /** @param {number} across @param {number} down */
  step(across, down) {
    const rows = this.rows.filter((row) => row.items.length);
    const row = this.selectedRow();
    if (row && this.selected && across)
      this.moveTo(row.items[row.items.indexOf(this.selected) + across], "keys");
    else
      this.moveTo(nearestItem(rows[row ? rows.indexOf(row) + down : 0]?.items ?? [],
        this.focusTime()), "keys");
  }

  /** Selects it, and pans if it is out of sight.
   * @param {ChartItem | undefined} item @param {string} gesture */
  moveTo(item, gesture) {
    if (!item) return;
    const [from, to] = this.range();
    const isInSight = item.start <= to && item.start + item.wall >= from;
    const view = isInSight ? {} : this.showing(item.start - (to - from) / 4, to - from);
    change({ ...view, pick: item.pick }, gesture);
  }

  matches() {
    return this.rows.flatMap((row) => (row.kind === "gauge" ? [] : row.items.filter(itemMatches)));
  }

  nextMatch() {
    const matches = this.matches().sort((a, b) => b.wall - a.wall || a.start - b.start);
    const place = matches.findIndex((item) => item === this.selected);
    this.moveTo(matches[(place + 1) % matches.length], "matches");
  }

  draw() {
    const painter = new Painter(this.canvas, this.scroller, this.range());
    for (const row of this.rows)
      if (painter.y(row) + row.height > 0 && painter.y(row) < painter.height)
        painter[row.kind](row);
    const hidesArrows = painter.arrows(this.rows);
    const row = this.selectedRow();
    if (row && this.selected) painter.outline(row, this.selected);
    painter.axis();
    const found = search.pattern ? ` Matches: ${formatCount(this.matches().length)}.` : "";
    const arrows = hidesArrows ? " Zoom in to see the arrows between threads." : "";
    const length = formatTime(painter.to - painter.from);
    showStatus(!this.rows.length ? "The timeline has nothing of this thread."
      : `Showing ${length} from ${formatTime(painter.from)}.${found}${arrows}`);
  }

  update() {
    const isNew = this.selected !== chartItemAt(state.pick);
    this.selected = chartItemAt(state.pick);
    const row = this.selectedRow();
    if (isNew && row) scrollToShow(this.scroller, row.top, row.top + row.height + 2 * ROW);
    this.draw();
  }
}

/** @param {HTMLElement} content */
function openTimeline(content) {
  const thread = currentThread();
  const rows = chartRows((item) => !thread || tracks[Number(item.track)].view === thread);
  return new Chart(content, rows, [data.timeline?.start ?? 0, data.timeline?.end ?? 0], "time");
}

/** Its chart and its summary. @param {HTMLElement} holder @param {number} rank From 0. */
function openTrace(holder, rank) {
  const root = chartItems("t")[rank];
  const end = root.start + root.wall;
  const rows = chartRows((item) => item.track === root.track && item.start >= root.start &&
    item.start + item.wall <= end && (item.depth ?? Infinity) >= Number(root.depth));
  const scroller = element("div", "trace-chart");
  holder.replaceChildren(scroller);
  scroller.style.height = `${rows.reduce((sum, row) => sum + row.height, ROW + 4)}px`;
  const chart = new Chart(scroller, rows, [root.start, end], "part");
  const report = holder.appendChild(element("div", "report"));
  return { rank, chart, tables: appendBlocks(report, traces[rank].blocks, "trace") };
}

/** @param {HTMLElement} content @returns {Pane} */
function openTraces(content) {
  const table = /** @type {ReportTable} */ (data.timeline?.traceList[0]);
  const rankOf = (/** @type {ReportRow} */ row) => table.rows.indexOf(row);
  const list = new DataTable({
    ...reportSettings(table, "traces"),
    select: (row) => (traces[rankOf(row)]
      ? { trace: rankOf(row) ? String(rankOf(row) + 1) : "" } : null),
    alsoChanges: (row) => ({ part: "", pick: `t${rankOf(row)}` }),
    open: (row) => openPick(traces[rankOf(row)] && pickOfLink(traces[rankOf(row)])),
  });
  const lower = element("div", "lower");
  content.append(element("div", "split", element("div", "upper", list.element), lower));
  /** @type {ReturnType<typeof openTrace> | undefined} */
  let shown;
  const update = () => {
    list.update();
    const rank = traces[Number(state.trace) - 1] ? Number(state.trace) - 1 : 0;
    if (shown?.rank !== rank) shown = openTrace(lower, rank);
    for (const each of shown.tables) each.update();
    shown.chart.update();
  };
  return { update, nextMatch: () => list.focus(0) };
}
