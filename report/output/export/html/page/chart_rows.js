// The timeline's items, in rows and in the side panel.

const GAUGE_HEIGHT = 3 * ROW;
const tracks = itemsOf(data.timeline?.tracks);
const gauges = itemsOf(data.timeline?.gauges);
const traces = itemsOf(data.timeline?.traces);

/** @param {RawCall} raw @param {string} pick @returns {ChartItem} */
function readCall([track, label, depth, start, wall, cpu, extras], pick) {
  return { pick, track, label, depth, start, wall, cpu, ...extras };
}

/** By the letter of their picks: calls, events, gauges' readings, and traces.
 * @type {(letter: string) => ChartItem[]} */
const chartItems = cached((letter) => {
  const { calls, instants, readings } = data.timeline ?? {};
  if (letter === "c") return itemsOf(calls).map((raw, i) => readCall(raw, `c${i}`));
  if (letter === "t") return traces.map(({ call }, i) => readCall(call, `t${i}`));
  if (letter === "e")
    return itemsOf(instants).map(([track, start, name, value], i) =>
      ({ pick: `e${i}`, track, start, wall: 0, name, value }));
  return letter !== "g" ? [] : itemsOf(readings).map(([gauge, start, value], i) =>
    ({ pick: `g${i}`, gauge, start, wall: 0, name: gauges[gauge].name, value }));
});

/** @param {string} pick @returns {ChartItem | undefined} */
function chartItemAt(pick) {
  return chartItems(pick.slice(0, 1))[Number(pick.slice(1))];
}

/** @param {ChartItem} item */
function itemName({ label, name }) {
  return label === undefined ? name ?? "" : nameOf(label);
}

/** @param {ChartItem} item */
function itemMatches(item) {
  if (item.label !== undefined) return Boolean(search.matches[item.label]);
  return Boolean(search.pattern?.test(itemName(item)));
}

/** @param {string} value @param {Gauge} gauge */
function formatReading(value, { unit }) {
  return unit === "bytes" && /^\d+$/.test(value)
    ? formatFigure(Number(value), "bytes") : `${value} ${unit}`.trim();
}

/** @param {ChartItem} item @returns {Pair[]} */
function itemFacts({ start, wall, cpu, gauge, value = "", track, unfinished }) {
  /** @type {Pair[]} */
  const facts = [["start", formatTime(start)]];
  if (cpu !== undefined)
    facts.push(["wall", formatTime(wall)], ["cpu", formatTime(cpu)],
      ["wait", formatTime(Math.max(0, wall - cpu))]);
  if (gauge !== undefined) facts.push(["value", formatReading(value, gauges[gauge])]);
  else if (value) facts.push(["tag", value]);
  if (unfinished) facts.push(["end", "still open when the profile ended"]);
  if (track !== undefined) facts.push(["thread", tracks[track].name]);
  return facts;
}

/** The path whose end is this call with those around it, and the heaviest if several are.
 * @param {ChartItem} call */
function nodeOfCall(call) {
  const around = chartItems("c").filter((other) => other.track === call.track &&
    Number(other.depth) < Number(call.depth) && other.start <= call.start &&
    call.start + call.wall <= other.start + other.wall);
  const chain = [call, ...around.sort((a, b) => Number(b.depth) - Number(a.depth))];
  const paths = currentView().pathsTo.get(functionOf(Number(call.label))) ?? [];
  return heaviestFirst(paths, "total").find((node) => {
    const path = ancestry(node).reverse();
    return chain.every(({ label }, i) => path[i]?.label === label);
  });
}

/** @param {string} pick */
function chartItemParts(pick) {
  const item = chartItemAt(pick);
  if (!item) return undefined;
  if (item.label === undefined)
    return [element("h2", "", itemName(item)),
      ...pairParts(item.gauge === undefined ? "Event" : "Gauge", itemFacts(item))];
  const link = pick[0] === "t" ? pickOfLink(traces[Number(pick.slice(1))]) : undefined;
  const node = link?.[0] === "p" ? nodeAt(currentView(), link.slice(1)) : nodeOfCall(item);
  const path = node ? [titled("Path", element("p", "", pathElement(callersText(node))))] : [];
  return [...headingParts(item.label, node), ...pairParts("This call", itemFacts(item)),
    ...recordParts(item), ...path];
}

/** @template Key @param {ChartItem[]} items @param {(item: ChartItem) => Key} keyOf */
function groupInTimeOrder(items, keyOf) {
  /** @type {Map<Key, ChartItem[]>} */
  const groups = new Map();
  for (const item of items) addTo(groups, keyOf(item), item);
  for (const group of groups.values()) group.sort((a, b) => a.start - b.start);
  return groups;
}

/**
 * Each process's gauges, and then its tracks: a heading, the events, and the calls by depth.
 * @param {(item: ChartItem) => boolean} isShown Of a call or an event.
 */
function chartRows(isShown) {
  const calls = groupInTimeOrder(chartItems("c").filter(isShown), (call) => call.track);
  const instants = groupInTimeOrder(chartItems("e").filter(isShown), (event) => event.track);
  const readings = groupInTimeOrder(chartItems("g"), (reading) => Number(reading.gauge));
  /** @type {ChartRow[]} */
  const rows = [];
  let top = 0;
  /** @param {ChartRow["kind"]} kind @param {ChartItem[]} items @param {Partial<ChartRow>} more */
  const add = (kind, items, more) => {
    rows.push({ kind, items, title: "", top, height: ROW, ...more });
    top += more.height ?? ROW;
  };
  const addGauges = (/** @type {number | undefined} */ process) => {
    for (const [gauge, items] of readings) {
      if (process !== undefined && gauges[gauge].process !== process) continue;
      const values = items.map(({ value }) => Number(value)).filter(Number.isFinite);
      const range = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), 0));
      const title = `${gauges[gauge].name}, up to ${formatReading(`${range[1]}`, gauges[gauge])}`;
      add("gauge", items, { title, range, height: GAUGE_HEIGHT });
      readings.delete(gauge);
    }
  };
  for (const track of [...tracks.keys()].sort((a, b) => tracks[a].order - tracks[b].order)) {
    if (!calls.has(track) && !instants.has(track)) continue;
    addGauges(tracks[track].process);
    add("heading", [], { title: tracks[track].name, track });
    if (instants.has(track)) add("instants", instants.get(track) ?? [], { track });
    const levels = groupInTimeOrder(calls.get(track) ?? [], (call) => Number(call.depth));
    for (const depth of [...levels.keys()].sort((a, b) => a - b))
      add("calls", levels.get(depth) ?? [], { track, depth });
  }
  if (!rows.length) addGauges(undefined);
  return rows;
}

/** The place of the last item that starts by then, or -1.
 * @param {ChartItem[]} items @param {number} time */
function lastBefore(items, time) {
  let [low, high] = [-1, items.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (items[middle].start <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** @param {ChartItem} item @param {number} time */
function distanceTo({ start, wall }, time) {
  return Math.max(0, start - time, time - start - wall);
}

/** @param {ChartItem[]} items @param {number} time @returns {ChartItem | undefined} */
function nearestItem(items, time) {
  const place = lastBefore(items, time);
  const [before, after] = [items[place], items[place + 1]];
  return !before || (after && distanceTo(after, time) < distanceTo(before, time)) ? after : before;
}
