// The controls, and which tab is shown.

/** @type {Record<string, (content: HTMLElement) => () => void>} */
const TABS = {
  graph: renderGraph,
  chart: renderChart,
  functions: renderFunctions,
  annotations: renderAnnotations,
  run: renderRun,
};

let applySearch = () => {};

function showNotes() {
  /** @type {[number, string][]} */
  const omissions = [
    [state.view.foldedNodes, "small or very deep paths are folded (totals include them)"],
    [state.view.hiddenFunctions, "small functions are not listed"],
    [state.view.hiddenEdges, "small callers and callees are not listed"],
    [data.hiddenThreads, "small threads are only in “All threads”"],
    [data.timeline.hiddenCalls, "short calls are not on the timeline"],
  ];
  const parts = omissions.flatMap(([count, what]) =>
    count ? [`${formatFigure(count, "count")} ${what}`] : []);
  const notes = [...data.notes];
  if (parts.length) notes.push(`To keep this page small, ${parts.join("; ")}.`);
  byId("notes").replaceChildren(...notes.map((note) => element("li", "", note)));
}

function render() {
  const content = byId("content");
  const isPicture = state.tab === "graph" || state.tab === "chart";
  for (const button of byId("tabs").querySelectorAll("button"))
    button.ariaCurrent = String(button.dataset.tab === state.tab);
  byId("reset").hidden = !isPicture;
  byId("legend").hidden = !isPicture || WAIT < 0;
  for (const id of ["metric", "thread"])
    byId(id).toggleAttribute("disabled", state.tab === "chart");
  showNotes();
  showTooltip(null);
  content.onscroll = null;
  content.replaceChildren();
  applySearch = TABS[state.tab](content);
  applySearch();
}

/** @param {string} id @param {{name: string}[]} items @param {(index: number) => void} choose */
function fillSelect(id, items, choose) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  select.append(...items.map(({ name }) => element("option", "", name)));
  select.onchange = () => {
    choose(select.selectedIndex);
    showOverview();
    render();
  };
}

/** A text that is no valid pattern, such as `operator(`, stands for itself. @param {string} text */
function searchPattern(text) {
  try {
    return text ? new RegExp(text, "i") : null;
  } catch {
    return new RegExp(text.replace(/[^\w\s]/g, "\\$&"), "i");
  }
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

function connectControls() {
  fillSelect("metric", data.metrics, (index) => (state.metric = index));
  fillSelect("thread", data.views, (index) => (state.view = data.views[index]));
  for (const button of byId("tabs").querySelectorAll("button")) {
    button.hidden = button.dataset.tab === "chart" && !data.timeline.tracks.length;
    button.onclick = () => {
      state.tab = button.dataset.tab ?? state.tab;
      render();
    };
  }
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  search.oninput = () => {
    state.search = searchPattern(search.value);
    applySearch();
  };
  byId("theme").onclick = () => {
    setTheme(document.documentElement.dataset.theme !== "dark");
    applySearch(); // Redraws the canvas, and keeps the zoom.
  };
  byId("reset").onclick = render;
  addEventListener("resize", render);
}

byId("title").textContent = document.title;
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
connectControls();
showOverview();
render();
