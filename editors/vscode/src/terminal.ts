import { spawn, type ChildProcess } from "node:child_process";

import * as vscode from "vscode";

const CTRL_C = "\x03";

export interface Run {
  title: string;
  program: string;
  arguments: string[];
  folder: string;
}

/** Shows a program's output in a terminal. Neither a shell nor a task is involved, as both would expand a file's name. */
export function runInTerminal(run: Run): void {
  const output = new vscode.EventEmitter<string>();
  const write = (text: string) => {
    output.fire(text.replace(/\r?\n/g, "\r\n"));
  };
  let child: ChildProcess | undefined;
  const pty: vscode.Pseudoterminal = {
    onDidWrite: output.event,
    open() {
      write(`${[run.program, ...run.arguments].join(" ").replace(/\p{Cc}/gu, "?")}\n\n`);
      const env = { ...process.env, CLICOLOR_FORCE: "1" };
      child = spawn(run.program, run.arguments, { cwd: run.folder, env, stdio: ["ignore", "pipe", "pipe"] });
      for (const stream of [child.stdout, child.stderr]) stream?.setEncoding("utf8").on("data", write);
      child.on("error", ({ message }) => {
        write(`Cannot run it: ${message}\n`);
      });
      child.on("close", (code, signal) => {
        write(`\nEnded with ${signal ?? `code ${String(code)}`}.\n`);
      });
    },
    handleInput(keys) {
      if (keys.includes(CTRL_C)) child?.kill("SIGINT");
    },
    close() {
      child?.kill();
    },
  };
  vscode.window.terminals.find(({ name }) => name === run.title)?.dispose();
  vscode.window.createTerminal({ name: run.title, pty }).show(true);
}
