// Follows `jack.pest`. Only comments and strings span lines, so half-typed code spoils nothing below it.

import { comments, groups, re, type Rule } from "./rules";

const letters = re`A-Za-z_\x{A1}-\x{1FFF}\x{3001}-\x{10FFFF}`;
const name = `[${letters}][${letters}0-9]*+`;
const wordEnd = `(?![${letters}0-9])`;
const words = (list: string): string => `(?:${list})${wordEnd}`;

// A backslash takes the line's end with it, and then the quote goes on.
const escape: Rule = { match: re`\\(?:[0-7]{1,3}|.|\n)`, name: "constant.character.escape" };

export const jack: Rule[] = [
  ...comments,
  { begin: `"`, end: re`"|(?=\n)`, name: "string.quoted.double", patterns: [escape] },
  { match: re`'(?:\\.|[^'\n])*'?`, name: "invalid.illegal.single-quotes" },
  { match: re`[0-9]+(?:\.[0-9]*)?`, name: "constant.numeric" },
  {
    match: re`(class)${wordEnd}\s*(${name})?`,
    captures: groups("storage.type.class", "entity.name.type.class"),
  },
  { match: words("constructor|function|method"), name: "storage.type.function" },
  { match: words("static|field|var"), name: "storage.modifier" },
  { match: words("int|char|boolean|void"), name: "support.type.primitive" },
  { match: words("let|do|if|else|while|return"), name: "keyword.control" },
  { match: words("true|false|null"), name: "constant.language" },
  { match: words("this"), name: "variable.language.this" },
  { match: re`${name}(?=\s*\()`, name: "entity.name.function" },
  // Two names meet only in a declaration.
  { match: re`${name}(?=\s+[${letters}])`, name: "entity.name.type" },
  // A guess by custom, which the server's semantic tokens put right.
  { match: re`(?=\p{Lu})${name}(?=\s*\.)`, name: "entity.name.type" },
  { match: name, name: "variable.other" },
  { match: `[-+*/&|<>=~]`, name: "keyword.operator" },
  { match: `[;,.]`, name: "punctuation.separator" },
];
