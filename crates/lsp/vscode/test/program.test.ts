import assert from "node:assert/strict";
import { test } from "node:test";

import { programOf, testsOf } from "../src/program";
import { folderWith } from "./folder";

const FUNCTION = "function Main.main 0\n";

test("a class and a manifest stand for their folder", (t) => {
  const at = folderWith(t, { "Pong/Ball.JACK": "", "Pong/hack.toml": "" });
  assert.deepEqual(programOf(at("Pong/Ball.JACK")), { path: at("Pong"), flags: [] });
  assert.deepEqual(programOf(at("Pong/hack.toml")), { path: at("Pong"), flags: [] });
});

test("a unit test stands for its program, unless `tests` is a program itself", (t) => {
  const pong = { "Pong/Main.jack": "", "Pong/tests/BallTest.jack": "" };
  const at = folderWith(t, { ...pong, "List.jack": "", "tests/Main.jack": "" });
  assert.equal(programOf(at("Pong/tests/BallTest.jack"))?.path, at("Pong"));
  assert.equal(testsOf(at("Pong/tests/BallTest.jack"))?.path, at("Pong"));
  assert.equal(programOf(at("tests/Main.jack"))?.path, at("tests"));
});

test("VM functions stand for their folder, and win over the Jack beside them", (t) => {
  const utf16 = Buffer.from(`\uFEFF${FUNCTION}`, "utf16le");
  const at = folderWith(t, { "A/Main.vm": utf16, "B/Main.vm": FUNCTION, "B/Main.jack": "" });
  assert.deepEqual(programOf(at("A/Main.vm")), { path: at("A"), flags: [] });
  assert.deepEqual(programOf(at("B/Main.vm")), { path: at("B"), flags: ["--prefer", "vm"] });
});

test("VM code with no function runs alone", (t) => {
  const text = "// no function here\n/* nor\nfunction here */\nlabel function\npush constant 7\n";
  const at = folderWith(t, { "07/Add.vm": text, "07/Other.vm": FUNCTION });
  assert.deepEqual(programOf(at("07/Add.vm")), { path: at("07/Add.vm"), flags: [] });
});

test("assembly and a ROM run alone, and are tested by the scripts beside them", (t) => {
  const at = folderWith(t, { "mult/Mult.asm": "", "mult/Mult.hack": "" });
  for (const file of [at("mult/Mult.asm"), at("mult/Mult.hack")]) {
    assert.equal(programOf(file)?.path, file);
    assert.equal(testsOf(file)?.path, at("mult"));
  }
});

test("a script is a test and no program, and a chip is neither", () => {
  assert.equal(testsOf("Mult.tst")?.path, "Mult.tst");
  assert.deepEqual(
    [programOf("Mult.tst"), programOf("And.hdl"), testsOf("And.hdl")],
    [undefined, undefined, undefined],
  );
});
