import assert from "node:assert/strict";
import { test } from "node:test";

import { expressionAt } from "../src/expression";

/** The pointer is on the character after `^`. */
function hovered(language: string, marked: string): string | undefined {
  const line = marked.replace("^", "");
  const columns = expressionAt(language, line, marked.indexOf("^"));
  return columns && line.slice(...columns);
}

test("in Jack, a variable is evaluated, and no call, string or comment", () => {
  assert.equal(hovered("jack", "let a = x*^größe;"), "größe");
  assert.equal(hovered("jack", "do ba^ll.move();"), "ball");
  assert.equal(hovered("jack", "do ball.^move ();"), undefined);
  assert.equal(hovered("jack", 'do say("\\" ^x");'), undefined);
  assert.equal(hovered("jack", "let x = 1; // ^x"), undefined);
});

test("in VM code, a segment goes with its index", () => {
  assert.equal(hovered("hack-vm", "push lo^cal 12"), "local 12");
  assert.equal(hovered("hack-vm", "push lo^cality 12"), undefined);
});

test("in assembly, a symbol loses its `@`, and each register stands alone", () => {
  assert.equal(hovered("hack-asm", "  @Main.s^um"), "Main.sum");
  assert.equal(hovered("hack-asm", "M^D=M+1"), "D");
  assert.equal(hovered("hack-asm", "0;J^MP"), undefined);
  assert.equal(hovered("hack-asm", "(EN^D)"), undefined);
});
