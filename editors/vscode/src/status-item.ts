import * as vscode from "vscode";

import { Debounced } from "./debounced";
import { isMlir, onDidChangeAnalysis } from "./documents";
import type { Server, Status } from "./server";

const ICONS = { starting: "loading~spin", running: "check", stopped: "error" };
const PAUSE_IN_TYPING_MS = 400;
const LINKS = { restartServer: "Restart", showLogs: "Show logs", importDialects: "Import dialects" };

/** The answer to `mlir-analyzer/coverage`. */
interface Coverage {
  ops: number;
  unchecked: number;
  percent: number;
  advice: string[];
}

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

function explain({ ops, unchecked, advice }: Coverage): string[] {
  if (unchecked === 0) return ["Every op is checked."];
  return [`${String(unchecked)} of ${String(ops)} ops are unchecked:`, ...advice];
}

function tooltip(paragraphs: string[]): vscode.MarkdownString {
  const text = new vscode.MarkdownString();
  for (const paragraph of paragraphs) text.appendText(paragraph.replaceAll("`", "")).appendMarkdown("\n\n");
  const links = Object.entries(LINKS).map(([command, title]) => `[${title}](command:mlir-analyzer.${command})`);
  text.isTrusted = { enabledCommands: Object.keys(LINKS).map((command) => `mlir-analyzer.${command}`) };
  return text.appendMarkdown(links.join(" | "));
}

/** Shows the server's state while an MLIR file is on screen, and how much of that file is checked. */
export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "mlir-analyzer";
  item.command = "mlir-analyzer.showLogs";
  let document: vscode.TextDocument | undefined;

  const show = (coverage?: Coverage | null) => {
    const { status } = server;
    const paragraphs = [describe(status), ...(coverage?.ops ? explain(coverage) : [])];
    const share = coverage?.ops ? `: ${String(coverage.percent)}% checked` : "";
    item.text = `$(${coverage?.unchecked ? "info" : ICONS[status.kind]}) mlir-analyzer${share}`;
    item.tooltip = tooltip(paragraphs);
    item.accessibilityInformation = { label: paragraphs.join(" ") };
    item.backgroundColor =
      status.kind === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  const count = new Debounced(PAUSE_IN_TYPING_MS, async (token) => {
    const client = server.runningClient;
    if (client === undefined || document === undefined) return;
    const params = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const coverage = await client
      .sendRequest<Coverage | null>("mlir-analyzer/coverage", params, token)
      .catch(() => null);
    if (!token.isCancellationRequested) show(coverage);
  });
  const follow = () => {
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const before = document;
    document = editors.find((editor) => editor !== undefined && isMlir(editor.document))?.document;
    if (document === undefined) item.hide();
    else item.show();
    if (document !== before) startAnew();
  };
  const startAnew = () => {
    show();
    count.ask();
  };
  show();
  follow();
  return vscode.Disposable.from(
    item,
    count,
    server.onDidChangeStatus(startAnew),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeVisibleTextEditors(follow),
    // A change of language is reported as an opening.
    vscode.workspace.onDidOpenTextDocument(follow),
    onDidChangeAnalysis((uri) => {
      if (uri.toString() === document?.uri.toString()) count.ask();
    }),
  );
}
