// Finds the `hack` binary.

import * as fs from "node:fs";
import * as path from "node:path";

export interface Surroundings {
  /** The value of `hack.path`. */
  setting: string;
  env: NodeJS.ProcessEnv;
  home: string;
  /** Where a relative setting starts. An untrusted folder must not supply the binary. */
  trustedFolder?: string;
}

const SUFFIX = process.platform === "win32" ? ".exe" : "";

/** Gives an absolute path, so that the folder it is started in cannot change which file runs. */
export function findBinary(surroundings: Surroundings): string | undefined {
  return candidates(surroundings)
    .filter((file) => path.isAbsolute(file))
    .map((file) => (file.toLowerCase().endsWith(SUFFIX) ? file : file + SUFFIX))
    .find(isExecutable);
}

function candidates({ setting, env, home, trustedFolder }: Surroundings): string[] {
  if (/^~[\\/]/.test(setting)) return [path.join(home, setting.slice(2))];
  if (/[\\/]/.test(setting)) return [trustedFolder ? path.resolve(trustedFolder, setting) : setting];
  // An editor that was started from a desktop often lacks Cargo's folder on its PATH.
  const cargoBin = path.join(env.CARGO_HOME || path.join(home, ".cargo"), "bin");
  const folders = [...(env.PATH ?? "").split(path.delimiter), cargoBin];
  return folders.map((folder) => path.join(folder, setting || "hack"));
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
