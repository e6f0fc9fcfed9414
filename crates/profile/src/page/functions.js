// The table of functions, and its order.

/** @type {Object<string, function(Routine): (number|string)>} */
const FUNCTION_COLUMNS = {
  function: (it) => it.name,
  self: (it) => selfOf(it, chosen.view),
  total: (it) => totalOf(it, chosen.view),
  calls: (it) => chosen.view.calls[it.owner],
  words: (it) => it.size,
};
const functionOrder = { column: "self", isRising: false };

/** @param {Routine} routine @returns {HTMLElement} */
function functionRow(routine) {
  const [name, self, total, calls, size] = Object.values(FUNCTION_COLUMNS).map((value) => value(routine));
  const breakable = name.split(/(?<=\.)/).flatMap((part) => [part, element("wbr", {})]);
  const row = element(
    "tr",
    { tabIndex: -1, className: total ? "" : "cold", title: `${name}\nself ${grouped(self)} and total ${grouped(total)} ${chosen.view.unit}` },
    cell("text", swatch(colourOf(routine).fill), ...breakable),
    ...[self, total].map((cycles) => cell("", cycles ? percent(cycles, chosen.view.cycles) : "")),
    ...[calls, size].map((count) => cell("", grouped(count))),
  );
  return standFor(row, routine);
}

function drawFunctions() {
  const table = byId("functions");
  const { column, isRising } = functionOrder;
  const value = FUNCTION_COLUMNS[column];
  /** @param {Routine} a @param {Routine} b @returns {number} */
  const rising = (a, b) => column === "function" ? a.name.localeCompare(b.name) : value(a) - value(b);
  const sorted = listed.toSorted((a, b) => (isRising ? rising(a, b) : rising(b, a)) || a.name.localeCompare(b.name));
  for (const head of table.tHead.rows[0].cells) head.ariaSort = head.textContent !== column ? null : isRising ? "ascending" : "descending";
  byId("functions-note").textContent = `of ${grouped(chosen.view.cycles)} ${chosen.view.unit}`;
  fill(table.tBodies[0], sorted.map(functionRow));
  stopAt(table.tBodies[0], table.tBodies[0].rows[0]);
  table.parentElement.scrollTop = 0;
}

/** Scrolls the table, and nothing round it, to the chosen function. */
function revealFunction() {
  const table = byId("functions");
  const [pane, row] = [table.parentElement, table.querySelector("tr.chosen")];
  if (!row) return;
  stopAt(table.tBodies[0], row);
  pane.scrollTop = clamp(pane.scrollTop, row.offsetTop + row.offsetHeight - pane.clientHeight, row.offsetTop - table.tHead.offsetHeight);
}

function startFunctions() {
  const heads = Object.keys(FUNCTION_COLUMNS).map((column) => {
    const sort = () => {
      functionOrder.isRising = functionOrder.column === column ? !functionOrder.isRising : column === "function";
      functionOrder.column = column;
      drawFunctions();
    };
    return element("th", { className: column === "function" ? "text" : "" }, element("button", { onclick: sort }, column));
  });
  fill(byId("functions").tHead, [element("tr", {}, ...heads)]);
  steerList(byId("functions").tBodies[0]);
}
