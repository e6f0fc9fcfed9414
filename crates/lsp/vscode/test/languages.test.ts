import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";

interface Configuration {
  indentationRules: { increaseIndentPattern: string };
  onEnterRules: {
    beforeText: string;
    afterText?: string;
    previousLineText?: string;
    action: { appendText?: string; removeText?: number };
  }[];
}

const jack = JSON.parse(fs.readFileSync("languages/jack.json", "utf8")) as Configuration;

function onEnter(previousLine: string, before: string) {
  const fits = (pattern: string | undefined, text: string) => new RegExp(pattern ?? "").test(text);
  return jack.onEnterRules.find(
    (rule) =>
      fits(rule.beforeText, before) && fits(rule.afterText, "") && fits(rule.previousLineText, previousLine),
  )?.action;
}

test("Enter continues a doc comment, and takes its space back at the end", () => {
  assert.equal(onEnter("", "    /** Moves it.")?.appendText, " * ");
  assert.equal(onEnter("    /** Moves it.", "     * More.")?.appendText, "* ");
  assert.equal(onEnter("     * More.", "     */")?.removeText, 1);
  assert.equal(onEnter("     * More.", "     * The end. */")?.removeText, 1);
});

test("Enter leaves a closed comment and a wrapped product alone", () => {
  assert.equal(onEnter("", "    /** Moves it. */"), undefined);
  assert.equal(onEnter("    let area = width", "        * height;"), undefined);
});

test("a brace indents, unless it is in a comment", () => {
  const indents = (line: string) => new RegExp(jack.indentationRules.increaseIndentPattern).test(line);
  assert.deepEqual(["} else { // why", "// if (x) {", "  * like {"].map(indents), [true, false, false]);
});
