// The `hack` binary that the settings choose, and what to tell a user who has none.

import * as os from "node:os";
import * as vscode from "vscode";

import { findBinary } from "./binary";

export const PATH_SETTING = "hack.path";

/** If there is none, the user has been told. */
export function requireBinary(): string | undefined {
  const setting = vscode.workspace.getConfiguration().get(PATH_SETTING, "").trim();
  const trustedFolder = vscode.workspace.isTrusted
    ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath
    : undefined;
  const binary = findBinary({ setting, env: process.env, home: os.homedir(), trustedFolder });
  if (!binary) {
    void reportBinary(
      setting
        ? `The setting ${PATH_SETTING} is "${setting}", which is not a program. Correct it, or clear it to search PATH.`
        : `"hack" is not on PATH or in Cargo's bin folder. Install it with "cargo install --path ." in its ` +
            `checkout, or set ${PATH_SETTING}.`,
    );
  }
  return binary;
}

export async function reportBinary(problem: string): Promise<void> {
  const [settings, retry] = ["Open Settings", "Try Again"];
  const choice = await vscode.window.showErrorMessage(problem, settings, retry);
  if (choice === settings)
    await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
  if (choice === retry) await vscode.commands.executeCommand("hack.restartServer");
}
