import * as vscode from "vscode";

import { MLIR_DOCUMENTS, type Server } from "./server";
import type { FromPage, ShapeFlow, ToPage } from "./shape-flow";

const PAUSE_IN_TYPING_MS = 150;

/** The "Shape flow" panel. It follows the cursor of the MLIR editor that was last active. */
export class ShapeFlowPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private editor: vscode.TextEditor | undefined;
  private timer: NodeJS.Timeout | undefined;
  private request = new vscode.CancellationTokenSource();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {}

  show(): void {
    this.panel ??= this.open();
    this.panel.reveal(undefined, true);
    this.follow(vscode.window.activeTextEditor);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private open(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      "mlir-analyzer.shapeFlow",
      "Shape flow",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [assets] },
    );
    panel.webview.html = page(panel.webview, assets);

    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => {
        if (message.kind === "ready") this.refreshSoon();
        else void this.jump(new vscode.Position(message.to.line, message.to.character));
      }),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.follow(editor);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(this.refreshIfFollowed.bind(this)),
      vscode.workspace.onDidCloseTextDocument((document) => {
        this.refreshIfFollowed({ document });
      }),
      this.server.onDidChangeStatus(this.refreshSoon.bind(this)),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      clearTimeout(this.timer);
      this.request.cancel();
      this.panel = undefined;
    });
    return panel;
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor === undefined || !vscode.languages.match(MLIR_DOCUMENTS, editor.document)) return;
    this.editor = editor;
    this.refreshSoon();
  }

  private refreshIfFollowed({ document }: { document: vscode.TextDocument }): void {
    if (document === this.editor?.document) this.refreshSoon();
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    this.request.cancel();
    const { token } = (this.request = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => void this.refresh(token), PAUSE_IN_TYPING_MS);
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    const content = await this.content(token).catch((error: unknown) => notice(`No shape flow: ${String(error)}`));
    if (!token.isCancellationRequested) await this.panel?.webview.postMessage(content);
  }

  private async content(token: vscode.CancellationToken): Promise<ToPage> {
    const client = this.server.runningClient;
    if (client === undefined) return notice("The server is not running.");
    if (this.editor === undefined || this.editor.document.isClosed) return notice("Open an MLIR file.");
    const { document, selection } = this.editor;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    const flow = await client.sendRequest<ShapeFlow | null>("mlir-analyzer/shapeFlow", place, token);
    return flow?.nodes.length ? { kind: "flow", flow } : notice("Put the cursor on an op.");
  }

  private async jump(position: vscode.Position): Promise<void> {
    if (this.editor === undefined) return;
    const { document, viewColumn = vscode.ViewColumn.One } = this.editor;
    await vscode.window.showTextDocument(document, { viewColumn, selection: new vscode.Range(position, position) });
  }
}

function notice(text: string): ToPage {
  return { kind: "notice", text };
}

// No text from a file is in this page. It arrives in messages, and the script sets it as text.
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address("page.css")}">
    <title>Shape flow</title>
  </head>
  <body>
    <script src="${address("page.js")}"></script>
  </body>
</html>`;
}
