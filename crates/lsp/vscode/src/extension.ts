import type * as vscode from "vscode";

import { registerDebugging } from "./debugging";
import { OpenFile } from "./openFile";
import { Server } from "./server";
import { registerTesting } from "./testing";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const openFile = new OpenFile(context);
  registerDebugging(context, openFile);
  registerTesting(context, openFile);
  server = new Server(context);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
