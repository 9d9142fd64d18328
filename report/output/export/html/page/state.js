// What the user has chosen. All of it is in the page's address, and the page follows from it.

/** An empty text is the default. Paths are labels joined by dots. @type {State} */
const state = {
  tab: "", metric: "", thread: "", search: "", names: "", theme: "", sort: "",
  pick: "", // The selection: see details.js.
  zoom: "", // Of the flame graph,
  callers: "", // of the inverted graph,
  time: "", // of the timeline,
  part: "", // and of the chart of
  trace: "", // this trace.
  line: "", // The file and line that the source shows.
};
const STATE_KEYS = /** @type {(keyof State)[]} */ (Object.keys(state));

/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 120;
let gestureInProgress = "";
let addressTimer = 0;

function address() {
  const pairs = STATE_KEYS.filter((key) => state[key]).map((key) => [key, state[key]]);
  return `#${new URLSearchParams(pairs)}`;
}

function flushAddress() {
  if (addressTimer) history.replaceState(null, "", address());
  clearTimeout(addressTimer);
  addressTimer = 0;
}

/**
 * Back undoes one change. A run of changes with the same `gesture`, such as typing, counts as one.
 * @param {Partial<State>} changes
 */
function change(changes, gesture = "") {
  if (holds(changes)) return;
  const continues = gesture !== "" && gesture === gestureInProgress;
  if (!continues) flushAddress();
  Object.assign(state, changes);
  gestureInProgress = gesture;
  if (continues) addressTimer ||= setTimeout(flushAddress, ADDRESS_DELAY_MS);
  else history.pushState(null, "", address());
  render();
}

/** @param {Partial<State>} part */
function holds(part) {
  return STATE_KEYS.every((key) => part[key] === undefined || part[key] === state[key]);
}

function readAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  gestureInProgress = "";
  const pairs = new URLSearchParams(location.hash.slice(1));
  for (const key of STATE_KEYS) state[key] = pairs.get(key) ?? "";
}

/** An address may be from another page, so these fall back to the first choice. */
function currentTab() {
  return TABS.find((tab) => tab.id === state.tab) ?? TABS[0];
}

function currentMetric() {
  return Math.max(0, data.metrics.findIndex((metric) => metric.name === state.metric));
}

function currentThread() {
  const index = Number(state.thread);
  return currentTab().usesThread && data.views[index] ? index : 0;
}

function currentView() {
  return viewAt(currentThread());
}

/** @param {string} text */
function numbersIn(text) {
  return text ? text.split(".").map(Number) : [];
}

/** Of the chosen metric in the chosen thread, from 0 to 1. @param {Figure} value */
function shareOf(value) {
  return Number(value) / sizeOf(currentView().whole, currentMetric()) || 0;
}

/** @param {Figure} value */
function formatShare(value) {
  return value === null ? "" : `${(100 * shareOf(value)).toFixed(1)}%`;
}

/** With its share. @param {Amount} amount */
function formatChosen(amount) {
  const { unit } = data.metrics[currentMetric()];
  return `${formatAmount(amount, unit)} (${formatShare(amount.value)})`;
}
