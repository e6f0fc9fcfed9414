import assert from "node:assert/strict";
import * as path from "node:path";
import { test } from "node:test";

import { findBinary } from "../src/binary";
import { folderWith } from "./folder";

const HACK = process.platform === "win32" ? "hack.exe" : "hack";

test("PATH comes before Cargo's folder, and a folder is no program", (t) => {
  const at = folderWith(t, {
    [`a/${HACK}/file`]: "",
    [`b/${HACK}`]: "",
    [`home/.cargo/bin/${HACK}`]: "",
    [`cargo/bin/${HACK}`]: "",
  });
  const find = (env: NodeJS.ProcessEnv) => findBinary({ setting: "", env, home: at("home") });
  assert.equal(find({ PATH: [at("a"), at("b")].join(path.delimiter) }), at(`b/${HACK}`));
  assert.equal(find({ PATH: at("a") }), at(`home/.cargo/bin/${HACK}`));
  assert.equal(find({ CARGO_HOME: at("cargo") }), at(`cargo/bin/${HACK}`));
  assert.equal(find({ CARGO_HOME: at("a") }), undefined);
});

test("the setting is the only choice when there is one", (t) => {
  const at = folderWith(t, { [`bin/${HACK}`]: "", [`own/${HACK}`]: "" });
  const find = (setting: string) =>
    findBinary({ setting, env: { PATH: at("bin") }, home: at("."), trustedFolder: at("bin") });
  for (const setting of [at("own/hack"), "~/own/hack", "../own/hack"]) {
    assert.equal(find(setting), at(`own/${HACK}`));
  }
  assert.equal(find("hack"), at(`bin/${HACK}`));
  assert.equal(find(at("missing/hack")), undefined);
});

test("neither a relative setting nor a relative PATH reaches an untrusted folder", (t) => {
  const start = process.cwd();
  t.after(() => process.chdir(start));
  const at = folderWith(t, { [HACK]: "" });
  process.chdir(at("."));
  for (const setting of ["", "./hack"]) {
    assert.equal(findBinary({ setting, env: { PATH: `.${path.delimiter}` }, home: at("home") }), undefined);
  }
});
