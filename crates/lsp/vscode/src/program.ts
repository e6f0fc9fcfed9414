// Which program a file belongs to.

import * as fs from "node:fs";
import * as path from "node:path";

/** A PATH of the command line, with the flags that go with it. */
export interface Target {
  path: string;
  flags: string[];
}

const extensionOf = (file: string): string => path.extname(file).toLowerCase();

export const isScript = (file: string): boolean => extensionOf(file) === ".tst";
export const isManifest = (file: string): boolean => path.basename(file) === "hack.toml";

/** What F5 runs. */
export function programOf(file: string): Target | undefined {
  const folder = path.dirname(file);
  switch (extensionOf(file)) {
    case ".jack":
      return { path: isFolderOfTests(folder) ? path.dirname(folder) : folder, flags: [] };
    case ".vm":
      // Nothing can call code with no function, as in project 7, so its neighbours are other programs.
      if (!declaresFunction(file)) return { path: file, flags: [] };
      // Otherwise `X.jack` would win over the open file, and no breakpoint in that would be met.
      return { path: folder, flags: hasFile(folder, ".jack") ? ["--prefer", "vm"] : [] };
    case ".asm":
    case ".hack":
      return { path: file, flags: [] };
    default:
      return isManifest(file) ? { path: folder, flags: [] } : undefined;
  }
}

/** What `hack test` is given: a script, or the folder that holds a program's tests and scripts. */
export function testsOf(file: string): Target | undefined {
  if (isScript(file)) return { path: file, flags: [] };
  const program = programOf(file);
  return program?.path === file ? { ...program, path: path.dirname(file) } : program;
}

function isFolderOfTests(folder: string): boolean {
  const isProgram = ["Main.jack", "Main.vm"].some((name) => fs.existsSync(path.join(folder, name)));
  return path.basename(folder) === "tests" && !isProgram && hasFile(path.dirname(folder), ".jack", ".vm");
}

function hasFile(folder: string, ...extensions: string[]): boolean {
  try {
    return fs
      .readdirSync(folder)
      .some((name) => !name.startsWith(".") && extensions.includes(extensionOf(name)));
  } catch {
    return false;
  }
}

function declaresFunction(file: string): boolean {
  try {
    // Without its zero bytes, UTF-16 reads well enough.
    const text = fs.readFileSync(file, "latin1").replaceAll("\0", "");
    return /^[^\w\n]*function\s/m.test(text.replace(/\/\/.*|\/\*[^]*?(?:\*\/|$)/g, " "));
  } catch {
    // `hack` will say why it cannot be read.
    return false;
  }
}
