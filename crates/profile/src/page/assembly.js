// The instructions of the chosen function or line, with those of what is inlined in it.

function drawAssembly() {
  const { view, routine, line } = chosen;
  const shown = words.filter((word) => line ? word.lines.includes(line) : word.nesting.includes(routine));
  const most = shown.reduce((most, word) => Math.max(most, view.work.words[word.address]), 1);
  const rows = shown.flatMap((word, index) => {
    const before = shown[index - 1];
    const startsLine = word.line && (before?.line !== word.line || before.address + 1 !== word.address);
    const row = element("tr", {}, cyclesCell(view.words[word.address]), cell("place", `${word.address}`), cell("text", word.text.at(-1)));
    row.style.background = heat(view.work.words[word.address] / most / 2);
    return [
      ...startsLine ? [wideRow("remark", 3, `${baseName(word.line.file)}:${word.line.number}`)] : [],
      ...word.text.slice(0, -1).map((label) => wideRow("label", 3, label)),
      row,
    ];
  });
  const table = byId("assembly");
  byId("assembly-name").textContent = line ? `Assembly of line ${line.number}` : "Assembly";
  headTable(table, ["cycles", "at", "instruction"]);
  fill(table.tBodies[0], rows.length ? rows : [wideRow("remark", 3, "It has no instructions in the ROM.")]);
  table.parentElement.scrollTop = 0;
}
