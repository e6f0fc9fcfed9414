// Draws the page from its data. Text enters the document only as text nodes and attributes.
"use strict";

/** @typedef {{name: string, self_cycles: number, total_cycles: number, waiting_cycles: number, calls: number, rom_words: number}} FunctionCost */
/** @typedef {{address: number, text: string[], count: number, name: string, lines: number[]}} Word */
/** @typedef {{name: string, waiting: boolean, cycles: number, parent: ?Stack, children: Stack[]}} Stack */

/** @param {string} id @returns {HTMLElement} */
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const report = data.report;
/** @type {Word[]} */
const words = data.words.map(([text, count, index, lines], address) => (
  { address, text, count, name: data.functions[index], lines }
));
const lineCosts = new Map(report.lines.map((line) => [`${line.line}:${line.file}`, line]));
/** @param {FunctionCost} cost @returns {number} */
const workOf = (cost) => cost.total_cycles - cost.waiting_cycles;
/** The functions that ran only inside Sys.wait. */
const waits = new Set(report.functions.filter((it) => it.waiting_cycles && !workOf(it)).map((it) => it.name));
const hottestWord = words.reduce((most, word) => waits.has(word.name) ? most : Math.max(most, word.count), 1);
const ROM_WORDS = 32768;
let chosenName = "";

