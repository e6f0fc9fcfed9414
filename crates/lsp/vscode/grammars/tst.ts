// Follows `script.pest`, with the hardware simulator's commands too. Only a command's first word is
// a keyword: `load` is also a pin.

import { comments, groups, re, type Rule } from "./rules";

const wordPart = re`(?:(?!//|/\*)[^\s\x{FEFF},;!{}<>="])`;
const wordEnd = `(?!${wordPart})`;

const quoted: Rule = { match: re`"[^"\n]*"?`, name: "string.quoted.double" };
const file: Rule = { match: `${wordPart}+`, name: "string.unquoted.file" };
const values: Rule[] = [
  { match: re`%[BDXS][0-9]+\.[0-9]+\.[0-9]+`, name: "constant.character.format" },
  { match: re`%B[01]+|%X\h+|(?:%D)?-?[0-9]+`, name: "constant.numeric" },
  { match: "<>|<=|>=|[=<>]", name: "keyword.operator" },
  { match: re`(?:(?![\[\]%])${wordPart})+`, name: "variable.other" },
];

function command(keywords: string, scope: string, operands: Rule[]): Rule {
  return {
    begin: `(${keywords})${wordEnd}`,
    beginCaptures: groups(scope),
    end: "(?=[,;!{}])",
    patterns: [...comments, quoted, ...operands],
  };
}

export const tst: Rule[] = [
  ...comments,
  command("repeat|while", "keyword.control", values),
  command("load|output-file|compare-to", "keyword.other", [file]),
  command("set|output-list|output|echo|clear-echo|breakpoint|clear-breakpoints", "keyword.other", values),
  command("ticktock|vmstep|tick|tock|eval", "support.function.step", []),
  // As in `ROM32K load Max.hack`.
  { match: re`${wordPart}++(?=\s+load${wordEnd})`, name: "entity.name.type.chip" },
  { match: "[,;!]", name: "punctuation.separator" },
  { match: `${wordPart}+` },
];
