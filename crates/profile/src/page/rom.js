// The ROM from first word to last, coloured by class.

const ROM_WORDS = 32768;

/** Words in a row of one function. @type {{routine: Routine, start: number, size: number}[]} */
const romBlocks = [];
for (const { routine, address } of words) {
  if (romBlocks.at(-1)?.routine !== routine) romBlocks.push({ routine, start: address, size: 0 });
  romBlocks.at(-1).size += 1;
}
/** The class that a press on the key has singled out. @type {?string} */
let pinnedClass = null;

function drawRom() {
  const { view } = chosen;
  const hottest = view.work.words.reduce((a, b) => Math.max(a, b), 1);
  fill(byId("rom"), romBlocks.flatMap(({ routine, start, size }) => {
    const [cycles, work] = [view, view.work].map((counts) => sum(counts.words.slice(start, start + size)));
    const title = `${routine.name}\n${counted(size, "word")} from ${start}, ${grouped(cycles)} ${view.unit}`;
    const place = `left: ${100 * start / words.length}%; width: ${100 * size / words.length}%`;
    const block = element("div", { title, className: "block", style: `${place}; background: ${colourOf(routine).fill}` });
    block.dataset.class = classOf(routine);
    const strip = element("div", { title, className: "heat", style: `${place}; background: rgb(200 40 30 / ${(work / size / hottest) ** 0.4})` });
    return [standFor(block, routine), ...work ? [strip] : []];
  }));
  singleOut(pinnedClass);
}

/** Dims the other classes. @param {?string} name */
function singleOut(name) {
  for (const block of byId("rom").querySelectorAll(".block")) block.classList.toggle("dim", name !== null && block.dataset.class !== name);
}

function startRom() {
  const sizes = new Map();
  for (const { routine, size } of romBlocks) sizes.set(classOf(routine), (sizes.get(classOf(routine)) ?? 0) + size);
  const keys = [...sizes].sort((a, b) => b[1] - a[1]).map(([name, size]) => element("button", {
    className: "key", tabIndex: -1, ariaPressed: false,
    onmouseenter: () => singleOut(name),
    onmouseleave: () => singleOut(pinnedClass),
    onclick: ({ currentTarget }) => {
      singleOut(pinnedClass = pinnedClass === name ? null : name);
      for (const key of keys) key.ariaPressed = key === currentTarget && pinnedClass !== null;
    },
  }, swatch(classColours.get(name).fill), `${name} `, element("span", {}, grouped(size))));
  fill(byId("rom-key"), keys);
  stopAt(byId("rom-key"), keys[0]);
  steerList(byId("rom-key"));
  byId("rom-note").textContent = `${grouped(words.length)} of ${grouped(ROM_WORDS)} words (${percent(words.length, ROM_WORDS)}), in order. `
    + "The strip below is red where they ran most. Choose a class to single it out.";
}
