// The frames in order: work above and waiting below, each to its own scale.

/** @typedef {{sum: number, most: number}} Cycles */
/** Frames in a row, from number `first` on. @typedef {{first: number, frames: number, work: Cycles, waiting: Cycles}} Column */
/** @typedef {{kind: "work"|"waiting", top: number, height: number}} Chart */

/** In pixels. */
const THINNEST_COLUMN = 2;

const timeline = {
  /** @type {Column[]} */
  columns: [],
  /** A frame of the column that the reading is of. */
  frame: data.frames?.worst.number,
  /** Where frame 1 starts, and the width of a frame. */
  left: 0,
  scale: 1,
  /** @type {Chart[]} */
  charts: [{ kind: "work", top: 20, height: 72 }, { kind: "waiting", top: 108, height: 32 }].slice(0, data.frames?.waiting.worst ? 2 : 1),
};

/** @param {string} tag @param {Object<string, (string|number)>} attributes @param {string} [text] @returns {SVGElement} */
function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

/** Joins the profiler's bars until they fit. @param {number} most @returns {Column[]} */
function joinBars(most) {
  const each = Math.ceil(data.bars.length / Math.max(1, Math.floor(most)));
  return Array.from({ length: Math.ceil(data.bars.length / each) }, (_, index) => {
    const bars = data.bars.slice(index * each, (index + 1) * each);
    const [work, waiting] = ["work", "waiting"].map((kind) => (
      { sum: sum(bars.map((bar) => bar[kind].sum)), most: Math.max(...bars.map((bar) => bar[kind].most)) }
    ));
    return { first: 1 + index * each * data.bars[0].frames, frames: sum(bars.map((bar) => bar.frames)), work, waiting };
  });
}

/** @param {number} frame @returns {Column} */
const columnOf = (frame) => timeline.columns.findLast((column) => column.first <= frame);

/** @param {Column} column @param {number} thinnest @returns {{x: number, width: number}} */
function columnPlace(column, thinnest) {
  const full = column.frames * timeline.scale;
  const width = Math.max(full > 6 ? full - 1 : full, thinnest);
  return { x: timeline.left + (column.first - 1) * timeline.scale + (full - width) / 2, width };
}

/** @param {Chart} chart @param {number} right @returns {SVGElement[]} */
function chartShapes({ kind, top, height }, right) {
  const most = data.frames[kind].worst;
  /** @param {Column} column @param {number} cycles @param {string} style @returns {SVGElement} */
  const bar = (column, cycles, style) => {
    const size = cycles && Math.max(1, height * cycles / most);
    return shape("rect", { class: style, ...columnPlace(column, 1), y: top + height - size, height: size });
  };
  const ticks = [...new Set(kind === "work" ? [0, Math.round(most / 2), most] : [0, most])].flatMap((cycles) => {
    const y = top + height - height * cycles / (most || 1);
    return [
      shape("line", { x1: timeline.left - 4, x2: right, y1: y, y2: y }),
      shape("text", { x: timeline.left - 7, y: y + 4, "text-anchor": "end" }, grouped(cycles)),
    ];
  });
  const name = shape("text", { transform: `translate(10 ${top + height / 2}) rotate(-90)`, "text-anchor": "middle" }, kind);
  return [name, ...ticks, ...timeline.columns.flatMap((column) => [
    ...column.frames > 1 ? [bar(column, column[kind].most, `${kind} most`)] : [],
    bar(column, column[kind].sum / column.frames, kind),
  ])];
}

/** Frame numbers in round steps. @param {number} y @param {number} right @returns {SVGElement[]} */
function frameAxis(y, right) {
  const count = data.frames.count;
  const room = 7 * grouped(count).length + 50;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(room / timeline.scale)));
  const step = [1, 2, 5, 10].map((it) => it * power).find((it) => it * timeline.scale >= room);
  const numbers = new Set([1, ...Array.from({ length: Math.floor(count / step) }, (_, index) => (index + 1) * step)]);
  const ticks = [...numbers].flatMap((number) => {
    const x = timeline.left + (number - 0.5) * timeline.scale;
    const anchor = x + 4 * grouped(number).length > right ? "end" : "middle";
    return [
      shape("line", { x1: x, x2: x, y1: y, y2: y + 4 }),
      shape("text", { class: "frame", x, y: y + 16, "text-anchor": anchor }, grouped(number)),
    ];
  });
  return [shape("text", { x: timeline.left - 12, y: y + 16, "text-anchor": "end" }, "frame"), ...ticks];
}

