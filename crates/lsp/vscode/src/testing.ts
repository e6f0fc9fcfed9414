// Runs `hack test` in a terminal.

import * as path from "node:path";
import * as vscode from "vscode";

import type { OpenFile } from "./openFile";
import { testsOf } from "./program";
import { requireBinary } from "./toolchain";

export function registerTesting({ subscriptions }: vscode.ExtensionContext, openFile: OpenFile): void {
  const command = (name: string, flags: string[]): vscode.Disposable =>
    vscode.commands.registerCommand(name, async (named?: vscode.Uri) =>
      runTests(await openFile.saved(named), flags),
    );
  subscriptions.push(command("hack.test", []), command("hack.testWithCoverage", ["--coverage"]));
}

async function runTests(file: vscode.Uri | undefined, flags: string[]): Promise<void> {
  const tests = file && testsOf(file.fsPath);
  if (!tests) {
    void vscode.window.showErrorMessage("Open a .tst script, or a saved file of the program to test.");
    return;
  }
  const binary = requireBinary();
  if (!binary) return;
  const name = path.basename(tests.path);
  // No shell reads these words, so they need no quoting.
  const words = ["test", ...flags, ...tests.flags, "--", name];
  const execution = new vscode.ProcessExecution(binary, words, { cwd: path.dirname(tests.path) });
  const scope = vscode.workspace.getWorkspaceFolder(file) ?? vscode.TaskScope.Workspace;
  const task = new vscode.Task({ type: "process" }, scope, `test ${name}`, "hack", execution, []);
  task.presentationOptions = { clear: true, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}
