// The HDL of the course's hardware simulator.

import { comments, groups, re, type Rule } from "./rules";

// The Java simulator takes these signs in a name, and the web IDE does not.
const name = re`[A-Za-z][A-Za-z0-9.:\-]*+`;
const words = (list: string): string => re`(?:${list})(?![A-Za-z0-9.:\-])`;

export const hdl: Rule[] = [
  ...comments,
  // Neither takes an underscore, which is a common surprise.
  { match: re`[A-Za-z0-9]*+_\w*`, name: "invalid.illegal.underscore" },
  {
    match: re`(${words("CHIP")})\s*(${name})?`,
    captures: groups("storage.type.chip", "entity.name.type.chip"),
  },
  { match: re`(${words("BUILTIN")})\s*(${name})?`, captures: groups("keyword.control", "entity.name.type") },
  { match: `PARTS:|${words("IN|OUT|CLOCKED")}`, name: "keyword.control" },
  { match: words("true|false|clk"), name: "constant.language" },
  { match: re`${name}(?=\s*\()`, name: "entity.name.function.part" },
  { match: re`${name}(?=(?:\[[0-9.]*\])?\s*=)`, name: "support.type.part-pin" },
  { match: name, name: "variable.other.pin" },
  { match: "[0-9]+", name: "constant.numeric" },
  { match: re`=|\.\.`, name: "keyword.operator" },
  { match: "[;,]", name: "punctuation.separator" },
];
