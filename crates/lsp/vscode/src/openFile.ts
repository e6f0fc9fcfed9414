// The file that a command is about.

import * as fs from "node:fs";
import * as vscode from "vscode";

import { testsOf } from "./program";

/**
 * A look at the OS, the output or `launch.json` does not change the program, so this is the last file
 * of a program, or script, that had the focus.
 */
export class OpenFile {
  private last?: vscode.Uri;

  constructor({ subscriptions }: vscode.ExtensionContext) {
    subscriptions.push(vscode.window.onDidChangeActiveTextEditor(() => this.follow()));
    this.follow();
  }

  /** Saves all files first, as `hack` reads the disk. A button in an editor's title names its own file. */
  async saved(named?: vscode.Uri): Promise<vscode.Uri | undefined> {
    await vscode.workspace.saveAll();
    return named && isUsers(named) ? named : this.last;
  }

  private follow(): void {
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (uri && isUsers(uri)) this.last = uri;
    else if (uri && isBuiltIn(uri)) {
      // By default the editor ignores a file's permissions until it is saved.
      void vscode.commands.executeCommand("workbench.action.files.setActiveEditorReadonlyInSession");
    }
  }
}

function isUsers(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && testsOf(uri.fsPath) !== undefined && !isBuiltIn(uri);
}

/** The server shows the OS and generated classes as read-only files in a cache folder. */
function isBuiltIn(uri: vscode.Uri): boolean {
  if (uri.scheme !== "file" || !uri.path.endsWith(".jack") || vscode.workspace.getWorkspaceFolder(uri))
    return false;
  const status = fs.statSync(uri.fsPath, { throwIfNoEntry: false });
  return status !== undefined && (status.mode & 0o222) === 0;
}
