// What the TextMate grammars share. Their patterns are Oniguruma's, so they are kept as raw text.

export const re = String.raw;

type Captures = Record<number, { name: string }>;

export type Rule =
  | { match: string; name?: string; captures?: Captures }
  | { begin: string; end: string; name?: string; beginCaptures?: Captures; patterns?: Rule[] };

/** Gives a scope to each group of a pattern, in order. */
export function groups(...scopes: string[]): Captures {
  return Object.fromEntries(scopes.map((name, index) => [index + 1, { name }]));
}

export const comments: Rule[] = [
  { match: re`//.*`, name: "comment.line.double-slash" },
  { begin: re`/\*\*(?!/)`, end: re`\*/`, name: "comment.block.documentation" },
  { begin: re`/\*`, end: re`\*/`, name: "comment.block" },
];
