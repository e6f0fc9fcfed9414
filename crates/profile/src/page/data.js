// The profile, linked up from the indexes that `html.rs` writes, and what the reader has chosen.

/** @typedef {{name: string, text: string, lines: Map<number, Line>}} SourceFile its lines that have code, by number */
/** @typedef {{file: SourceFile, first: number, last: number}} Extent */
/** A function, or a label of assembly. `size` counts its own words, and `lines` are those with code of its own.
 * @typedef {{owner: number, name: string, size: number, lines: Line[], extent: ?Extent, mayBeTuned: boolean}} Routine */
/** @typedef {{owner: number, file: SourceFile, number: number, routine: Routine, size: number}} Line */
/** `nesting` has the functions that it is inlined through, outermost first, and `lines` their lines.
 * @typedef {{address: number, text: string[], routine: Routine, line: ?Line, lines: Line[], nesting: Routine[]}} Word */
/** `costs` has self and total cycles by owner; `stacks` each stack's own cycles; `calls` is by function.
 * @typedef {{words: number[], costs: number[][], stacks: number[], calls: number[]}} Counts */
/** A part of the run, which every figure on the page is then of.
 * @typedef {Counts & {label: string, note: string, unit: string, cycles: number, work: Counts}} View */

const data = JSON.parse(byId("data").textContent);

/** @type {SourceFile[]} */
const files = data.files.map((file) => ({ ...file, lines: new Map() }));
/** @param {number[]} indexes @returns {Extent} */
const extentOf = ([file, first, last]) => ({ file: files[file], first, last });
/** @type {Routine[]} */
const routines = data.functions.map((name, owner) => ({ owner, name, size: 0, lines: [], extent: null, mayBeTuned: false }));
/** @type {Line[]} */
const lines = data.lines.map(([file, number, routine], index) => (
  { owner: routines.length + index, file: files[file], number, routine: routines[routine], size: 0 }
));
const places = data.places.map(([line, all, nesting]) => ({
  routine: routines[nesting.at(-1)],
  line: lines[line] ?? null,
  lines: all.map((index) => lines[index]),
  nesting: nesting.map((index) => routines[index]),
}));
/** @type {Word[]} */
const words = data.words.map(([text, place], address) => ({ address, text, ...places[place] }));
/** Statements that became one loop. @type {Extent[]} */
const rolledRuns = data.rolled.map(extentOf);

for (const line of lines) {
  line.file.lines.set(line.number, line);
  line.routine.lines.push(line);
  // A label has no definition, and reaches as far as its code.
  const extent = line.routine.extent ??= { file: line.file, first: line.number, last: line.number };
  extent.first = Math.min(extent.first, line.number);
  extent.last = Math.max(extent.last, line.number);
}
for (const [routine, extent, mayBeTuned] of data.definitions) Object.assign(routines[routine], { extent: extentOf(extent), mayBeTuned });
for (const { routine, line } of words) {
  routine.size += 1;
  if (line) line.size += 1;
}

/** @param {Routine|Line} it @param {Counts} counts @returns {number} */
const selfOf = (it, counts) => counts.costs[it.owner][0];
/** @param {Routine|Line} it @param {Counts} counts @returns {number} */
const totalOf = (it, counts) => counts.costs[it.owner][1];
/** @param {SourceFile} file @returns {string} */
const baseName = (file) => file.name.split(/[\\/]/).pop();
/** @param {number[]} numbers @returns {number} */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
/** @param {number[]} a @param {number[]} b @returns {number[]} */
const added = (a, b) => a.map((number, index) => number + b[index]);

const waitingCycles = sum(data.waiting.stacks);
/** @type {Counts} */
const wholeRun = {
  words: added(data.work.words, data.waiting.words),
  costs: data.work.costs.map((cost, owner) => added(cost, data.waiting.costs[owner])),
  stacks: added(data.work.stacks, data.waiting.stacks),
  calls: data.work.calls,
};

/** @param {string} label @param {string} note @param {string} unit @param {Counts} counts @param {Counts} work @returns {View} */
const makeView = (label, note, unit, counts, work) => ({ ...counts, label, note, unit, work, cycles: sum(counts.stacks) });
const workView = makeView("Work", waitingCycles ? "The whole run, without Sys.wait" : "The whole run", "cycles of work", data.work, data.work);
const waitingView = waitingCycles ? makeView("With waiting", "The whole run, with Sys.wait", "cycles, with waiting", wholeRun, data.work) : null;
const worstView = data.worst && makeView(
  "Worst frame", `Only the work of frame ${grouped(data.frames.worst.number)}`,
  `cycles of work in frame ${grouped(data.frames.worst.number)}`, data.worst, data.worst,
);
const views = [workView, waitingView, worstView].filter(Boolean);

/** The functions that are in the ROM or were called. */
const listed = routines.filter((it) => it.size || wholeRun.calls[it.owner] || totalOf(it, wholeRun));

/** @type {{view: View, routine: ?Routine, line: ?Line}} */
const chosen = { view: workView, routine: null, line: null };
