// Fills `dist` with what the package holds: the code as one file, the grammars and the licences.

import * as fs from "node:fs";
import * as path from "node:path";
import { buildSync } from "esbuild";

import { asm } from "../grammars/asm";
import { hdl } from "../grammars/hdl";
import { jack } from "../grammars/jack";
import { tst } from "../grammars/tst";
import { vm } from "../grammars/vm";

/** Gives the files that went into it. */
function writeCode(): string[] {
  const { metafile } = buildSync({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    external: ["vscode"],
    platform: "node",
    target: "node20",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function writeGrammars(): void {
  const grammars = { jack, "hack-vm": vm, "hack-asm": asm, "hack-hdl": hdl, "hack-tst": tst };
  fs.mkdirSync("dist/grammars");
  for (const [language, patterns] of Object.entries(grammars)) {
    const grammar = { scopeName: `source.${language}`, patterns };
    fs.writeFileSync(`dist/grammars/${language}.json`, JSON.stringify(grammar, null, 2));
  }
}

function writeLicences(bundledFiles: string[]): void {
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) {
    fs.copyFileSync(path.join("../../..", name), path.join("dist", name));
  }
  const packages = new Set(
    bundledFiles.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []),
  );
  const notices = [...packages].sort().map((folder) => {
    const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} is bundled, and has no licence file`);
    return `==== ${folder.replace(/.*node_modules\//, "")}\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
  });
  fs.writeFileSync("dist/THIRD-PARTY-NOTICES", notices.join("\n"));
}

fs.rmSync("dist", { recursive: true, force: true });
writeLicences(writeCode());
writeGrammars();
