// The tabs and the controls, and bringing the page into line with the state.

const ROW_HINT = "↑ ↓ or a click selects a row. Enter or a double click shows it in the graph.";
const GRAPH_HINT = "A click or Enter zooms in, − out, Esc all the way. Arrows select. / searches.";
const CHART_HINT = "Ctrl+wheel or + − zooms. Dragging or Shift+← → pans. " +
  "A click or arrows select; a double click or Enter zooms there.";

/** @param {TextReport} report @returns {Tab} */
function reportTab(report) {
  return { id: report.view, title: report.title, metric: report.metric, hint: ROW_HINT,
    usesThread: Boolean(data.diff), isFixed: true,
    open: (content) => openReport(content, report) };
}

function listTabs() {
  const [summaries, reports] = [true, false].map((isSummary) =>
    data.reports.filter(({ view }) => (view === "summary") === isSummary).map(reportTab));
  const follows = { usesThread: true, usesMetric: true };
  /** @type {(Tab | false)[]} */
  const tabs = [
    ...summaries,
    { id: "graph", title: "Flame graph", ...follows, zoom: "zoom", hint: GRAPH_HINT,
      open: (content) => new Graph(content, false) },
    { id: "inverted", title: "Inverted", ...follows, zoom: "callers", hint: GRAPH_HINT,
      open: (content) => new Graph(content, true) },
    { id: "functions", title: "Functions", ...follows, usesMetric: !data.diff, hint: ROW_HINT,
      open: openFunctions },
    traces.length > 0 &&
      { id: "traces", title: "Traces", zoom: "part", hint: CHART_HINT, open: openTraces },
    tracks.length + gauges.length > 0 && { id: "chart", title: "Timeline", usesThread: true,
      zoom: "time", hint: CHART_HINT, open: openTimeline },
    hasSource() && { id: "source", title: "Source", ...follows, hint: ROW_HINT, open: openSource },
    BARRIER >= 0 && { id: "barriers", title: "OpenMP", usesThread: true, metric: "wall",
      hint: ROW_HINT, open: openBarriers },
    ...reports,
    hasAnnotations() && { id: "annotations", title: "Tags, records and counters", ...follows,
      hint: ROW_HINT, open: openAnnotations },
    !data.diff && { id: "run", title: "Run", hint: "", open: openRun },
  ];
  return tabs.filter((tab) => tab !== false);
}

const TABS = listTabs();
const controls = {
  metric: /** @type {HTMLSelectElement} */ (byId("metric")),
  thread: /** @type {HTMLSelectElement} */ (byId("thread")),
  search: /** @type {HTMLInputElement} */ (byId("search")),
  names: /** @type {HTMLInputElement} */ (byId("names")),
};
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const shown = { paneKey: "", detailsKey: "", pane: /** @type {Pane} */ ({ update() {} }) };

function omissions() {
  const { nodes, functions, edges, lines } = currentView().raw;
  const { calls, instants, readings, arrows, traces: allTraces } = data.timeline ?? {};
  /** @type {[number | undefined, string][]} */
  const counts = [
    [leftOutOf(nodes), "small or very deep path"], [leftOutOf(functions), "small function"],
    [leftOutOf(edges), "small caller"], [leftOutOf(lines), "sampled line"],
    [leftOutOf(data.source), "source line"], [data.leftOutViews, data.diff ? "group" : "thread"],
    [leftOutOf(calls), "short timeline call"], [leftOutOf(instants), "event"],
    [leftOutOf(readings), "gauge reading"], [leftOutOf(arrows), "arrow"],
    [leftOutOf(allTraces), "faster trace"], [leftOutOf(data.processes), "process's fact list"],
    [leftOutOf(data.notes), "warning"], [data.cutTexts, "very long text's middle"],
  ];
  const parts = counts.flatMap(([count, noun]) => (count ? [counted(count, noun)] : []));
  const note = `To stay small, this page leaves out ${parts.join(", ")}. Its totals include them.`;
  return parts.length ? [`${note} For more detail, use --focus or --fold-recursion.`] : [];
}

