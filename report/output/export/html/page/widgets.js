// Elements, colours and the tooltip. Texts enter the page only as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name @param {string} className @param {(Node | string)[]} children
 */
function element(name, className = "", ...children) {
  const created = document.createElement(name);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

/** @param {string} text @param {() => void} action */
function button(text, action) {
  return Object.assign(element("button", "", text), { type: "button", onclick: action });
}

/** So that a long name wraps between its parts. @param {string} text @param {RegExp} places */
function breakable(text, places) {
  return text.split(places).flatMap((part) => [part, element("wbr")]);
}

/** @param {string} title @param {Node[]} content */
function titled(title, ...content) {
  return element("div", "", element("h3", "", title), ...content);
}

/** @param {Pair[]} pairs */
function pairTable(pairs) {
  const rows = pairs.map((pair) => element("tr", "", ...pair.map((x) => element("td", "", x))));
  return element("table", "pairs", element("tbody", "", ...rows));
}

/** Null hides it. @param {string | null} text @param {MouseEvent} [event] */
function showTooltip(text, event) {
  const tooltip = byId("tooltip");
  tooltip.hidden = text === null;
  if (!event) return;
  tooltip.textContent = text;
  const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 4);
  const below = event.clientY + 16;
  const fits = below + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(0, left)}px`;
  tooltip.style.top = `${Math.max(0, fits ? below : event.clientY - tooltip.offsetHeight - 8)}px`;
}

/** @param {string} text */
function showStatus(text) {
  byId("status").textContent = text;
}

/** Runs the key's action, if it has one. Keys with Alt or Ctrl are the browser's.
 * @param {KeyboardEvent} event @param {Record<string, () => void>} actions */
function onKey(event, actions) {
  const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
}

/** Scrolls no further than it must. @param {HTMLElement} scroller
 * @param {number} top @param {number} bottom */
function scrollToShow(scroller, top, bottom) {
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, bottom - scroller.clientHeight));
}

const ROW = 20;
const COLOUR = { neutral: "#d3d7dd", match: "#e879f9", ink: "#14171c" };

/** A scale with a pale middle, as a direct blend of opposite hues is muddy.
 * @param {number[]} low @param {number[]} high @param {number} position From 0 to 1. */
function blend(low, high, position) {
  const middle = [228, 224, 218];
  const end = position < 0.5 ? low : high;
  const strength = Math.sqrt(Math.abs(2 * position - 1));
  return `rgb(${middle.map((part, i) => Math.round(part + (end[i] - part) * strength))})`;
}

/** From orange for CPU time to blue for waiting. The label varies the shade between neighbours.
 * @param {number} label @param {number} waiting The share of its time. */
function frameColour(label, waiting) {
  if (search.matches[label]) return COLOUR.match;
  const shade = (label * 37) % 36;
  const position = Math.min(1, Math.max(0, waiting || 0));
  return blend([250, 160 + shade, 88 + shade / 2], [125 + shade, 180 + shade / 2, 245], position);
}
