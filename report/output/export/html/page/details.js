// The side panel: a path, a function or one call.

/** @param {string} title @param {Node} content */
function detailsPart(title, content) {
  return element("div", "", element("h3", "", title), content);
}

/** @param {{label: number}} item @param {Node[]} parts */
function showDetails(item, ...parts) {
  const { name, full, location } = data.labels[item.label];
  const lines = [full, location].flatMap((line) => (line ? [element("p", "faint", line)] : []));
  byId("details").replaceChildren(element("h2", "", name), ...lines, ...parts);
}

/** @param {number[]} metrics @param {Column<number>[]} columns */
function metricTable(metrics, columns) {
  /** @type {Column<number>} */
  const name = { title: "Metric", text: (metric) => data.metrics[metric].name };
  return sortableTable(metrics, [name, ...columns], -1);
}

/** @param {Costs} costs */
function costTable(costs) {
  const shown = [...data.metrics.keys()].filter((m) => costs.total[m] || !data.metrics[m].counter);
  return metricTable(shown, [
    { title: "Self", text: (m) => formatSelf(costs, m), value: (m) => costs.self[m] },
    { title: "With callees", text: (m) => formatTotal(costs, m), value: (m) => costs.total[m] },
  ]);
}

/** @param {number} fn @param {"caller" | "callee"} side */
function neighbourTable(fn, side) {
  const { edges, functions } = state.view;
  const rows = edges.filter((edge) => edge[side === "caller" ? "callee" : "caller"] === fn);
  if (!rows.length) return element("p", "faint", "None");
  /** @type {Column<Edge>[]} */
  const columns = [
    { title: "Function", text: (edge) => nameOf(functions[edge[side]]) },
    {
      title: "Calls",
      text: (edge) => data.signs[edge.callMarks ?? 0] + formatFigure(edge.calls, "count"),
      value: (edge) => edge.calls,
    },
    {
      title: data.metrics[state.metric].name,
      text: (edge) => formatTotal(edge, state.metric),
      value: (edge) => edge.total[state.metric],
    },
  ];
  const table = sortableTable(rows, columns, 2, (edge) => showFunction(edge[side]));
  table.id = `${side}s`;
  return table;
}

/** @param {number | undefined} fn */
function neighbourParts(fn) {
  if (fn === undefined) return [];
  return [
    detailsPart("Callers, on all paths", neighbourTable(fn, "caller")),
    detailsPart("Callees, on all paths", neighbourTable(fn, "callee")),
  ];
}

/** @param {string} title @param {Pair[]} pairs */
function pairParts(title, pairs) {
  return pairs.length ? [detailsPart(title, pairTable(pairs))] : [];
}

/** @param {Costs} costs */
function hookParts(costs) {
  if (!costs.hooks || WALL < 0) return [];
  const share = Math.min(100, Math.round((100 * costs.hooks) / costs.self[WALL]));
  const text = `About ${share}% of its self time is the profiler's hooks.`;
  return share >= 5 ? [element("p", "faint", text)] : [];
}

/** @param {number} fn */
function showFunction(fn) {
  const costs = state.view.functions[fn];
  const table = detailsPart("All paths", costTable(costs));
  showDetails(costs, table, ...hookParts(costs), ...neighbourParts(fn));
}

/** @param {PathNode} node */
function showPath(node) {
  /** @type {Pair[]} */
  const perCall = [];
  for (const key of /** @type {const} */ (["min", "p50", "p95", "p99", "max"])) {
    const ns = node[key];
    if (ns !== undefined) perCall.push([key, formatTime(ns)]);
  }
  if (node.timed) perCall.push(["timed calls", formatFigure(node.timed, "count")]);
  /** @type {Pair[]} */
  const records = [...(node.records ?? [])];
  if (node.moreRecords) records.push(["…", `${node.moreRecords} more`]);
  showDetails(
    node,
    detailsPart("This path", costTable(node)),
    ...hookParts(node),
    ...pairParts("Per call", perCall),
    ...pairParts("Records", records),
    ...neighbourParts(node.fn),
  );
}

/** @param {Call} call */
function showCall(call) {
  /** @type {Pair[]} */
  const times = [
    ["start", formatTime(call.start)],
    ["wall", formatTime(call.wall)],
    ["cpu", formatTime(call.cpu)],
  ];
  showDetails(call, ...pairParts("This call", times), ...pairParts("Records", call.records ?? []));
}

function showOverview() {
  const { name, total } = state.view;
  const table = metricTable([...data.metrics.keys()], [
    { title: "Total", text: (m) => formatTotal(state.view, m), value: (m) => total[m] },
  ]);
  const hint = element("p", "faint", "Click a frame or a row for its callers and callees.");
  byId("details").replaceChildren(element("h2", "", name), hint, table);
}
