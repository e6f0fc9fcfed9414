// Runs and debugs programs through `hack dap`.

import * as path from "node:path";
import * as vscode from "vscode";

import { expressionAt, LANGUAGES_WITH_EXPRESSIONS } from "./expression";
import type { OpenFile } from "./openFile";
import { isScript, programOf } from "./program";
import { requireBinary } from "./toolchain";

const TYPE = "hack";
const NO_DISPLAY =
  "There is no display, so there is no window. At a stop, `screenshot FILE.png` saves the screen.";

interface Launch extends vscode.DebugConfiguration {
  program?: string;
  args?: string[];
  cwd?: string;
  headless?: boolean;
}

export function registerDebugging({ subscriptions }: vscode.ExtensionContext, openFile: OpenFile): void {
  const start = async (named: vscode.Uri | undefined, noDebug: boolean): Promise<void> => {
    const file = await openFile.saved(named);
    const launch = withProgramOf(file, unnamedLaunch());
    if (file && launch)
      await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), launch, { noDebug });
  };
  subscriptions.push(
    vscode.commands.registerCommand("hack.run", (named?: vscode.Uri) => start(named, true)),
    vscode.commands.registerCommand("hack.debug", (named?: vscode.Uri) => start(named, false)),
    vscode.debug.registerDebugConfigurationProvider(TYPE, {
      // With no `launch.json`, the configuration is empty.
      resolveDebugConfiguration: (_, given) => ({ ...unnamedLaunch(), ...given }),
      // This comes second, so that a `${` in a file's name is not taken for a variable.
      async resolveDebugConfigurationWithSubstitutedVariables(folder, given: Launch) {
        const file = await openFile.saved();
        if (!given.program && file && isScript(file.fsPath)) {
          await vscode.commands.executeCommand("hack.test");
          return undefined;
        }
        const launch = given.program ? given : withProgramOf(file, given);
        if (!launch || !requireBinary()) return undefined;
        return { ...launch, cwd: workingFolder(launch, folder), headless: launch.headless ?? !hasDisplay() };
      },
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor() {
        const binary = requireBinary();
        return binary ? new vscode.DebugAdapterExecutable(binary, ["dap"]) : undefined;
      },
    }),
    vscode.debug.onDidStartDebugSession(({ type }) => {
      if (type === TYPE && !hasDisplay()) vscode.debug.activeDebugConsole.appendLine(NO_DISPLAY);
    }),
    vscode.languages.registerEvaluatableExpressionProvider(LANGUAGES_WITH_EXPRESSIONS, {
      provideEvaluatableExpression(document, { line, character }) {
        const columns = expressionAt(document.languageId, document.lineAt(line).text, character);
        return (
          columns && new vscode.EvaluatableExpression(new vscode.Range(line, columns[0], line, columns[1]))
        );
      },
    }),
  );
}

function unnamedLaunch(): Launch {
  // By default only a window's first run shows the console, where the program's text goes.
  return {
    type: TYPE,
    request: "launch",
    name: "Open program",
    internalConsoleOptions: "openOnSessionStart",
  };
}

/** If there is none, the user has been told. */
function withProgramOf(file: vscode.Uri | undefined, launch: Launch): Launch | undefined {
  const program = file && programOf(file.fsPath);
  if (!program) {
    void vscode.window.showErrorMessage("Open a saved .jack, .vm, .asm or .hack file of the program to run.");
    return undefined;
  }
  const args = [...program.flags, ...(launch.args ?? [])];
  return { ...launch, name: path.basename(program.path), program: program.path, args };
}

/** Without a workspace, screenshots and the like go beside the program. */
function workingFolder({ cwd, program }: Launch, folder?: vscode.WorkspaceFolder): string | undefined {
  if (folder) return path.resolve(folder.uri.fsPath, cwd ?? "");
  return cwd ?? (program && path.isAbsolute(program) ? path.dirname(program) : undefined);
}

/** There is none over SSH or in a container. */
function hasDisplay(): boolean {
  return (
    ["win32", "darwin"].includes(process.platform) ||
    Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
  );
}
