// What a choice changes, the header, and the start of the page.

/** @param {HTMLElement} node @param {boolean} isChosen */
function markChosen(node, isChosen) {
  node.classList.toggle("chosen", isChosen);
  if (node instanceof HTMLTableRowElement) node.ariaSelected = isChosen;
}

/** Makes a click on `node` choose the function. @param {HTMLElement} node @param {Routine} routine @returns {HTMLElement} */
function standFor(node, routine) {
  node.dataset.function = routine.name;
  node.addEventListener("click", () => chooseFunction(routine));
  if (routine === chosen.routine) markChosen(node, true);
  return node;
}

/** Shows the chosen function everywhere but in the assembly. */
function showFunction() {
  for (const node of document.querySelectorAll(".chosen[data-function]")) markChosen(node, false);
  for (const node of document.querySelectorAll(`[data-function="${CSS.escape(chosen.routine.name)}"]`)) markChosen(node, true);
  revealFunction();
  drawSource();
}

/** @param {Routine} routine */
function chooseFunction(routine) {
  Object.assign(chosen, { routine, line: null });
  showFunction();
  revealSource();
  drawAssembly();
}

/** A line outside the chosen function chooses its own function too. @param {?Line} line none for the whole function */
function chooseLine(line) {
  const { first, last } = chosen.routine.extent;
  chosen.line = line;
  if (line && (line.number < first || line.number > last)) {
    const pane = byId("source").parentElement;
    const scroll = pane.scrollTop;
    chosen.routine = line.routine;
    showFunction();
    pane.scrollTop = scroll;
  }
  markLine()?.focus();
  drawAssembly();
}

/** Keeps the chosen function and line if they are in the view, and else goes to the view's hottest function. @param {View} view */
function showView(view) {
  chosen.view = view;
  views.forEach((it, index) => byId("views").children[index].ariaPressed = it === view);
  byId("view-note").textContent = view.note;
  weighStacks();
  drawTrail();
  drawFlame();
  drawFunctions();
  drawRom();
  if (!listed.length) {
    byId("reason").textContent = "The program has no instructions.";
  } else if (chosen.routine && totalOf(chosen.routine, view)) {
    showFunction();
    const row = markLine();
    if (row) row.scrollIntoView({ block: "nearest" });
    else revealSource();
    drawAssembly();
  } else {
    const written = listed.filter((it) => it.extent);
    chooseFunction(greatest(written.length ? written : listed, (it) => selfOf(it, view.work)));
  }
}

/** @param {number} hertz @returns {string} */
const clockRate = (hertz) => hertz >= 1e6 ? `${hertz / 1e6} MHz` : hertz >= 1e3 ? `${hertz / 1e3} kHz` : `${hertz} Hz`;

function drawHeader() {
  document.title = `Profile of ${data.program}`;
  byId("program").textContent = data.program;
  const figures = [[grouped(workView.cycles), "cycles of work"]];
  if (waitingCycles) figures.push([grouped(waitingCycles), "of waiting"]);
  if (data.frames) {
    figures.push(
      [grouped(data.frames.work.mean), "of work in the mean frame"],
      [grouped(data.frames.work.worst), "in the worst"],
      [data.frames.per_second.toLocaleString("en-US", { maximumFractionDigits: 1 }), `frames a second at ${clockRate(data.clock_hz)}`],
    );
  }
  figures.push([grouped(words.length), "ROM words"]);
  fill(byId("figures"), figures.map(([value, label]) => element("span", {}, element("b", {}, value), ` ${label}`)));
  fill(byId("views"), views.map((view) => element("button", { onclick: () => showView(view) }, view.label)));
  const sections = [...byId("overview").querySelectorAll("section:not([hidden])")];
  fill(byId("sections"), sections.map((section) => link(section.querySelector("h2").textContent, () => section.scrollIntoView())));
}

startFlame();
startTimeline();
startFunctions();
startSource();
startRom();
startDivider();
drawHeader();
showView(workView);
