// Keeps `hack lsp` running.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { isManifest } from "./program";
import { PATH_SETTING, reportBinary, requireBinary } from "./toolchain";

const LANGUAGES = ["jack", "hack-vm", "hack-asm", "hack-hdl"];

export class Server {
  private readonly log = vscode.window.createOutputChannel("Hack", { log: true });
  private client?: LanguageClient;
  private isWanted = false;
  /** Starts and stops wait their turn, so that two servers never run at once. */
  private turn = Promise.resolve();

  constructor({ subscriptions }: vscode.ExtensionContext) {
    subscriptions.push(
      this.log,
      vscode.commands.registerCommand("hack.restartServer", () => this.restart()),
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (this.isWanted && change.affectsConfiguration(PATH_SETTING)) void this.restart();
      }),
    );
    vscode.workspace.textDocuments.forEach((document) => this.startFor(document));
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const client = this.client;
      this.client = undefined;
      if (client?.needsStop()) await client.dispose();
    });
  }

  /** Someone who only reads a script needs no binary, and is not asked for one. */
  private startFor({ languageId, uri }: vscode.TextDocument): void {
    const isServed = uri.scheme === "file" && (LANGUAGES.includes(languageId) || isManifest(uri.fsPath));
    if (isServed && !this.isWanted) void this.restart();
  }

  private restart(): Promise<void> {
    this.isWanted = true;
    void this.stop();
    return this.inTurn(() => this.start());
  }

  private inTurn(job: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(job).catch((error: unknown) => this.log.error(String(error))));
  }

  private async start(): Promise<void> {
    const command = requireBinary();
    if (!command) return;
    try {
      // The client would start a wrong binary five times, and then speak only of crashes.
      await promisify(execFile)(command, ["lsp", "--help"], { timeout: 20_000 });
    } catch (error) {
      void reportBinary(`${command} has no language server. Install a newer hack, or set ${PATH_SETTING}.`);
      throw error;
    }
    const documentSelector = [
      ...LANGUAGES.map((language) => ({ scheme: "file", language })),
      { scheme: "file", pattern: "**/hack.toml" },
    ];
    this.log.info(`Starting ${command} lsp`);
    this.client = new LanguageClient(
      "hack",
      "Hack",
      { command, args: ["lsp"] },
      { documentSelector, outputChannel: this.log },
    );
    await this.client.start();
  }
}
