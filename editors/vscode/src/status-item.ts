import * as vscode from "vscode";

import type { Server, Status } from "./server";

const ICONS = { starting: "loading~spin", running: "check", stopped: "error" };

function describe(status: Status): string {
  switch (status.kind) {
    case "starting":
      return "The server is starting.";
    case "running":
      return `${status.version} is running.`;
    case "stopped":
      return status.reason;
  }
}

function tooltip(status: Status): vscode.MarkdownString {
  const text = new vscode.MarkdownString()
    .appendText(describe(status))
    .appendMarkdown("\n\n[Restart](command:mlir-analyzer.restartServer) | [Show logs](command:mlir-analyzer.showLogs)");
  text.isTrusted = { enabledCommands: ["mlir-analyzer.restartServer", "mlir-analyzer.showLogs"] };
  return text;
}

/** Shows the server's state while an MLIR file is on screen. */
export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "mlir-analyzer";
  item.command = "mlir-analyzer.showLogs";

  const update = () => {
    const { status } = server;
    item.text = `$(${ICONS[status.kind]}) mlir-analyzer`;
    item.tooltip = tooltip(status);
    item.accessibilityInformation = { label: describe(status) };
    item.backgroundColor =
      status.kind === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    if (vscode.window.visibleTextEditors.some(({ document }) => document.languageId === "mlir")) item.show();
    else item.hide();
  };
  update();
  return vscode.Disposable.from(
    item,
    server.onDidChangeStatus(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    // A change of language is reported as an opening.
    vscode.workspace.onDidOpenTextDocument(update),
  );
}
