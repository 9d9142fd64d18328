// Names as they are shown, and the search in them.

/** @param {number} label */
function nameOf(label) {
  return (state.names && labels[label].full) || labels[label].name;
}

/** Where each part of a C++ name starts, from its outermost scope in. @param {string} name */
function scopeStarts(name) {
  const starts = [0];
  let depth = 0;
  for (const { 0: token, index } of name.matchAll(/\boperator\b(?!\(\).*::)|::|[<([{>)\]}]/g)) {
    if (token === "operator" && !depth) break; // Its own brackets do not pair.
    if (token === "::" && !depth) starts.push(index + 2);
    if ("<([{".includes(token)) depth++;
    if (">)]}".includes(token)) depth = Math.max(0, depth - 1);
  }
  return starts;
}

/** @param {string} name */
function isFile(name) {
  return /^\.{0,2}\//.test(name);
}

/** The scopes, and the rest. A file's scopes are its folders. @param {string} name */
function splitName(name) {
  const start = isFile(name) ? name.lastIndexOf("/") + 1 : scopeStarts(name).at(-1);
  return [name.slice(0, start), name.slice(start)];
}

/** Where room is short it gives up its outer scopes first: its end tells most.
 * @param {string} name */
function nameElement(name) {
  const [scope, own] = splitName(name);
  const scopes = scope ? [element("span", "scope", element("bdi", "", scope))] : [];
  return element("span", "name", ...scopes, element("span", "own", own));
}

/** The same for a canvas. @param {string} name @param {number} letters */
function fitName(name, letters) {
  if (name.length <= letters) return name;
  const [, own] = splitName(name);
  return own.length < letters ? `…${name.slice(1 - letters)}` : `${own.slice(0, letters - 1)}…`;
}

/** `a < b < c` or `c > b > a`. Callers are faint, and keep one scope. @param {string} text */
function pathElement(text) {
  const parts = text.split(/( [<>] )/);
  if (parts.length === 1 && isFile(text)) return nameElement(text);
  const own = parts.includes(" < ") ? parts.indexOf(" < ") - 1 : parts.length - 1;
  return element("span", "path", ...parts.map((part, index) => {
    if (index === own) return element("span", "own", part);
    return element("span", "faint", part.slice(scopeStarts(part).at(-2) ?? 0));
  }));
}

/** @param {string} text */
function literalPattern(text) {
  return new RegExp(text.replace(/[^\w\s]/g, "\\$&"), "i");
}

/**
 * A text that some name holds, such as `operator[]`, stands for itself, and so does one that is no
 * valid regular expression.
 * @param {string} text
 */
function searchPattern(text) {
  const literal = literalPattern(text);
  if (labels.some((_, label) => literal.test(nameOf(label)))) return literal;
  try {
    return new RegExp(`${literal.source}|${new RegExp(text).source}`, "i");
  } catch {
    return literal;
  }
}

const search = {
  key: "",
  /** @type {RegExp | null} */
  pattern: null,
  /** For each label. @type {boolean[]} */
  matches: [],
};

function updateSearch() {
  const key = `${state.names} ${state.search}`;
  if (key === search.key) return;
  const text = state.search.trim();
  const pattern = text ? searchPattern(text) : null;
  const matches = pattern ? labels.map((_, label) => pattern.test(nameOf(label))) : [];
  Object.assign(search, { key, pattern, matches });
}

/** Whether a table keeps a row with these texts. @param {string[]} texts */
function passesSearch(...texts) {
  const { pattern } = search;
  return !pattern || texts.some((text) => pattern.test(text));
}
