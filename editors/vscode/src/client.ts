import { spawn, type ChildProcess } from "node:child_process";

import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

/** A client that can be ended in any state. The library's own waits for a server that never answers. */
export class Client extends LanguageClient {
  private readonly processes: ChildProcess[];
  private isEnded = false;

  constructor(command: string, cwd: string, options: LanguageClientOptions) {
    const processes: ChildProcess[] = [];
    const start = () => {
      const started = spawn(command, { cwd });
      processes.push(started);
      return Promise.resolve(started);
    };
    super("mlir-analyzer", start, options);
    this.processes = processes;
  }

  async end(): Promise<void> {
    this.isEnded = true;
    // It gives up after two seconds.
    if (this.isRunning()) await this.dispose().catch(() => undefined);
    this.diagnostics?.dispose();
    for (const started of this.processes) started.kill("SIGKILL");
  }

  protected override async handleConnectionClosed(): Promise<void> {
    if (!this.isEnded) await super.handleConnectionClosed();
  }

  override error(message: string, data?: unknown, showNotification?: boolean | "force"): void {
    super.error(message, data, this.isEnded ? false : showNotification);
  }
}
