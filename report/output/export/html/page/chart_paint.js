// Paints the rows of a timeline that are in sight.

const LETTER_WIDTH = 6.7;
const TICK_SPACING = 110;
const MOST_ARROWS = 100;

class Painter {
  /** @param {HTMLCanvasElement} canvas @param {HTMLElement} scroller @param {number[]} range */
  constructor(canvas, scroller, [from, to]) {
    this.from = from;
    this.to = to;
    this.width = scroller.clientWidth;
    this.height = scroller.clientHeight;
    this.scrollTop = scroller.scrollTop;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${this.height}px` });
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "12px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    this.ink = style.getPropertyValue("--ink");
    this.faint = style.getPropertyValue("--faint");
    this.accent = style.getPropertyValue("--accent");
    this.tint = style.getPropertyValue("--tint");
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.from) * this.width) / (this.to - this.from);
  }

  /** Rows start below the axis. @param {ChartRow} row */
  y(row) {
    return ROW + row.top - this.scrollTop;
  }

  /** With one on each side, which may reach in. @param {ChartRow} row */
  inSight({ items }) {
    return items.slice(Math.max(0, lastBefore(items, this.from)), lastBefore(items, this.to) + 2);
  }

  /** @param {string} text @param {number} x @param {number} y @param {string} colour */
  text(text, x, y, colour, room = this.width) {
    this.pen.fillStyle = colour;
    this.pen.fillText(fitName(text, Math.floor(room / LETTER_WIDTH)), x, y + ROW / 2, room);
  }

  /** @param {ChartItem} item */
  extent({ start, wall }) {
    const [left, right] = [this.x(start), this.x(start + wall)];
    return [Math.max(-2, left), Math.min(this.width + 2, right)];
  }

  /** @param {ChartRow} row */
  calls(row) {
    const y = this.y(row);
    let drawnTo = -Infinity;
    const calls = this.inSight(row);
    for (const [i, call] of calls.entries()) {
      const [left, right] = this.extent(call);
      if (right < left || (right < drawnTo && !itemMatches(call))) continue;
      const width = Math.max(1, right - left - 1);
      drawnTo = left + width;
      this.pen.fillStyle = frameColour(Number(call.label), 1 - Number(call.cpu) / call.wall);
      this.pen.fillRect(left, y, width, ROW - 1);
      if (width >= 30) this.text(itemName(call), Math.max(0, left) + 4, y, COLOUR.ink, width - 8);
      // Traces are short and far apart, so their names go beside them.
      const beside = this.x(calls[i + 1]?.start ?? this.to) - right - 8;
      if (width < 30 && !row.depth && beside >= 50)
        this.text(itemName(call), right + 4, y, this.faint, beside);
    }
  }

  /** @param {ChartRow} row */
  instants(row) {
    const events = this.inSight(row);
    const y = this.y(row);
    let drawnTo = -Infinity;
    events.forEach((event, i) => {
      const x = this.x(event.start);
      if (x < drawnTo && !itemMatches(event)) return;
      drawnTo = x + 2;
      this.pen.fillStyle = itemMatches(event) ? COLOUR.match : this.accent;
      this.pen.fill(new Path2D(`M${x} ${y + 5}l5 5l-5 5l-5 -5z`));
      const room = (events[i + 1] ? this.x(events[i + 1].start) : this.width) - x - 16;
      if (room >= 30) this.text(itemName(event), x + 8, y, this.faint, room);
    });
  }

  /** A reading holds until the next. @param {ChartRow} row */
  gauge(row) {
    const [low, high] = row.range ?? [];
    const bottom = this.y(row) + row.height - 2;
    const level = (/** @type {number} */ value) =>
      bottom - ((row.height - ROW - 2) * (value - low)) / (high - low || 1);
    const readings = this.inSight(row);
    readings.forEach(({ start, value }, i) => {
      const left = Math.max(0, this.x(start));
      const right = Math.min(this.width, this.x(readings[i + 1]?.start ?? this.to));
      if (right < left) return;
      const [width, y] = [Math.max(1, right - left), level(Number(value))];
      this.pen.fillStyle = this.tint;
      this.pen.fillRect(left, y, width, level(0) - y);
      this.pen.fillStyle = this.accent;
      this.pen.fillRect(left, y, width, 1);
    });
    this.heading(row);
  }

  /** @param {ChartRow} row */
  heading(row) {
    this.text(row.title, 2, this.y(row), this.ink);
  }

  /** Returns whether there were too many to draw. @param {ChartRow[]} rows */
  arrows(rows) {
    const byPlace = new Map(rows.map((row) => [`${row.track} ${row.depth}`, row]));
    const arrows = itemsOf(data.timeline?.arrows)
      .filter(([, , start, , , end]) => start <= this.to && end >= this.from)
      .map(([track, depth, start, toTrack, toDepth, end]) => ({ start, end,
        from: byPlace.get(`${track} ${depth}`), to: byPlace.get(`${toTrack} ${toDepth}`) }))
      .filter(({ from, to }) => from && to);
    if (arrows.length > MOST_ARROWS) return true;
    this.pen.strokeStyle = this.pen.fillStyle = this.faint;
    for (const { start, end, from, to } of arrows) {
      if (!from || !to) continue;
      const [x, y, toX, toY] = [this.x(start), this.y(from), this.x(end), this.y(to)];
      this.pen.stroke(new Path2D(`M${x} ${y + ROW / 2}L${toX} ${toY + ROW / 2}`));
      this.pen.save();
      this.pen.translate(toX, toY + ROW / 2);
      this.pen.rotate(Math.atan2(toY - y, toX - x));
      this.pen.fill(new Path2D("M0 0l-8 -3.5v7z"));
      this.pen.restore();
    }
    return false;
  }

  /** @param {ChartRow} row @param {ChartItem} item */
  outline(row, item) {
    const [left, right] = this.extent(item);
    const margin = item.wall ? 0 : 6;
    Object.assign(this.pen, { strokeStyle: this.ink, lineWidth: 2 });
    this.pen.strokeRect(left - margin, this.y(row), right - left + 2 * margin, row.height - 1);
  }

  /** Ticks count from the left edge, since deep zooms would need many digits otherwise. */
  axis() {
    const least = Math.max(1, ((this.to - this.from) * TICK_SPACING) / this.width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    this.pen.clearRect(0, 0, this.width, ROW);
    for (let tick = 0; tick < this.to - this.from; tick += step) {
      const x = this.x(this.from + tick);
      this.text(tick ? `+${formatTime(tick)}` : formatTime(this.from), x + 4, 0, this.faint);
      this.pen.fillRect(x, 2, 1, ROW - 4);
    }
  }
}
