// The timeline as a flame chart, on a canvas that shows only the rows in sight.

const ROW = 20;

/** A heading for each track, then its calls by depth, each row in time order. */
function chartRows() {
  /** @type {(string | Call[])[]} */
  const rows = [];
  for (const track of data.timeline.tracks) {
    const first = rows.push(track.name);
    for (const call of track.calls) {
      while (rows.length <= first + call.depth) rows.push([]);
      /** @type {Call[]} */ (rows[first + call.depth]).push(call);
    }
  }
  return rows;
}

class Chart {
  /** @param {HTMLElement} content */
  constructor(content) {
    this.content = content;
    this.rows = chartRows();
    this.width = content.clientWidth;
    this.height = content.clientHeight;
    this.canvas = element("canvas");
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.canvas.style.width = `${this.width}px`;
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "12px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    const { start, end } = data.timeline;
    this.whole = d3.scaleLinear([start, Math.max(end, start + 1)], [0, this.width]);
    this.x = this.whole;
    const holder = content.appendChild(element("div", "", this.canvas));
    holder.style.minHeight = `${(this.rows.length + 1) * ROW}px`;
    this.listen();
  }

  listen() {
    const { start, end } = data.timeline;
    const area = [[0, 0], [this.width, this.height]];
    const zoom = d3
      .zoom()
      .scaleExtent([1, Math.max(1, (end - start) / 50)])
      .extent(area)
      .translateExtent(area)
      .on("zoom", (/** @type {{transform: any}} */ { transform }) => {
        this.x = transform.rescaleX(this.whole);
        this.draw();
      });
    const selection = d3.select(this.canvas).call(zoom).on("dblclick.zoom", null);
    this.canvas.onclick = (event) => {
      const call = this.callAt(event);
      if (!call) return;
      showCall(call);
      const scale = Math.max(1, (end - start) / Math.max(50, call.wall));
      const transform = d3.zoomIdentity.scale(scale).translate(-this.whole(call.start), 0);
      selection.call(zoom.transform, transform);
    };
    this.canvas.onmousemove = (event) => {
      const call = this.callAt(event);
      const times = call && `${formatTime(call.wall)}, CPU ${formatTime(call.cpu)}`;
      showTooltip(call ? `${nameOf(call)}\n${times}` : null, event);
    };
    this.canvas.onmouseleave = () => showTooltip(null);
    this.content.onscroll = () => this.draw();
  }

  /** @param {MouseEvent} event */
  callAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.content.scrollTop) / ROW) - 1];
    if (offsetY < ROW || !Array.isArray(row)) return undefined;
    return row.find((call) =>
      this.x(call.start) <= offsetX + 1 && offsetX <= this.x(call.start + call.wall));
  }

  /** @param {string} name */
  usePageColour(name) {
    this.pen.fillStyle = getComputedStyle(this.canvas).getPropertyValue(name);
  }

  /** @param {Call[]} calls @param {number} y */
  drawCalls(calls, y) {
    const { pen } = this;
    let drawnTo = -1;
    for (const call of calls) {
      const left = Math.max(0, this.x(call.start));
      const right = Math.min(this.width, this.x(call.start + call.wall));
      if (right < left || (right < drawnTo && !matchesSearch(call))) continue;
      const width = Math.max(1, right - left - 1);
      drawnTo = left + width;
      pen.fillStyle = frameColour(call, call.wall, call.wall - call.cpu);
      pen.fillRect(left, y, width, ROW - 1);
      if (width < 30) continue;
      const letters = Math.floor((width - 8) / 6.5);
      const name = nameOf(call);
      pen.fillStyle = "#14171c";
      const text = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
      pen.fillText(text, left + 4, y + ROW / 2, width - 8);
    }
  }

  /** Ticks count from the left edge, since deep zooms would need many digits otherwise. */
  drawAxis() {
    const [from, to] = this.x.domain();
    this.pen.clearRect(0, 0, this.width, ROW);
    this.usePageColour("--faint");
    for (const tick of d3.scaleLinear([0, to - from], [0, 1]).ticks(this.width / 130)) {
      const x = this.x(from + tick);
      this.pen.fillRect(x, 2, 1, ROW - 4);
      this.pen.fillText(tick ? `+${formatTime(tick)}` : formatTime(from), x + 4, ROW / 2);
    }
    showStatus(`Showing ${formatTime(to - from)}. Click or scroll to zoom, drag to move.`);
  }

  draw() {
    this.pen.clearRect(0, 0, this.width, this.height);
    const { scrollTop } = this.content;
    const first = Math.floor(scrollTop / ROW);
    this.rows.slice(first, first + this.height / ROW + 1).forEach((row, index) => {
      const y = (first + index + 1) * ROW - scrollTop;
      if (Array.isArray(row)) {
        this.drawCalls(row, y);
      } else {
        this.usePageColour("--ink");
        this.pen.fillText(row, 0, y + ROW / 2);
      }
    });
    this.drawAxis();
  }
}

/** Returns what to do when the search changes. @param {HTMLElement} content */
function renderChart(content) {
  const chart = new Chart(content);
  return () => chart.draw();
}
