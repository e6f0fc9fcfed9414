// The chosen function in its file, shaded by work.

/** A browser lays out many more rows slowly, so further lines before and after the function are left out. */
const MOST_LINES_AROUND = 1000;
/** In characters. Indents are halved, to leave room for the code. */
const DEEPEST_INDENT = 16;

/** @param {string} text @returns {number} */
const indentOf = (text) => text.match(/^\s*/)[0].replaceAll("\t", "    ").length;

/** The last line of a function, with the braces that close it. @param {Extent} extent @param {string[]} texts @returns {number} */
function closingLine({ first, last }, texts) {
  const indent = indentOf(texts[first - 1]);
  while (texts[last]?.trim() === "}" && indentOf(texts[last - 1]) > indent && indentOf(texts[last]) >= indent) last++;
  return last;
}

/** @param {SourceFile} file @returns {?Line} the line of the chosen function that has most work under it */
function dearestLine(file) {
  const { first, last } = chosen.routine.extent;
  const own = [...file.lines.values()].filter(({ number }) => number >= first && number <= last);
  const dearest = greatest(own, (line) => totalOf(line, chosen.view.work));
  return dearest && totalOf(dearest, chosen.view.work) ? dearest : null;
}

/** @param {number} number @param {string} text @param {?Line} line @returns {HTMLElement} */
function sourceRow(number, text, line) {
  const { view } = chosen;
  const code = cell("text", text.trim());
  code.style.setProperty("--indent", Math.min(indentOf(text) / 2, DEEPEST_INDENT));
  const costs = line ? view.costs[line.owner] : [0, 0];
  const row = element("tr", {}, ...costs.map(cyclesCell), cell("place", `${number}`), code);
  row.dataset.line = number;
  if (!line) return row;
  const waited = view === worstView ? 0 : totalOf(line, data.waiting);
  if (waited) code.append(element("span", { className: "aside" }, `${view === workView ? "and" : "with"} ${grouped(waited)} waiting`));
  return Object.assign(row, { tabIndex: -1, onclick: () => chooseLine(line === chosen.line ? null : line) });
}

function drawSource() {
  const { routine, view } = chosen;
  const table = byId("source");
  const body = table.tBodies[0];
  const figures = `self ${grouped(selfOf(routine, view))}, total ${grouped(totalOf(routine, view))} ${view.unit}`;
  byId("source-name").textContent = routine.extent ? `${routine.name} in ${baseName(routine.extent.file)}` : routine.name;
  byId("source-figures").textContent = figures;
  byId("reason").textContent = reasonFor(routine);
  table.hidden = !routine.extent;
  if (!routine.extent) return fill(body, []);

  const { file, first } = routine.extent;
  const texts = file.text.split(/\r\n?|\n/);
  const [last, dearest] = [closingLine(routine.extent, texts), dearestLine(file)];
  const [from, to] = [Math.max(1, first - MOST_LINES_AROUND), Math.min(texts.length, last + MOST_LINES_AROUND)];
  const rows = texts.slice(from - 1, to).map((text, index) => {
    const number = from + index;
    const line = file.lines.get(number);
    const row = sourceRow(number, text, line);
    row.classList.toggle("own", number >= first && number <= last);
    row.classList.toggle("declaration", number === first && data.definitions.length > 0);
    if (line && dearest && number >= first && number <= last) {
      row.style.background = heat(totalOf(line, view.work) / totalOf(dearest, view.work));
    }
    return row;
  });
  /** @param {number} count @returns {HTMLElement[]} */
  const leftOut = (count) => count ? [wideRow("remark", 4, `${counted(count, "more line")}`)] : [];
  fill(body, [...leftOut(from - 1), ...rows, ...leftOut(texts.length - to)]);
  stopAt(body, body.querySelector(".own[tabindex]") ?? body.querySelector("[tabindex]"));
  if (dearest) byId("source-figures").append("; most on ", link(`line ${dearest.number}`, () => chooseLine(dearest)));
}

/** Scrolls to the function's first line, with the line above it if there is room. */
function revealSource() {
  const table = byId("source");
  const [pane, row] = [table.parentElement, table.querySelector(".own")];
  if (row) pane.scrollTop = row.offsetTop - table.tHead.offsetHeight - (pane.clientHeight > 300 ? 18 : 0);
}

/** Marks the chosen line. @returns {?HTMLElement} its row */
function markLine() {
  const body = byId("source").tBodies[0];
  for (const row of body.querySelectorAll(".chosen")) markChosen(row, false);
  const row = chosen.line && body.querySelector(`[data-line="${chosen.line.number}"]`);
  if (row) markChosen(row, true);
  stopAt(body, row);
  return row;
}

function startSource() {
  headTable(byId("source"), ["self", "total", "line", "source"]);
  steerList(byId("source").tBodies[0]);
}
