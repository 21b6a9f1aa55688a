import { execFile } from "node:child_process";
import { isDeepStrictEqual, promisify } from "node:util";

import * as vscode from "vscode";
import { State, type LanguageClient, type Middleware } from "vscode-languageclient/node";

import { Client } from "./client";
import { MLIR_DOCUMENTS, unlinked } from "./documents";
import { serverPath } from "./server-path";
import { COMPILER, complainAbout, ownCommand, SERVER_PATH, trustedFolder, withFolder } from "./settings";

export type Status = { kind: "starting" } | { kind: "running"; version: string } | { kind: "stopped"; reason: string };

interface Launch {
  command: string;
  compiler: string | undefined;
}

/** Runs the language server, one process at a time. */
export class Server {
  status: Status = { kind: "starting" };
  private readonly statusChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeStatus = this.statusChanged.event;

  private client: Client | undefined;
  private launch: Launch | undefined;
  private attempt = new AbortController();
  private stopping = Promise.resolve();
  /** The settings page saves a path after each few keys. All that fail in a row get one message. */
  private hasComplained = false;

  constructor(
    private readonly extensionFolder: string,
    private readonly log: vscode.OutputChannel,
    private readonly middleware: Middleware,
  ) {}

  get runningClient(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** The program, which is also the command line. */
  get command(): string {
    return serverPath({
      setting: vscode.workspace.getConfiguration().get<string | null>(SERVER_PATH) ?? "",
      extensionFolder: this.extensionFolder,
      trustedFolder: trustedFolder(),
    });
  }

  /** Waits while the server starts. */
  async whenRunning(): Promise<LanguageClient> {
    while (this.status.kind === "starting") {
      await new Promise<void>((resolve) => {
        const listener = this.onDidChangeStatus(() => {
          listener.dispose();
          resolve();
        });
      });
    }
    if (this.runningClient === undefined) throw new Error("The server is not running.");
    return this.runningClient;
  }

  stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.attempt.abort();
    return (this.stopping = this.stopping.then(() => client?.end()));
  }

  async restart(): Promise<void> {
    const [launch, stopped] = [(this.launch = this.configured()), this.stop()];
    const { signal } = (this.attempt = new AbortController());
    this.setStatus({ kind: "starting" });
    await stopped;
    const version = await this.versionOf(launch.command, signal);
    if (version !== undefined && !signal.aborted) this.start(launch, version);
  }

  async followSettings(): Promise<void> {
    if (!isDeepStrictEqual(this.configured(), this.launch)) await this.restart();
  }

  private configured(): Launch {
    const compiler = ownCommand(COMPILER);
    return { command: this.command, compiler: compiler && withFolder(compiler) };
  }

  private async versionOf(command: string, signal: AbortSignal): Promise<string | undefined> {
    // Windows looks for a bare name in the working folder first, so that must not be the workspace.
    const options = { cwd: this.extensionFolder, timeout: 30_000, signal };
    let fault = `"${command}" is not mlir-analyzer.`;
    try {
      const version = (await promisify(execFile)(command, ["--version"], options)).stdout.trim();
      if (version.startsWith("mlir-analyzer ")) return version;
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      this.log.appendLine(message);
      fault = `Cannot run the server "${command}"${code === "ENOENT" ? ": not found" : ""}.`;
    }
    if (!signal.aborted) this.reportUnusable(fault);
    return undefined;
  }

  private start({ command, compiler }: Launch, version: string): void {
    const client = new Client(command, this.extensionFolder, {
      documentSelector: MLIR_DOCUMENTS,
      outputChannel: this.log,
      middleware: this.middleware,
      initializationOptions: { compiler, showsResults: true },
    });
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      if (newState === State.Running) this.setStatus({ kind: "running", version });
      if (newState === State.Stopped) this.setStatus({ kind: "stopped", reason: "The server has stopped." });
    });
    this.client = client;
    this.hasComplained = false;
    this.log.appendLine(`Starting ${command}`);
    client.start().catch((error: unknown) => {
      if (client === this.client) this.setStatus({ kind: "stopped", reason: String(error) });
    });
  }

  private reportUnusable(reason: string): void {
    this.setStatus({ kind: "stopped", reason });
    if (!this.hasComplained) void complainAbout(SERVER_PATH, unlinked(reason));
    this.hasComplained = true;
  }

  private setStatus(status: Status): void {
    if (status.kind === "running") this.log.appendLine(`Running ${status.version}`);
    if (status.kind === "stopped") this.log.appendLine(status.reason);
    this.status = status;
    this.statusChanged.fire();
  }
}
