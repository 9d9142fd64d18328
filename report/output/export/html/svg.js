// Zoom and search inside an exported SVG. The picture is complete without this script.
(() => {
  "use strict";
  const area = /** @type {SVGElement} */ (document.querySelector("#frames"));
  const button = /** @type {SVGElement} */ (document.querySelector("#search"));
  const left = Number(area.dataset.left);
  const fullWidth = Number(area.dataset.width);
  const letterWidth = Number(area.dataset.letter);
  const inset = 3;

  const frames = Array.from(area.querySelectorAll("g"), (group) => {
    const [title, box, text] = group.children;
    const x = Number(box.getAttribute("x"));
    const width = Number(box.getAttribute("width"));
    return { group, title, box, text, x, width, name: group.dataset.name ?? "" };
  });

  /** @param {string} name @param {number} width */
  function fit(name, width) {
    const letters = Math.floor((width - 2 * inset) / letterWidth);
    if (letters < 4) return "";
    return name.length <= letters ? name : name.slice(0, letters - 3) + "...";
  }

  /** Stretches a part to the whole width. @param {{x: number, width: number}} part */
  function zoom(part) {
    const scale = fullWidth / part.width;
    for (const frame of frames) {
      const start = Math.max(0, (frame.x - part.x) * scale);
      const end = Math.min(fullWidth, (frame.x + frame.width - part.x) * scale);
      const width = Math.max(0, end - start);
      frame.box.setAttribute("x", String(left + start));
      frame.box.setAttribute("width", String(width));
      frame.text.setAttribute("x", String(left + start + inset));
      frame.text.textContent = fit(frame.name, width);
    }
  }

  function search() {
    const wanted = (prompt("Highlight frames whose name contains:") ?? "").toLowerCase();
    let matches = 0;
    for (const frame of frames) {
      const isMatch = wanted !== "" && frame.name.toLowerCase().includes(wanted);
      frame.group.classList.toggle("match", isMatch);
      matches += Number(isMatch);
    }
    button.textContent = wanted ? `Search (${matches} found)` : "Search";
  }

  for (const frame of frames) frame.group.addEventListener("click", () => zoom(frame));
  button.textContent = "Search";
  button.addEventListener("click", search);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom({ x: left, width: fullWidth });
    if (event.key === "/") search();
  });
})();
