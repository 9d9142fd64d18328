// The flame graph and the inverted one. Only the frames in sight are elements.

const NARROWEST_FRAME = 2;
const NARROWEST_LABEL = 32;
const SPARE_ROWS = 15;

class Graph {
  /** @param {HTMLElement} content @param {boolean} isInverted */
  constructor(content, isInverted) {
    this.content = content;
    this.tree = currentFrames(isInverted);
    this.zoomKey = /** @type {keyof State} */ (isInverted ? "callers" : "zoom");
    this.zoom = this.tree.root;
    this.selected = this.tree.root;
    /** @type {Map<Element, Frame>} */
    this.drawn = new Map();
    this.drawnAt = 0;
    this.area = content.appendChild(element("div", "graph"));
    Object.assign(this.area, { id: "graph", tabIndex: 0, role: "tree", ariaLabel: "Frames" });
    this.listen();
  }

  listen() {
    const frameAt = (/** @type {Event} */ { target }) =>
      this.drawn.get(/** @type {Element} */ (target).closest(".frame") ?? this.area);
    this.area.onclick = (event) => {
      const frame = frameAt(event);
      if (frame && frame.label >= ROOT) this.zoomTo(frame);
    };
    this.area.onmousemove = (event) => {
      const frame = frameAt(event);
      showTooltip(frame ? this.describe(frame) : null, event);
    };
    this.area.onmouseleave = () => showTooltip(null);
    this.area.onkeydown = (event) => onKey(event, {
      ArrowUp: () => this.moveTo(this.selected.parent),
      ArrowDown: () => this.moveTo(ancestry(this.zoom)[this.selected.depth + 1] ??
        this.tree.childrenOf(this.selected)[0]),
      ArrowLeft: () => this.moveTo(this.sibling(-1)),
      ArrowRight: () => this.moveTo(this.sibling(1)),
      Enter: () => this.zoomTo(this.selected),
      "+": () => this.zoomTo(this.selected),
      "-": () => change({ [this.zoomKey]: pathKey(this.zoom.parent ?? this.zoom) }),
      Escape: () => change({ [this.zoomKey]: "" }),
    });
    this.content.onscroll = () => {
      if (Math.abs(this.content.scrollTop - this.drawnAt) > SPARE_ROWS * ROW / 2) this.draw();
    };
  }

  /** @param {Frame} frame */
  pickOf(frame) {
    if (!frame.parent) return "";
    if (!this.tree.isInverted) return `p${pathKey(frame)}`;
    return `${frame.depth === 1 ? "f" : "i"}${pathKey(frame)}`;
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    change({ [this.zoomKey]: pathKey(frame), pick: this.pickOf(frame) });
  }

  /** @param {number} step */
  sibling(step) {
    const siblings = this.selected.parent ? this.tree.childrenOf(this.selected.parent) : [];
    return siblings[siblings.indexOf(this.selected) + step];
  }

  /** Selects it, and pans or zooms if it would be out of sight or too narrow to see.
   * @param {Frame | null | undefined} frame */
  moveTo(frame, gesture = "keys") {
    if (!frame || frame.label < ROOT) return;
    const path = ancestry(frame);
    const isAbove = ancestry(this.zoom).includes(frame);
    const isBelow = path.includes(this.zoom);
    const isVisibleIn = (/** @type {Frame} */ zoom) =>
      this.area.clientWidth * widthOf(frame) / widthOf(zoom) >= NARROWEST_LABEL;
    const from = Math.min(frame.depth, isBelow || gesture === "keys" ? this.zoom.depth : 0);
    const zoom = isAbove ? this.zoom : path.slice(from).find(isVisibleIn) ?? frame;
    change({ [this.zoomKey]: pathKey(zoom), pick: this.pickOf(frame) }, gesture);
  }

  nextMatch() {
    const matches = this.tree.matches();
    const current = pathKey(this.selected);
    const next = matches[(matches.findIndex(({ key }) => key() === current) + 1) % matches.length];
    if (next) this.moveTo(this.tree.nearest(next.key()), "matches");
  }

  /** @param {Frame} frame */
  describe(frame) {
    const { metric, isInverted } = this.tree;
    const { costs } = frame;
    const lines = [frameName(frame)];
    if (costs?.change) return [...lines, ...describeChange(costs.change)].join("\n");
    lines.push(`${isInverted ? "self " : ""}${metricWords(metric)}: ${formatChosen(frame.amount)}`);
    if (!costs || isInverted) return lines.join("\n");
    lines.push(`self: ${formatMetric(costs.self, metric)}`);
    if (WAIT >= 0 && metric === WALL) lines.push(`waiting: ${formatMetric(costs.total, WAIT)}`);
    if (CALLS >= 0 && metric !== CALLS && costs.self.values[CALLS] !== null)
      lines.push(`calls: ${formatMetric(costs.self, CALLS)}`);
    return lines.join("\n");
  }

