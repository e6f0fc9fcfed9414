// Making and steering elements. Text enters the document only as text nodes and attributes.

/** @param {string} id @returns {HTMLElement} */
const byId = (id) => document.getElementById(id);
/** @param {number} number @returns {string} */
const grouped = (number) => Math.round(number).toLocaleString("en-US");
/** @param {number} count @param {string} noun @returns {string} */
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} part @param {number} whole @returns {string} */
const percent = (part, whole) => part && part < whole / 2000 ? "<0.1%" : `${(100 * part / (whole || 1)).toFixed(1)}%`;
/** @param {number} value @param {number} least @param {number} most @returns {number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
/** The first of the greatest. @template T @param {T[]} items @param {function(T): number} size @returns {T|undefined} */
const greatest = (items, size) => items.reduce((best, item) => size(item) > size(best) ? item : best, items[0]);

/** @param {string} tag @param {Object} properties @param {...(Node|string)} children @returns {HTMLElement} */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {Element} parent @param {Iterable<Node|string>} children */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** @param {string} label @param {function(): void} onclick @returns {HTMLElement} */
const link = (label, onclick) => element("button", { className: "link", onclick }, label);
/** @param {string} background @returns {HTMLElement} */
const swatch = (background) => element("i", { className: "swatch", style: `background: ${background}` });
/** @param {string} className @param {...(Node|string)} children @returns {HTMLElement} */
const cell = (className, ...children) => element("td", { className }, ...children);
/** A cell that is blank for 0. @param {number} cycles @returns {HTMLElement} */
const cyclesCell = (cycles) => cell("", cycles ? grouped(cycles) : "");
/** A row across a table. @param {string} className @param {number} colSpan @param {string} text @returns {HTMLElement} */
const wideRow = (className, colSpan, text) => element("tr", { className }, element("td", { className: "text", colSpan }, text));

/** Heads a table whose last column is text. @param {HTMLTableElement} table @param {string[]} labels */
function headTable(table, labels) {
  const heads = labels.map((label) => element("th", { className: label === labels.at(-1) ? "text" : "" }, label));
  fill(table.tHead, [element("tr", {}, ...heads)]);
}

/** Makes `node` the one item of its group that Tab stops at. @param {HTMLElement} group @param {?HTMLElement} node */
function stopAt(group, node) {
  if (!node) return;
  for (const other of group.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  node.tabIndex = 0;
}

/** Handles the keys named, unless they are part of a browser's shortcut.
 * @param {EventTarget} target @param {Object<string, function(HTMLElement): void>} actions given what has the focus */
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event.target);
  });
}

/** The keys that go along a list. @param {function(number): function(HTMLElement): void} move by so many items
 * @returns {Object<string, function(HTMLElement): void>} */
const listKeys = (move) => ({
  ArrowUp: move(-1), ArrowLeft: move(-1), ArrowDown: move(1), ArrowRight: move(1),
  PageUp: move(-10), PageDown: move(10), Home: move(-Infinity), End: move(Infinity),
});

/** Makes a group one stop of Tab, whose items the arrows go through and Enter clicks. @param {HTMLElement} group */
function steerList(group) {
  /** @param {number} step @returns {function(HTMLElement): void} */
  const move = (step) => (from) => {
    const items = [...group.querySelectorAll("[tabindex]")];
    const to = items[clamp(items.indexOf(from) + step, 0, items.length - 1)];
    to.focus({ preventScroll: true });
    to.scrollIntoView({ block: "nearest" });
  };
  onKeys(group, { ...listKeys(move), Enter: (node) => node.click(), " ": (node) => node.click() });
  group.addEventListener("focusin", (event) => stopAt(group, event.target));
}

/** Draws again whenever `node` changes its width. @param {HTMLElement} node @param {function(): void} draw */
function onWidth(node, draw) {
  let width = node.clientWidth;
  new ResizeObserver(() => {
    if (width !== (width = node.clientWidth)) requestAnimationFrame(draw);
  }).observe(node);
}