/** @param {number} number @returns {string} */
const grouped = (number) => Math.round(number).toLocaleString("en-US");
/** @param {number} part @param {number} whole @returns {string} */
const percent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(1)}%`;
/** @param {number} share from 0 to 1 @returns {string} */
const heat = (share) => `rgb(240 105 40 / ${0.6 * Math.sqrt(Math.min(share, 1))})`;
/** @param {string} name @returns {string} */
const classOf = (name) => name.startsWith("(") ? "(compiler)" : name.split(".")[0];
/** @param {string} path @returns {string} */
const baseName = (path) => path.split(/[\\/]/).pop();

const classes = [...new Set(report.functions.map((it) => classOf(it.name)))];
/** Hues a golden angle apart, so that the hottest classes differ most. @param {string} name @returns {string} */
const colour = (name) => `oklch(83% 0.105 ${55 + 137.5 * classes.indexOf(classOf(name))})`;

/** @param {string} tag @param {Object} properties @param {...(Node|string)} children @returns {HTMLElement} */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {HTMLElement} parent @param {Iterable<Node>} children */
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** @param {string} tag @param {string[]} cells @returns {HTMLElement} */
const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));

/** @param {string} label @param {string} background @returns {HTMLElement} */
const key = (label, background) =>
  element("span", { className: "key" }, element("i", { style: `background: ${background}` }), label);

/** Makes a click on `node` choose the function. @param {HTMLElement} node @param {string} name @returns {HTMLElement} */
function standFor(node, name) {
  node.dataset.function = name;
  node.classList.toggle("chosen", name === chosenName);
  node.addEventListener("click", () => choose(name));
  return node;
}

function drawFigures() {
  document.title = `Profile of ${report.program}`;
  byId("program").textContent = report.program;
  const figures = [[grouped(report.cycles - report.waiting_cycles), "cycles of work"]];
  if (report.waiting_cycles) figures.push([grouped(report.waiting_cycles), "cycles of waiting"]);
  figures.push([grouped(report.rom_words), "ROM words"]);
  if (report.frames) {
    figures.push(
      [grouped(report.frames.work.mean), "work in the mean frame"],
      [grouped(report.frames.work.worst), "work in the worst frame"],
      [report.frames.per_second.toFixed(1), `frames a second at ${report.clock_hz / 1e6} MHz`],
    );
  }
  fill(byId("figures"), figures.map(([value, label]) => element("div", {}, element("b", {}, value), label)));
}

/** @param {function(boolean, number, number): number} ownCycles @returns {Stack} */
function stackTree(ownCycles) {
  const stacks = data.stacks.map(([, name, waiting, run, worst]) => (
    { name, waiting, cycles: ownCycles(waiting, run, worst), parent: null, children: [] }
  ));
  for (let index = stacks.length - 1; index > 0; index--) {
    const stack = stacks[index];
    stack.parent = stacks[data.stacks[index][0]];
    stack.parent.cycles += stack.cycles;
    stack.parent.children.push(stack);
  }
  return Object.assign(stacks[0], { name: "all" });
}

/** @param {Stack} root @param {Stack} zoomed the stack that fills the width */
function drawFlame(root, zoomed) {
  const boxes = [];
  const above = [];
  let rows = 0;
  /** @param {Stack} stack @param {number} depth @param {number} left @param {number} width */
  const box = (stack, depth, left, width) => {
    const label = `${stack.name}  ${percent(stack.cycles, root.cycles)}`;
    const plain = stack.waiting || stack === root;
    const node = element("div", {
      title: `${stack.name}\n${grouped(stack.cycles)} cycles, ${percent(stack.cycles, root.cycles)}`,
      style: `top: ${22 * depth}px; left: ${100 * left}%; width: ${100 * width}%;
        background: ${plain ? "#cfd6df" : colour(stack.name)}`,
      ondblclick: () => drawFlame(root, stack),
    }, width > 0.02 ? label : "");
    boxes.push(stack === root ? node : standFor(node, stack.name));
    rows = Math.max(rows, depth + 1);
  };
  for (let stack = zoomed.parent; stack; stack = stack.parent) above.unshift(stack);
  above.forEach((stack, depth) => box(stack, depth, 0, 1));
  const pending = [[zoomed, above.length, 0]];
  for (const [stack, depth, start] of pending) {
    box(stack, depth, start / (zoomed.cycles || 1), zoomed.cycles ? stack.cycles / zoomed.cycles : 1);
    let left = start;
    for (const child of stack.children.sort((a, b) => b.cycles - a.cycles)) {
      if (child.cycles * 2000 > zoomed.cycles) pending.push([child, depth + 1, left]);
      left += child.cycles;
    }
  }
  byId("flame").style.height = `${22 * rows}px`;
  fill(byId("flame"), boxes);
}

function drawViews() {
  const views = [["Work", (waiting, run) => waiting ? 0 : run]];
  if (report.waiting_cycles) views.push(["With waiting", (_, run) => run]);
  if (report.frames) views.push(["Worst frame", (waiting, _, worst) => waiting ? 0 : worst]);
  const buttons = views.map(([label, ownCycles]) => element("button", {
    onclick: (event) => {
      buttons.forEach((button) => button.classList.toggle("chosen", button === event.target));
      const root = stackTree(ownCycles);
      drawFlame(root, root);
    },
  }, label));
  fill(byId("views"), buttons);
  buttons[0].click();
}

/** @param {string} tag @param {Object<string, (string|number)>} attributes @returns {SVGElement} */
function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function drawTimeline() {
  const frames = report.frames;
  byId("frames").hidden = !frames;
  if (!frames) return;
  const each = data.frames_a_bar;
  // Long waits are cut off, or they would flatten the work.
  const top = Math.max(1, Math.min(frames.elapsed.worst, 1.5 * frames.work.worst));
  const width = data.bars.length > 300 ? 1 : 0.85;
  const chart = shape("svg", { viewBox: `0 0 ${data.bars.length} 100`, preserveAspectRatio: "none" });
  if (width === 1) chart.setAttribute("shape-rendering", "crispEdges");
  data.bars.forEach(([work, waiting], x) => {
    const isWorst = x === Math.floor((frames.worst.number - 1) / each);
    const bar = shape("g", {});
    const title = shape("title", {});
    const which = each > 1 ? `The hardest of ${grouped(each)} frames from` : "Frame";
    title.textContent = `${which} ${grouped(x * each + 1)}\n${grouped(work)} cycles of work, ${grouped(waiting)} of waiting`;
    for (const [cycles, paint] of [[work + waiting, "waiting"], [work, isWorst ? "worst" : "work"]]) {
      const height = 100 * Math.min(cycles / top, 1);
      bar.append(shape("rect", { x, y: 100 - height, width, height, style: `fill: var(--${paint})` }));
    }
    bar.append(title);
    chart.append(bar);
  });
  const ticks = [0, 0.5, 1].map((share) => element("span", { style: `top: ${100 - 100 * share}%` }, grouped(top * share)));
  fill(byId("timeline"), [chart, ...ticks]);
  const { least, mean, p99, worst } = frames.work;
  byId("frames-note").textContent = `${grouped(frames.count)}, each ending at ${frames.ended_by ?? "a keyboard read"}. `
    + `Cycles of work: least ${grouped(least)}, mean ${grouped(mean)}, 99th percentile ${grouped(p99)}, worst ${grouped(worst)}.`;
  fill(byId("frames-key"), ["work", "waiting", "worst"].map((name) => key(name, `var(--${name})`)));
}

/** @param {keyof FunctionCost} order */
function drawFunctions(order) {
  const columns = { self_cycles: "self", total_cycles: "total", calls: "calls", rom_words: "words", name: "function" };
  const heads = Object.entries(columns).map(([field, label]) =>
    element("th", { className: field === order ? "chosen" : "", onclick: () => drawFunctions(field) }, label));
  /** @param {FunctionCost} cost @returns {number} */
  const rank = (cost) => order === "total_cycles" ? workOf(cost) : cost[order];
  const sorted = [...report.functions].sort((a, b) => order === "name" ? a.name.localeCompare(b.name) : rank(b) - rank(a));
  const rows = sorted.map((it) => {
    const shares = [it.self_cycles, workOf(it)].map((cycles) =>
      waits.has(it.name) ? "waits" : percent(cycles, report.cycles - report.waiting_cycles));
    const node = row("td", [...shares, grouped(it.calls), grouped(it.rom_words), it.name]);
    node.title = `${it.name}\nself ${grouped(it.self_cycles)} cycles\ntotal ${grouped(it.total_cycles)} cycles`;
    node.classList.toggle("cold", it.total_cycles === 0);
    return standFor(node, it.name);
  });
  fill(byId("functions"), [element("tr", {}, ...heads), ...rows]);
}

/** @param {string} title @param {Word[]} shown */
function drawAssembly(title, shown) {
  const hottest = shown.reduce((most, word) => Math.max(most, word.count), 1);
  const rows = [row("th", ["cycles", "at", "instruction"])];
  let last = null;
  /** @param {string} text @returns {HTMLElement} */
  const remark = (text) => element("tr", { className: "remark" }, element("td", { colSpan: 3 }, text));
  for (const word of shown) {
    if (word.lines.length && (last?.lines[0] !== word.lines[0] || last.address + 1 !== word.address)) {
      const [file, number] = data.lines[word.lines[0]];
      rows.push(remark(`${baseName(data.files[file].name)}:${number}`));
    }
    for (const label of word.text.slice(0, -1)) rows.push(row("td", ["", "", label]));
    const node = row("td", [word.count ? grouped(word.count) : "", `${word.address}`, `  ${word.text.at(-1)}`]);
    node.style.background = heat(word.count / hottest / 2);
    rows.push(node);
    last = word;
  }
  byId("assembly-name").textContent = title;
  fill(byId("assembly"), rows);
  byId("assembly").parentElement.scrollTop = 0;
}

/** Shows a file, shaded by total cycles against the function's dearest line. @param {number} file @param {string} name */
function drawSource(file, name) {
  const { name: path, text } = data.files[file];
  const own = report.lines.filter((line) => line.function === name && line.file === path);
  const dearest = own.reduce((most, line) => line.total_cycles > most.total_cycles ? line : most, own[0]);
  const rows = text.split(/\r?\n/).map((source, index) => {
    const cost = lineCosts.get(`${index + 1}:${path}`);
    const cycles = [cost?.self_cycles, cost?.total_cycles].map((it) => it ? grouped(it) : "");
    const node = row("td", [...cycles, `${index + 1}`, source]);
    if (!cost) return node;
    node.className = "code";
    node.style.background = heat(cost.total_cycles / (dearest?.total_cycles || report.cycles || 1));
    node.onclick = () => {
      rows.forEach((other) => other.classList.toggle("chosen", other === node));
      const line = data.lines.findIndex(([at, number]) => at === file && number === cost.line);
      drawAssembly(`Assembly of line ${cost.line}`, words.filter((word) => word.lines.includes(line)));
    };
    return node;
  });
  byId("source-name").textContent = `${name} in ${baseName(path)}`;
  fill(byId("source"), [row("th", ["self", "total", "line", "source"]), ...rows]);
  if (!dearest) return;
  const first = own.reduce((least, line) => Math.min(least, line.line), dearest.line);
  const top = Math.max(first - 3, dearest.line - 16, 1);
  byId("source").parentElement.scrollTop = rows[top - 1].offsetTop - rows[0].offsetTop;
}

/** @param {string} name */
function choose(name) {
  chosenName = name;
  for (const node of document.querySelectorAll("[data-function]")) {
    node.classList.toggle("chosen", node.dataset.function === name);
  }
  const path = report.lines.find((line) => line.function === name)?.file;
  const file = data.files.findIndex((it) => it.name === path);
  if (file >= 0) {
    drawSource(file, name);
  } else {
    byId("source-name").textContent = name;
    fill(byId("source"), [row("td", ["No source line has code of its own here."])]);
  }
  const isOwn = data.lines.map(([at, number]) => lineCosts.get(`${number}:${data.files[at].name}`).function === name);
  drawAssembly("Assembly", words.filter((word) => word.name === name || word.lines.some((line) => isOwn[line])));
}

function drawRom() {
  const blocks = [];
  for (const word of words) {
    if (blocks.at(-1)?.name !== word.name) blocks.push({ name: word.name, start: word.address, size: 0, cycles: 0 });
    blocks.at(-1).size += 1;
    blocks.at(-1).cycles += word.count;
  }
  fill(byId("rom"), blocks.flatMap(({ name, start, size, cycles }) => {
    const title = `${name}\n${grouped(size)} words from ${start}, ${grouped(cycles)} cycles`;
    const place = `left: ${100 * start / words.length}%; width: ${100 * size / words.length}%`;
    return [
      standFor(element("div", { title, style: `${place}; background: ${colour(name)}` }), name),
      element("div", { title, className: "heat", style: `${place}; background: rgb(200 40 30 / ${(cycles / size / hottestWord) ** 0.4})` }),
    ];
  }));
  const sizes = new Map();
  for (const { name, size } of blocks) {
    const [sum] = sizes.get(classOf(name)) ?? [0];
    sizes.set(classOf(name), [sum + size, name]);
  }
  const largest = [...sizes].sort((a, b) => b[1][0] - a[1][0]).slice(0, 30);
  fill(byId("rom-key"), largest.map(([group, [size, name]]) => key(`${group} ${grouped(size)}`, colour(name))));
  byId("rom-note").textContent = `${grouped(words.length)} of ${grouped(ROM_WORDS)} words are used `
    + `(${percent(words.length, ROM_WORDS)}), shown here in order. The strip below is darker where they ran more often.`;
}

drawFigures();
drawViews();
drawTimeline();
drawFunctions("self_cycles");
drawRom();
const hottest = report.functions.find((it) => !waits.has(it.name) && !it.name.startsWith("(")) ?? report.functions[0];
if (hottest) choose(hottest.name);