function drawTimeline() {
  const { count, work, waiting, worst } = data.frames;
  const width = byId("timeline").clientWidth;
  const right = width - 4;
  timeline.left = Math.max(52, 28 + 7 * grouped(Math.max(work.worst, waiting.worst)).length);
  timeline.scale = Math.max(1, right - timeline.left) / count;
  timeline.columns = joinBars((right - timeline.left) / THINNEST_COLUMN);
  const [{ top, height }, last] = [timeline.charts[0], timeline.charts.at(-1)];
  const bottom = last.top + last.height;

  const place = columnPlace(columnOf(worst.number), 3);
  // It is too thin to hit, so a wider target lies over it.
  const target = shape("rect", { class: "target", ...columnPlace(columnOf(worst.number), 11), y: top, height: bottom - top });
  target.onclick = () => showView(worstView);
  const chart = shape("svg", { width, height: bottom + 20 });
  fill(chart, [
    ...timeline.charts.flatMap((it) => chartShapes(it, right)),
    ...frameAxis(bottom, right),
    shape("rect", { class: "worst", ...place, y: top, height }),
    shape("rect", { class: "cursor", y: top, height: bottom - top }),
    target,
  ]);
  const [middle, text] = [place.x + place.width / 2, `Worst: frame ${grouped(worst.number)}`];
  const label = middle < width / 2
    ? element("span", { style: `left: ${middle - 5}px` }, `▼ ${text}`)
    : element("span", { style: `right: ${width - middle - 5}px` }, `${text} ▼`);
  fill(byId("timeline"), [chart, Object.assign(label, { id: "worst-label", onclick: target.onclick })]);
  drawFramesKey();
  readFrame(timeline.frame);
}

function drawFramesKey() {
  const each = timeline.columns[0].frames;
  /** @param {string} background @param {string} label @returns {HTMLElement} */
  const key = (background, label) => element("span", { className: "key" }, swatch(background), label);
  fill(byId("frames-key"), each === 1 ? [] : [
    element("span", { className: "key" }, `A bar is ${grouped(each)} frames:`),
    key("var(--work)", "their mean"),
    key("color-mix(in srgb, var(--work) 40%, transparent)", "their most"),
  ]);
}

/** Puts the cursor on a frame's column, and gives its figures. @param {number} frame */
function readFrame(frame) {
  const column = columnOf(timeline.frame = clamp(frame, 1, data.frames.count));
  const { first, frames } = column;
  const cursor = byId("timeline").querySelector(".cursor");
  for (const [name, value] of Object.entries(columnPlace(column, 3))) cursor.setAttribute(name, value);
  const figures = timeline.charts.map(({ kind }) => frames === 1
    ? `${kind} ${grouped(column[kind].sum)}`
    : `${kind} mean ${grouped(column[kind].sum / frames)}, most ${grouped(column[kind].most)}`);
  const which = frames === 1 ? `Frame ${grouped(first)}` : `Frames ${grouped(first)} to ${grouped(first + frames - 1)}`;
  byId("frames-reading").textContent = `${which}: ${figures.join("; ")}`;
}

function startTimeline() {
  byId("frames").hidden = !data.frames;
  if (!data.frames) return;
  const { count, ended_by: end, work, worst } = data.frames;
  const p99 = `${grouped(work.p99)}${work.p99_is_rounded ? " (rounded up, by under 0.05%)" : ""}`;
  byId("frames-note").textContent = `${grouped(count)}, each ending at ${end ?? "a keyboard read"}. Cycles of work: `
    + `least ${grouped(work.least)}, mean ${grouped(work.mean)}, 99th percentile ${p99}, worst ${grouped(work.worst)}.`;
  const area = byId("timeline");
  area.onmousemove = (event) => readFrame(1 + Math.floor((event.clientX - area.getBoundingClientRect().left - timeline.left) / timeline.scale));
  onKeys(area, {
    ...listKeys((step) => () => readFrame(timeline.frame + step * timeline.columns[0].frames)),
    Enter: () => {
      readFrame(worst.number);
      showView(worstView);
    },
  });
  drawTimeline();
  onWidth(area, drawTimeline);
}
