// What to evaluate when the pointer rests on a stopped program. The editor's own guess takes `@sum` and
// `x*y` for one word each, and `local 2` for two.

const JACK_NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;

const EXPRESSIONS: Record<string, RegExp> = {
  // A subroutine comes with its `(`, by which it is told from a variable and left out.
  jack: new RegExp(String.raw`${JACK_NAME}(?:\s*\()?`, "gu"),
  "hack-vm": /\b(?:argument|local|static|this|that|pointer|temp) +\d+/g,
  "hack-asm": /(?<=[@[]\s*)[A-Za-z_.$:][\w.$:]*|(?<=(?:^|[^\w(.$:])[AMD]{0,2})[AMD](?=[AMD]{0,2}\b)/g,
};

export const LANGUAGES_WITH_EXPRESSIONS = Object.keys(EXPRESSIONS);

/** Its first column, and the one after its last. */
export function expressionAt(language: string, line: string, column: number): [number, number] | undefined {
  const pattern = EXPRESSIONS[language];
  const code = line.replace(/"(?:\\.|[^"])*"?|\/\/.*|\/\*.*?(?:\*\/|$)/g, (text) => " ".repeat(text.length));
  for (const { 0: text, index } of pattern ? code.matchAll(pattern) : []) {
    if (index <= column && column < index + text.length && !text.endsWith("("))
      return [index, index + text.length];
  }
  return undefined;
}
