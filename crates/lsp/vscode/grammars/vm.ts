// Follows `vm.pest`: a command is the words of one line, and any word may be a name.

import { comments, groups, re, type Rule } from "./rules";

const word = re`(?:(?!//|/\*)[^\s\x{FEFF}])+`;
const wordEnd = re`(?=\s|//|/\*|$)`;
const number: Rule = { match: `[0-9]+${wordEnd}`, name: "constant.numeric" };
// It is taken whole, so that no keyword is found inside it.
const unknown: Rule = { match: word };

function command(keywords: string, scope: string, ...operands: Rule[]): Rule {
  return {
    begin: `(${keywords})${wordEnd}`,
    beginCaptures: groups(scope),
    // A comment of several lines ends the command before it.
    end: re`$|(?=/\*(?!.*\*/))`,
    patterns: [...comments, ...operands, unknown],
  };
}

const segment: Rule = {
  match: `(?:argument|local|static|constant|this|that|pointer|temp)${wordEnd}`,
  name: "support.type.segment",
};
const label: Rule = { match: word, name: "variable.other.constant.label" };
const functionName: Rule = { match: word, name: "entity.name.function" };

export const vm: Rule[] = [
  ...comments,
  command("push|pop", "keyword.other.stack", segment, number),
  command("add|sub|neg|eq|gt|lt|and|or|not", "keyword.other.arithmetic"),
  command("label|goto|if-goto", "keyword.control", label),
  command("function", "storage.type.function", number, functionName),
  command("call|return", "keyword.control", number, functionName),
  unknown,
];
