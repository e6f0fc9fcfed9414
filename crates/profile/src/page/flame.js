// The flame graph, and its zoom.

/** @typedef {{routine: ?Routine, name: string, isWaiting: boolean, cycles: number, parent: ?Stack, children: Stack[]}} Stack */

const FLAME_ROW = 19;
/** In pixels. Thinner boxes appear on zooming in. */
const THINNEST_BOX = 1;
/** A longer trail leaves out its middle. */
const LONGEST_TRAIL = 16;

/** @type {Stack[]} */
const stacks = data.stacks.map(([, routine, isWaiting], index) => ({
  routine: routines[routine] ?? null,
  name: routines[routine]?.name ?? (index ? "(other stacks)" : "all"),
  isWaiting, cycles: 0, parent: null, children: [],
}));
stacks.forEach((stack, index) => {
  if (index) (stack.parent = stacks[data.stacks[index][0]]).children.push(stack);
});

const flame = {
  /** The stack that fills the width. */
  zoomed: stacks[0],
  /** The stack that the keys act on. */
  current: stacks[0],
  /** What is drawn, row by row and from left to right. @type {Map<Stack, {node: HTMLElement, depth: number}>} */
  boxes: new Map(),
  ruler: document.createElement("canvas").getContext("2d"),
};

/** Gives each stack the cycles of the chosen view. */
function weighStacks() {
  stacks.forEach((stack, index) => stack.cycles = chosen.view.stacks[index]);
  for (const stack of stacks.toReversed()) {
    if (stack.parent) stack.parent.cycles += stack.cycles;
    stack.children.sort((a, b) => b.cycles - a.cycles);
  }
  while (flame.zoomed.parent && !flame.zoomed.cycles) flame.zoomed = flame.zoomed.parent;
}

/** The most that fits. The class goes before the method's name does. @param {Stack} stack @param {number} pixels @returns {string} */
function boxLabel(stack, pixels) {
  if (pixels < 20) return "";
  /** @param {string} text @returns {boolean} */
  const fits = (text) => flame.ruler.measureText(text).width <= pixels - 6;
  const method = stack.name.replace(/^.+?\.(?=.)/s, "");
  const whole = [`${stack.name}  ${percent(stack.cycles, stacks[0].cycles)}`, stack.name, method].find(fits);
  if (whole) return whole;
  let length = Math.min(method.length, Math.floor(pixels / 3));
  while (length > 2 && !fits(`${method.slice(0, length)}…`)) length--;
  return length > 2 ? `${method.slice(0, length)}…` : "";
}

/** @param {Stack} stack @param {number} depth @param {number} left @param {number} width both in pixels @returns {HTMLElement} */
function flameBox(stack, depth, left, width) {
  const reading = `${stack.name}: ${counted(stack.cycles, "cycle")}, ${percent(stack.cycles, stacks[0].cycles)}`;
  const { fill, ink } = stack.routine && !stack.isWaiting ? colourOf(stack.routine) : GREY;
  const read = () => byId("flame-reading").textContent = reading;
  const node = element("button", {
    tabIndex: -1, title: reading, ariaLabel: reading, onmouseenter: read,
    style: `top: ${FLAME_ROW * depth}px; left: ${left}px; width: ${width}px; background: ${fill}; color: ${ink}`,
    onfocus: () => {
      flame.current = stack;
      stopAt(byId("flame"), node);
      read();
    },
    ondblclick: () => zoomTo(stack, stack),
  }, boxLabel(stack, width));
  return stack.routine ? standFor(node, stack.routine) : node;
}

function drawFlame() {
  const graph = byId("flame");
  const [width, hadFocus] = [graph.clientWidth, graph.contains(document.activeElement)];
  const scale = width / (flame.zoomed.cycles || 1);
  flame.ruler.font = `${getComputedStyle(graph).fontSize} ${getComputedStyle(graph).fontFamily}`;
  flame.boxes.clear();
  const pending = [[flame.zoomed, 0, 0]];
  for (const [stack, depth, start] of pending) {
    flame.boxes.set(stack, { node: flameBox(stack, depth, start, depth ? stack.cycles * scale : width), depth });
    let left = start;
    for (const child of stack.children.filter((it) => it.cycles * scale >= THINNEST_BOX)) {
      pending.push([child, depth + 1, left]);
      left += child.cycles * scale;
    }
  }
  graph.style.height = `${FLAME_ROW * (pending.at(-1)[1] + 1)}px`;
  fill(graph, [...flame.boxes.values()].map((box) => box.node));
  byId("flame-reading").textContent = "";
  while (!flame.boxes.has(flame.current)) flame.current = flame.current.parent ?? flame.zoomed;
  stopAt(graph, flame.boxes.get(flame.current).node);
  if (hadFocus) flame.boxes.get(flame.current).node.focus({ preventScroll: true });
}

function drawTrail() {
  const callers = [];
  for (let stack = flame.zoomed.parent; stack; stack = stack.parent) callers.push(stack);
  const steps = callers.reverse().map((stack) => link(stack.name, () => zoomTo(stack, flame.zoomed)));
  if (steps.length > LONGEST_TRAIL) steps.splice(1, steps.length - LONGEST_TRAIL, element("span", {}, "…"));
  const back = element("button", { className: "back", onclick: zoomOut }, "Whole graph ", element("kbd", {}, "Esc"));
  byId("trail").hidden = !callers.length;
  fill(byId("trail"), [back, ...steps.flatMap((step) => [step, element("span", {}, "›")]), element("b", {}, flame.zoomed.name)]);
}

/** @param {Stack} stack to fill the width @param {Stack} current to have the focus */
function zoomTo(stack, current) {
  Object.assign(flame, { zoomed: stack, current });
  drawTrail();
  drawFlame();
  byId("flame").closest("section").scrollIntoView({ block: "start" });
  flame.boxes.get(flame.current).node.focus();
}

function zoomOut() {
  if (flame.zoomed.parent) zoomTo(stacks[0], flame.current);
}

function startFlame() {
  /** @param {?Stack} stack */
  const go = (stack) => flame.boxes.get(stack)?.node.focus();
  /** @param {number} step @returns {function(): void} */
  const along = (step) => () => {
    const row = [...flame.boxes].filter(([, box]) => box.depth === flame.boxes.get(flame.current).depth).map(([stack]) => stack);
    go(row[clamp(row.indexOf(flame.current) + step, 0, row.length - 1)]);
  };
  const zoomIn = () => zoomTo(flame.current, flame.current);
  onKeys(byId("flame"), {
    ArrowLeft: along(-1), ArrowRight: along(1), Home: along(-Infinity), End: along(Infinity),
    ArrowUp: () => go(flame.current.parent), ArrowDown: () => go(flame.current.children[0]),
    "+": zoomIn, "=": zoomIn, "-": () => zoomTo(flame.zoomed.parent ?? flame.zoomed, flame.current),
  });
  onKeys(document, { Escape: zoomOut });
  onWidth(byId("flame"), drawFlame);
  if (data.other_stacks_cycles) {
    byId("flame-note").textContent = `There were too many call stacks to keep, so ${counted(data.other_stacks_cycles, "cycle")} `
      + "of the run are under (other stacks), without their callers. The tables are exact.";
  }
}