function showNotes() {
  const [first, ...rest] = [...itemsOf(data.notes), ...omissions()];
  const more = rest.length ? ` (${counted(rest.length, "more note")})` : "";
  byId("notes").hidden = !first;
  byId("notes").replaceChildren(element("summary", "", `${first}${more}`),
    ...rest.map((note) => element("p", "", note)));
}

function isDark() {
  return state.theme ? state.theme === "dark" : prefersDark.matches;
}

function showControls() {
  const tab = currentTab();
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  for (const each of byId("tabs").querySelectorAll("button"))
    each.ariaCurrent = String(each.dataset.tab === tab.id);
  controls.metric.selectedIndex = currentMetric();
  controls.metric.disabled = !tab.usesMetric;
  controls.thread.selectedIndex = currentThread();
  controls.thread.disabled = !tab.usesThread;
  if (controls.search.value !== state.search) controls.search.value = state.search;
  controls.names.checked = Boolean(state.names);
  byId("reset").hidden = !tab.zoom;
  byId("hint").textContent = tab.hint;
  const isByWait = WAIT >= 0 && (!tab.usesMetric || currentMetric() === WALL);
  byId("legend").hidden = !tab.zoom || !isByWait;
  byId("diff-legend").hidden = !tab.zoom || !data.diff;
}

/** So that the keyboard carries on where a step has led. */
function focusContent() {
  const target = byId("content").querySelector("[tabindex='0']");
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

function render() {
  updateSearch();
  showControls();
  showTooltip(null);
  const content = byId("content");
  const choices = [currentTab().id, currentThread(), currentMetric(), state.names].join();
  const paneKey = currentTab().isFixed ? currentTab().id : choices;
  const isNew = paneKey !== shown.paneKey;
  const hadFocus = content.contains(document.activeElement);
  if (isNew) {
    showNotes();
    content.onscroll = null;
    content.replaceChildren();
    content.scrollTo(0, 0);
    Object.assign(shown, { paneKey, pane: currentTab().open(content) });
  }
  shown.pane.update();
  if (isNew && hadFocus) focusContent();
  const detailsKey = `${choices} ${state.pick}`;
  if (detailsKey !== shown.detailsKey) showDetails();
  shown.detailsKey = detailsKey;
}

function connectControls() {
  const { metric, thread, search: box, names } = controls;
  metric.append(...data.metrics.map((_, m) => element("option", "", metricWords(m))));
  metric.onchange = () =>
    change({ metric: metric.selectedIndex ? data.metrics[metric.selectedIndex].name : "" });
  thread.append(...data.views.map(({ name }) => element("option", "", name)));
  thread.onchange = () => change({ thread: String(thread.selectedIndex || "") });
  byId("thread-choice").hidden = data.views.length < 2;
  if (data.diff) {
    byId("metric-title").textContent = "Widths";
    byId("thread-title").textContent = "Group";
  }
  box.oninput = () => change({ search: box.value }, "typing");
  box.onkeydown = (event) =>
    onKey(event, { Enter: () => shown.pane.nextMatch?.(), ArrowDown: focusContent });
  names.onchange = () => change({ names: names.checked ? "whole" : "" });
  byId("names-choice").hidden = !labels.some((label) => label.full);
  byId("theme").onclick = () => change({ theme: isDark() ? "light" : "dark" });
  byId("reset").onclick = () => change({ [currentTab().zoom ?? "zoom"]: "" });
  for (const { id, title } of TABS)
    byId("tabs").appendChild(button(title, () => change({ tab: id }))).dataset.tab = id;
}

function followAddress() {
  readAddress();
  render();
}

byId("title").textContent = document.title;
connectControls();
followAddress();
addEventListener("popstate", followAddress);
addEventListener("keydown", (event) => {
  if (event.target !== controls.search) onKey(event, { "/": () => {
    controls.search.focus();
    controls.search.select();
  } });
});
prefersDark.onchange = render;
new ResizeObserver(() => shown.pane.update()).observe(byId("frame"));