  /** @param {Frame} frame */
  colour(frame) {
    const { metric } = this.tree;
    if (frame.label < 0) return COLOUR.neutral;
    if (data.diff && !search.matches[frame.label]) return changeColour(this.tree, frame);
    if (metric !== WALL)
      return frameColour(frame.label, Number(metric === WAIT || WAIT_PARTS.includes(metric)));
    return frameColour(frame.label, this.tree.sizeIn(frame, WAIT) / widthOf(frame));
  }

  /** @param {Frame} frame @param {number} left @param {number} width In pixels. */
  frameElement(frame, left, width) {
    const box = element("div", frame.depth < this.zoom.depth ? "frame above" : "frame");
    if (width >= NARROWEST_LABEL) box.append(nameElement(frameName(frame)));
    Object.assign(box, { role: "treeitem", ariaLabel: frameName(frame) });
    Object.assign(box.style, { left: `${left}px`, width: `${width}px`,
      top: `${frame.depth * ROW}px`, backgroundColor: this.colour(frame) });
    if (frame === this.selected) Object.assign(box, { id: "selected", ariaSelected: "true" });
    else if (frame.label < ROOT) box.classList.add("rest");
    else if (frame.label >= 0 && state.pick === `f${functionOf(frame.label)}`)
      box.classList.add("picked");
    this.drawn.set(box, frame);
    return box;
  }

  /** The next row down. @param {{frame: Frame, left: number, width: number}[]} row */
  rowBelow(row) {
    const scale = this.area.clientWidth / widthOf(this.zoom);
    const isWide = (/** @type {Frame} */ frame) => widthOf(frame) * scale >= NARROWEST_FRAME;
    return row.flatMap(({ frame, left }) => {
      const children = this.tree.childrenOf(frame);
      // Together, since a gap would read as the caller's own time.
      const narrow = sumAmounts(children.flatMap((child) => (isWide(child) ? [] : child.amount)));
      return [...children, FrameTree.frame(frame, NARROW, narrow)].filter(isWide).map((child) => {
        const width = widthOf(child) * scale;
        left += width;
        return { frame: child, left: left - width, width };
      });
    });
  }

  /** Lays out only as deep as the window reaches, so the graph grows as it is scrolled. */
  draw(scrollTop = this.content.scrollTop) {
    const first = scrollTop / ROW - SPARE_ROWS;
    const last = (scrollTop + this.content.clientHeight) / ROW + SPARE_ROWS;
    const path = ancestry(this.zoom);
    const boxes = document.createDocumentFragment();
    this.drawn.clear();
    this.drawnAt = scrollTop;
    const whole = (/** @type {Frame} */ frame) =>
      [{ frame, left: 0, width: this.area.clientWidth }];
    let depth = 0;
    for (let row = whole(path[0]); row.length && depth < last;) {
      if (depth >= first)
        for (const { frame, left, width } of row)
          boxes.append(this.frameElement(frame, left, width));
      row = ++depth < path.length ? whole(path[depth]) : this.rowBelow(row);
    }
    this.area.style.height = `${(depth + 1) * ROW}px`;
    this.area.replaceChildren(boxes);
    this.area.setAttribute("aria-activedescendant", "selected");
  }

  showStatus() {
    const { metric, isInverted, root } = this.tree;
    const words = `${isInverted ? "self " : ""}${data.diff ? `${data.diff.metric} ` : ""}` +
      metricWords(metric);
    const zoomed = this.zoom.parent ? `${formatChosen(this.zoom.amount)} of ` : "";
    const all = formatAmount(root.amount, data.metrics[metric].unit);
    if (!widthOf(root)) showStatus(`No ${words} was recorded here.`);
    else if (search.pattern) showStatus(`Matches: ${formatChosen(this.tree.matchSum())}`);
    else if (pathKey(this.zoom) !== state[this.zoomKey])
      showStatus(`The path that you zoomed to has no ${words} here. This is the nearest that has.`);
    else showStatus(`Width is ${words}: ${zoomed}${all} in all.`);
  }

  update() {
    const before = [this.zoom, this.selected];
    const isOwnPick = (this.tree.isInverted ? /^[fi]/ : /^p/).test(state.pick);
    this.zoom = this.tree.nearest(state[this.zoomKey]);
    this.selected = isOwnPick ? this.tree.nearest(state.pick.slice(1)) : this.zoom;
    this.showStatus();
    if (!widthOf(this.tree.root)) return;
    let top = this.content.scrollTop;
    const height = this.content.clientHeight;
    if (this.zoom !== before[0]) top = Math.max(0, this.zoom.depth * ROW - height / 3);
    if (this.selected !== before[1]) {
      const y = this.selected.depth * ROW;
      top = Math.max(0, Math.min(y - ROW, Math.max(top, y + 3 * ROW - height)));
    }
    this.draw(top);
    this.content.scrollTop = top;
  }
}
