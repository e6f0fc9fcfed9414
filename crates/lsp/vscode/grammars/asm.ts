// Follows `asm.pest`, whose symbols may hold operators and, alone on a line, spaces.

import { comments, groups, re, type Rule } from "./rules";

const symbolPart = re`[\p{L}0-9_.$:+\-&|!]`;
const symbol = `${symbolPart}++`;
const spacedSymbol = `${symbol}(?: +${symbol})*+`;
const predefined = `SP|LCL|ARG|THIS|THAT|SCREEN|KBD|R1[0-5]|R[0-9]`;

/** An address after a sign, up to what must follow it. */
function address(sign: string, name: string, end: string): Rule {
  return {
    match: re`(${sign})\s*(?:([0-9]+)|(${predefined})|(${name}))(?=${end})`,
    captures: groups(
      "keyword.other.address",
      "constant.numeric",
      "constant.language.symbol",
      "variable.other",
    ),
  };
}

export const asm: Rule[] = [
  ...comments,
  address(re`^\s*@`, spacedSymbol, re`\s*(?:$|//|/\*)`),
  address("@", symbol, `(?!${symbolPart})`),
  {
    match: re`\[\s*(?:([0-9]+)|(${predefined})|(${spacedSymbol}))\s*\]`,
    captures: groups("constant.numeric", "constant.language.symbol", "variable.other"),
  },
  { match: re`\(\s*(${spacedSymbol})\s*\)`, captures: groups("entity.name.function.label") },
  { match: re`(\.word)\s*([01]*)`, captures: groups("keyword.other.directive", "constant.numeric.binary") },
  { match: re`J\s*(?:G\s*[TE]|L\s*[TE]|E\s*Q|N\s*E|M\s*P)`, name: "keyword.control.jump" },
  { match: re`[-+&|!=]|N\s*O\s*T`, name: "keyword.operator" },
  { match: re`[AMD]++(?![\p{L}0-9_])`, name: "support.type.register" },
  { match: re`[01](?![\p{L}0-9_])`, name: "constant.numeric" },
  { match: ";", name: "punctuation.separator" },
  // Any other word is taken whole, so that no register is found inside it.
  { match: re`[\p{L}0-9_]+` },
];
