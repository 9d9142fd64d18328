// The tabs that are tables. Each returns what to do when the search changes.

/** @param {number} metric @returns {Column<Costs>} */
function totalColumn(metric, title = data.metrics[metric].name) {
  return { title, text: (row) => formatTotal(row, metric), value: (row) => row.total[metric] };
}

/** @param {number} metric @param {string} title @returns {Column<Costs>} */
function selfColumn(metric, title) {
  return { title, text: (row) => formatSelf(row, metric), value: (row) => row.self[metric] };
}

/** @param {HTMLElement} content */
function renderFunctions(content) {
  const { metric, view } = state;
  const { name } = data.metrics[metric];
  const others = ["cpu", "wait"].map(metricIndex).filter((m) => m >= 0 && m !== metric);
  /** @type {Column<Costs>[]} */
  const columns = [
    { title: "Function", text: nameOf },
    selfColumn(metric, `Self ${name}`),
    { ...selfColumn(metric, "Self %"), text: (row) => formatShare(row.self[metric]) },
    totalColumn(metric, `Total ${name}`),
    { ...totalColumn(metric, "Total %"), text: (row) => formatShare(row.total[metric]) },
    ...others.map((m) => totalColumn(m, `Total ${data.metrics[m].name}`)),
    ...(CALLS >= 0 && CALLS !== metric ? [selfColumn(CALLS, "Calls")] : []),
    { title: "Location", text: (row) => data.labels[row.label].location },
  ];
  return () => {
    const rows = view.functions.filter((row) => !state.search || matchesSearch(row));
    showStatus(`Functions: ${formatFigure(rows.length, "count")}. Recursion counts once.`);
    content.replaceChildren(
      sortableTable(rows, columns, 1, (row) => showFunction(view.functions.indexOf(row))));
  };
}

/** @param {PathNode} node */
function counterText(node) {
  return data.metrics
    .flatMap(({ name, counter }, m) =>
      counter && node.self[m] ? [`${name} = ${formatSelf(node, m)}`] : [])
    .join(", ");
}

/** @param {PathNode} node */
function recordText(node) {
  return (node.records ?? []).map((pair) => pair.join(" = ")).join(", ");
}

/** @param {HTMLElement} content */
function renderAnnotations(content) {
  const { nodes } = state.view;
  /** @type {Column<PathNode>[]} */
  const texts = [
    { title: "Name", text: nameOf },
    { title: "Caller", text: ({ parent }) => (parent === undefined ? "" : nameOf(nodes[parent])) },
    { title: "Tag", text: (node) => node.tag ?? "" },
    { title: "Counters", text: counterText },
    { title: "Records", text: recordText },
  ];
  const annotated = nodes.filter((node) => "tag" in node || node.records || counterText(node));
  return () => {
    const { search } = state;
    const rows = annotated.filter((node) =>
      !search || texts.some((c) => search.test(c.text(node))));
    showStatus(`Paths with a tag, record or counter: ${formatFigure(rows.length, "count")}`);
    const columns = [...texts, totalColumn(state.metric)];
    content.replaceChildren(sortableTable(rows, columns, texts.length, showPath));
  };
}

/** @param {HTMLElement} content */
function renderRun(content) {
  content.append(...data.processes.map((facts) => detailsPart("Process", pairTable(facts))));
  showStatus(data.hiddenProcesses ? `${data.hiddenProcesses} more processes are not listed.` : "");
  return () => {};
}
