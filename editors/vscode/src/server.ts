import { execFile } from "node:child_process";
import { promisify } from "node:util";

import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";

import { serverPath } from "./server-path";

export const MLIR_DOCUMENTS = [
  { language: "mlir", scheme: "file" },
  { language: "mlir", scheme: "untitled" },
];

export type Status = { kind: "starting" } | { kind: "running"; version: string } | { kind: "stopped"; reason: string };

const PATH_SETTING = "mlir-analyzer.server.path";

/** Runs the language server, one process at a time. */
export class Server {
  status: Status = { kind: "starting" };
  private readonly statusChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeStatus = this.statusChanged.event;

  private client: LanguageClient | undefined;
  private command: string | undefined;
  private lastTransition = Promise.resolve();

  constructor(
    private readonly extensionFolder: string,
    private readonly log: vscode.OutputChannel,
  ) {}

  get runningClient(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      // After a crash the client starts the server anew, and cannot be stopped until that is done.
      if (client?.state === State.Starting) await client.start();
      if (client?.isRunning()) await client.dispose();
    });
  }

  restart(): Promise<void> {
    const command = (this.command = this.configuredCommand());
    void this.stop();
    return this.enqueue(() => this.start(command));
  }

  async followSettings(): Promise<void> {
    if (this.configuredCommand() !== this.command) await this.restart();
  }

  private configuredCommand(): string {
    return serverPath({
      setting: vscode.workspace.getConfiguration().get<string | null>(PATH_SETTING) ?? "",
      extensionFolder: this.extensionFolder,
      trustedFolder: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
    });
  }

  private enqueue(transition: () => Promise<void>): Promise<void> {
    this.lastTransition = this.lastTransition.then(transition).catch((error: unknown) => {
      this.setStatus({ kind: "stopped", reason: String(error) });
    });
    return this.lastTransition;
  }

  private async start(command: string): Promise<void> {
    this.setStatus({ kind: "starting" });
    // Windows looks for a bare name in the working folder first, so that must not be the workspace.
    const options = { cwd: this.extensionFolder };
    let version: string;
    try {
      version = (await promisify(execFile)(command, ["--version"], { ...options, timeout: 30_000 })).stdout.trim();
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      void this.reportUnusable(`Cannot run the server "${command}": ${code === "ENOENT" ? "not found" : message}.`);
      return;
    }
    // Another program might never answer, and would hold up every restart.
    if (!version.startsWith("mlir-analyzer ")) {
      void this.reportUnusable(`"${command}" is not mlir-analyzer.`);
      return;
    }

    const client = new LanguageClient(
      "mlir-analyzer",
      { command, options },
      { documentSelector: MLIR_DOCUMENTS, outputChannel: this.log },
    );
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      if (newState === State.Running) this.setStatus({ kind: "running", version });
      if (newState === State.Stopped) this.setStatus({ kind: "stopped", reason: "The server has stopped." });
    });
    this.client = client;
    this.log.appendLine(`Starting ${command}`);
    await client.start();
  }

  private async reportUnusable(reason: string): Promise<void> {
    this.setStatus({ kind: "stopped", reason });
    const advice = `Correct the setting ${PATH_SETTING}, or clear it to use the bundled server.`;
    if (await vscode.window.showErrorMessage(`${reason} ${advice}`, "Open settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
    }
  }

  private setStatus(status: Status): void {
    if (status.kind === "running") this.log.appendLine(`Running ${status.version}`);
    if (status.kind === "stopped") this.log.appendLine(status.reason);
    this.status = status;
    this.statusChanged.fire();
  }
}
