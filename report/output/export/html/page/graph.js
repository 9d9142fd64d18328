// The flame graph, drawn by d3-flame-graph.

/** Gives what a frame has beyond `self` and its children to one frame for the folded paths.
 * @param {Frame} frame @param {number} count @param {number} self */
function addFoldedFrame(frame, count, self) {
  const value = frame.children.reduce((rest, child) => rest - child.value, frame.value - self);
  const name = `[${formatFigure(count, "count")} folded ${count === 1 ? "path" : "paths"}]`;
  if (count && value > 0) frame.children.push({ name, value, children: [] });
}

function buildFrames() {
  const { view, metric } = state;
  /** @type {Frame} */
  const root = { name: "all", value: view.total[metric], children: [] };
  /** @type {Frame[]} */
  const frames = [];
  for (const node of view.nodes) {
    const frame = { name: nameOf(node), value: node.total[metric], children: [], node };
    frames.push(frame);
    if (frame.value) (node.parent === undefined ? root : frames[node.parent]).children.push(frame);
  }
  for (const frame of [root, ...frames]) frame.children.sort((a, b) => b.value - a.value);
  view.nodes.forEach((node, i) => addFoldedFrame(frames[i], node.folded ?? 0, node.self[metric]));
  addFoldedFrame(root, view.foldedRoots, 0);
  return root;
}

/** A match inside a match counts once. */
function searchSummary() {
  /** @type {boolean[]} */
  const covered = [];
  let sum = 0;
  for (const node of state.view.nodes) {
    const isInside = node.parent !== undefined && covered[node.parent];
    const isMatch = matchesSearch(node);
    if (isMatch && !isInside) sum += node.total[state.metric];
    covered.push(isMatch || isInside);
  }
  const figure = formatFigure(sum, data.metrics[state.metric].unit);
  return `Matches: ${state.view.foldedNodes ? "≥ " : ""}${figure} (${formatShare(sum)})`;
}

/** @param {Frame} frame */
function describeFrame({ name, value, node }) {
  const { name: metricName, unit } = data.metrics[state.metric];
  const cost = node ? formatTotal(node, state.metric) : formatFigure(value, unit);
  const lines = [name, `${metricName}: ${cost} (${formatShare(value)})`];
  if (node) lines.push(`self: ${formatSelf(node, state.metric)}`);
  if (node && WAIT >= 0 && state.metric === WALL)
    lines.push(`waiting: ${formatTotal(node, WAIT)}`);
  if (node && CALLS >= 0 && state.metric !== CALLS) lines.push(`calls: ${formatSelf(node, CALLS)}`);
  return lines.join("\n");
}

/** @param {{data: Frame}} drawn */
function graphColour({ data: { node } }) {
  return node ? frameColour(node, node.total[WALL] ?? 0, node.total[WAIT] ?? 0) : COLOUR.neutral;
}

function graphTooltip() {
  return Object.assign(() => {}, {
    show: (/** @type {MouseEvent} */ event, /** @type {{data: Frame}} */ drawn) =>
      showTooltip(describeFrame(drawn.data), event),
    hide: () => showTooltip(null),
  });
}

/** Returns what to do when the search changes. @param {HTMLElement} content */
function renderGraph(content) {
  const root = buildFrames();
  const { name, unit } = data.metrics[state.metric];
  const usual = `Width is ${name}: ${formatFigure(root.value, unit)} in all. Click to zoom.`;
  if (!root.value) {
    showStatus(`No ${name} was recorded here.`);
    return () => {};
  }
  const graph = d3
    .flamegraph()
    .width(content.clientWidth)
    .cellHeight(20)
    .inverted(true)
    .minFrameSize(1)
    .transitionDuration(0)
    .resetHeightOnZoom(true)
    .tooltip(graphTooltip())
    .setColorMapper(graphColour)
    .onClick((/** @type {{data: Frame}} */ { data: { node } }) =>
      node ? showPath(node) : showOverview());
  const holder = d3.select(content.appendChild(element("div")));
  holder.datum(root).call(graph);
  return () => {
    showStatus(state.search ? searchSummary() : usual);
    holder.selectAll("rect").attr("fill", graphColour);
  };
}
