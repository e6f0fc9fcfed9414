// Why a function's source has no cycles, or has them all in one place.

/** What the code that has no source is for. */
const MADE_UP = new Map(Object.entries({
  "(start-up)": "It sets up memory and calls Sys.init.",
  "(table reader)": "It reads the constants that are packed into a table in the ROM.",
  "(table pair)": "It unpacks numbers from a table in the ROM.",
  "(table number)": "It unpacks numbers from a table in the ROM.",
  "(string literal)": "It builds strings from a table in the ROM.",
  "(packed string literal)": "It builds strings from a table in the ROM.",
  "(shared code)": "Its words stand for equal ones in several places. Their cycles go to the function and line that ran them.",
  "(call)": "Every call goes through it, to save the caller's frame.",
  "(return)": "Every return goes through it, to restore the caller's frame.",
  "(lt)": "It compares two numbers.",
  "(gt)": "It compares two numbers.",
}));

/** @param {Routine} routine @returns {string[]} */
function reasonsOfCode(routine) {
  const { name, size, extent } = routine;
  if (name === "(unmapped)") return ["These cycles ran past the program's last instruction."];
  if (!extent) return ["The compiler wrote this code, so it has no source.", MADE_UP.get(name) ?? ""];
  if (!size) {
    return [totalOf(routine, wholeRun)
      ? "Folded away: it was inlined, and left no instruction of its own. Its total is that of the functions it calls."
      : "Folded away: it was inlined, and became a constant or a part of its callers' instructions. Its calls are counted, and any cycles are theirs."];
  }
  // Tuned code may keep a line that reports an error, but never the last statement.
  if (routine.mayBeTuned && routine.lines.every((line) => line.number !== extent.last)) {
    return ["The compiler put tuned assembly in place of this Jack code, so all its cycles are on the first line. The assembly shows where they go."];
  }
  const rolled = rolledRuns.filter((run) => run.file === extent.file && run.first >= extent.first && run.last <= extent.last && run.first < run.last);
  if (!rolled.length) return [];
  const which = rolled.length === 1 ? `Lines ${rolled[0].first} to ${rolled[0].last} were` : `${rolled.length} runs of like statements were each`;
  return [`${which} rolled into one loop over a table. The loop's cycles are on its first line.`];
}

/** @param {Routine} routine @returns {string[]} */
function reasonsOfRun(routine) {
  const { view } = chosen;
  if (totalOf(routine, view)) return [];
  if (!totalOf(routine, wholeRun)) return routine.size ? [wholeRun.calls[routine.owner] ? "None of its own instructions ran." : "It never ran."] : [];
  if (!totalOf(routine, workView)) return ["All its cycles are waiting, which this view leaves out."];
  return [`It did no work in frame ${grouped(data.frames.worst.number)}.`];
}

/** @param {Routine} routine @returns {string} empty if the source speaks for itself */
const reasonFor = (routine) => [...reasonsOfCode(routine), ...reasonsOfRun(routine)].join(" ").trim();
