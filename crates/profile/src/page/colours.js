// A colour for each class, as far from all the others as can be.

/** @typedef {{fill: string, ink: string, lab: number[]}} Colour */

/** More could not be told apart, so they come round again. */
const MOST_COLOURS = 256;
/** Light colours, and then calm ones, are used while they differ by this much in Oklab. */
const PLAINLY_DIFFERENT = 0.1;

/** @param {number[]} rgb from 0 to 255 @returns {Colour} */
function makeColour(rgb) {
  /** @param {number[][]} rows @param {number[]} vector @returns {number[]} */
  const times = (rows, vector) => rows.map((row) => sum(row.map((factor, at) => factor * vector[at])));
  const linear = rgb.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
  const cones = times([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]], linear);
  const lab = times([[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]], cones.map(Math.cbrt));
  return { fill: `rgb(${rgb.join(" ")})`, ink: lab[0] > 0.6 ? "#111" : "#fff", lab };
}

const GREY = makeColour([207, 214, 223]);

/** @param {number} count @returns {Colour[]} the lightest and most different first */
function palette(count) {
  const levels = Array.from({ length: 15 }, (_, step) => 17 * (step + 1));
  const all = levels.flatMap((r) => levels.flatMap((g) => levels.map((b) => makeColour([r, g, b]))));
  /** @param {Colour} colour @param {number} darkest @param {number} strongest @returns {boolean} */
  const within = ({ lab: [light, a, b] }, darkest, strongest) => light > darkest && light < 0.94 && Math.hypot(a, b) < strongest;
  const candidates = all.filter((it) => within(it, 0.28, 0.26)).map((colour) => ({ colour, distance: Infinity }));
  const light = candidates.filter((it) => within(it.colour, 0.72, 0.135));
  const calm = candidates.filter((it) => within(it.colour, 0.36, 0.2));
  /** @param {Colour} colour @returns {Colour} */
  const take = (colour) => {
    for (const it of candidates) it.distance = Math.min(it.distance, Math.hypot(...it.colour.lab.map((value, at) => value - colour.lab[at])));
    return colour;
  };
  take(GREY);
  const taken = [take(makeColour([255, 170, 119]))];
  while (taken.length < count) {
    const best = [light, calm, candidates].map((pool) => greatest(pool, (it) => it.distance));
    taken.push(take((best.find((it) => it.distance > PLAINLY_DIFFERENT) ?? best[2]).colour));
  }
  return taken;
}

/** @param {Routine} routine @returns {string} */
const classOf = ({ name }) => name.startsWith("(") && data.definitions.length ? "(compiler)" : name.replace(/(?<=.)\..*/s, "");

/** The classes that take most room in the flame graph come first. @type {Map<string, Colour>} */
const classColours = (() => {
  const cycles = new Map();
  for (const it of listed) cycles.set(classOf(it), (cycles.get(classOf(it)) ?? 0) + totalOf(it, workView));
  const colours = palette(Math.min(cycles.size, MOST_COLOURS));
  return new Map([...cycles].sort((a, b) => b[1] - a[1]).map(([name], rank) => [name, colours[rank % colours.length]]));
})();

/** @param {Routine} routine @returns {Colour} */
const colourOf = (routine) => classColours.get(classOf(routine)) ?? GREY;
/** @param {number} share from 0 to 1 @returns {string} */
const heat = (share) => `rgb(240 105 40 / ${0.55 * Math.sqrt(Math.min(share, 1))})`;
