// Colours text with the built grammars, on the editor's own engine.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";

const manifest = JSON.parse(fs.readFileSync("package.json", "utf8")) as {
  contributes: { grammars: { scopeName: string; path: string }[] };
};

const registry = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  async loadGrammar(scopeName) {
    const file = manifest.contributes.grammars.find((grammar) => grammar.scopeName === scopeName)?.path;
    return file ? textmate.parseRawGrammar(fs.readFileSync(file, "utf8"), file) : null;
  },
});

/** Each token that is not blank, with its innermost scope, or `plain`. */
async function tokens(language: string, text: string): Promise<[string, string][]> {
  const grammar = await registry.loadGrammar(`source.${language}`);
  assert.ok(grammar);
  let state = textmate.INITIAL;
  return text.split(/\r?\n/).flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens
      .map(({ startIndex, endIndex, scopes }): [string, string] => [
        line.slice(startIndex, endIndex).trim(),
        scopes.slice(1).at(-1) ?? "plain",
      ])
      .filter(([token]) => token !== "");
  });
}

/** Lists, in order, every token whose scope starts as the key does. */
function colours(title: string, language: string, text: string, expected: Record<string, string[]>): void {
  test(`${language}: ${title}`, async () => {
    const all = await tokens(language, text);
    const within = (prefix: string) =>
      all.filter(([, scope]) => scope.startsWith(prefix)).map(([token]) => token);
    assert.deepEqual(
      Object.fromEntries(Object.keys(expected).map((prefix) => [prefix, within(prefix)])),
      expected,
    );
  });
}

colours(
  "declarations and statements",
  "jack",
  `class Ball {
      field int x; static Array all;
      method Ball move(Point to, boolean b) {
          let all[1] = Math.abs(to.x()) + 1.5;
          if (~true) { return this; }
      }
  }`,
  {
    storage: ["class", "field", "static", "method"],
    "support.type": ["int", "boolean"],
    "entity.name.type": ["Ball", "Array", "Ball", "Point", "Math"],
    "entity.name.function": ["move", "abs", "x"],
    variable: ["x", "all", "to", "b", "all", "to", "this"],
    keyword: ["let", "=", "+", "if", "~", "return"],
    constant: ["1", "1.5", "true"],
  },
);

colours("a keyword inside a name is none", "jack", "let classes = done + intö + 名前if + x2;", {
  "keyword.control": ["let"],
  variable: ["classes", "done", "intö", "名前if", "x2"],
});

colours(
  "a string ends with its line, unless a backslash is last",
  "jack",
  `"a\\"//\\200" "b\nx "c\\\nd" y 'e'`,
  {
    "constant.character.escape": ['\\"', "\\200", "\\"],
    comment: [],
    variable: ["x", "y"],
    invalid: ["'e'"],
  },
);

colours("comments", "jack", "/**/ a /** b\nc */ d // e\n/*/ f */ g", {
  "comment.block.documentation": ["/**", "b", "c", "*/"],
  variable: ["a", "d", "g"],
});

colours(
  "commands",
  "hack-vm",
  "function Main.f 2\npush /* x */ local 0// y\nlabel add\nif-goto a$1\nadd\nadder\ncall push 1 /* z\n*/ return",
  {
    keyword: ["push", "label", "if-goto", "add", "call", "return"],
    "entity.name.function": ["Main.f", "push"],
    "support.type": ["local"],
    variable: ["add", "a$1"],
    "constant.numeric": ["2", "0", "1"],
    plain: ["adder"],
  },
);

colours("instructions", "hack-asm", "(LOOP)\n@R15\n@R16 // x\n@12\nAM=!D;JGE\n0;JMP\n@SCREEN+32\nMADE", {
  "entity.name": ["LOOP"],
  "constant.language": ["R15"],
  "constant.numeric": ["12", "0"],
  variable: ["R16", "SCREEN+32"],
  "support.type": ["AM", "D"],
  "keyword.control": ["JGE", "JMP"],
});

colours(
  "rarer spellings",
  "hack-asm",
  "@my var\n@x D=NOTM (A B)\nD=M[2nd]\n0;J M P\n.word 1110000001010000",
  {
    variable: ["my var", "x", "2nd"],
    "keyword.operator": ["=", "NOT", "="],
    "support.type": ["D", "M", "D", "M"],
    "entity.name": ["A B"],
    "keyword.control": ["J M P"],
    "keyword.other.directive": [".word"],
  },
);

colours(
  "a chip",
  "hack-hdl",
  "CHIP Low { IN in[16]; OUT out; PARTS: Or8Way(in[0..3]=in[4..7], in[4]=true, out=not_x); Not(in=INx); }",
  {
    "keyword.control": ["IN", "OUT", "PARTS:"],
    entity: ["Low", "Or8Way", "Not"],
    "support.type": ["in", "in", "out", "in"],
    variable: ["in", "out", "in", "INx"],
    constant: ["16", "0", "3", "4", "7", "4", "true"],
    invalid: ["not_x"],
  },
);

colours("a built-in chip", "hack-hdl", "BUILTIN Bit; CLOCKED in, load;", {
  keyword: ["BUILTIN", "CLOCKED"],
  entity: ["Bit"],
  variable: ["in", "load"],
});

colours(
  "only a command's first word is a keyword",
  "hack-tst",
  `load Bit.hdl, output-list time%S1.4.1
      load%B2.1.2 RAM[0]%D1.6.1;
  set load %B01, set in -3, tick, output; ROM32K load Max.hack,
  while out <> %X4b { ticktock! } echo "a, b"; // output`,
  {
    "keyword.other": ["load", "output-list", "set", "set", "output", "load", "echo"],
    "keyword.control": ["while"],
    "support.function": ["tick", "ticktock"],
    variable: ["time", "load", "RAM", "load", "in", "out"],
    string: ["Bit.hdl", "Max.hack", '"a, b"'],
    constant: ["%S1.4.1", "%B2.1.2", "0", "%D1.6.1", "%B01", "-3", "%X4b"],
    entity: ["ROM32K"],
  },
);

test("jack: all of the OS but its brackets gets a colour", async () => {
  const classes = fs.readdirSync("../../../os").filter((name) => name.endsWith(".jack"));
  assert.ok(classes.length >= 8);
  for (const name of classes) {
    const all = await tokens("jack", fs.readFileSync(`../../../os/${name}`, "utf8"));
    const odd = all.filter(([token, scope]) => /^(plain|invalid)/.test(scope) && /[^\s()[\]{}]/.test(token));
    assert.deepEqual(odd, [], name);
  }
});
