import * as vscode from "vscode";

import { Debounced } from "./debounced";
import { fileName, isMlir, onDidChangeAnalysis } from "./documents";
import type { Server } from "./server";
import type { FromPage, ShapeFlow, ToPage } from "./shape-flow";

const PAUSE_IN_TYPING_MS = 150;

/** The "Shape flow" panel. It follows the cursor of the MLIR editor that was last active. */
export class ShapeFlowPanel implements vscode.Disposable, vscode.WebviewPanelSerializer {
  static readonly TYPE = "mlir-analyzer.shapeFlow";

  private panel: vscode.WebviewPanel | undefined;
  private editor: vscode.TextEditor | undefined;
  private readonly refresh = new Debounced(PAUSE_IN_TYPING_MS, this.send.bind(this));

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {}

  show(): void {
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (!this.panel) this.adopt(vscode.window.createWebviewPanel(ShapeFlowPanel.TYPE, "Shape flow", beside));
    this.panel?.reveal(undefined, true);
    this.follow(vscode.window.activeTextEditor);
  }

  /** After the window is loaded anew. */
  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    this.panel?.dispose();
    this.adopt(panel);
    this.followWhatIsShown();
    return Promise.resolve();
  }

  dispose(): void {
    this.refresh.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    this.panel = panel;
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = page(panel.webview, assets);

    const listeners = vscode.Disposable.from(
      this.refresh,
      panel.webview.onDidReceiveMessage((message: FromPage) => {
        if (message.kind === "ready") this.refresh.ask();
        else void this.jump(new vscode.Position(message.to.line, message.to.character));
      }),
      vscode.window.onDidChangeActiveTextEditor(this.follow.bind(this)),
      vscode.window.onDidChangeVisibleTextEditors(this.followWhatIsShown.bind(this)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      onDidChangeAnalysis(this.refreshIfFollowed.bind(this)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.refreshIfFollowed(uri);
      }),
      this.server.onDidChangeStatus(this.refresh.ask),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = undefined;
    });
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor === undefined || !isMlir(editor.document)) return;
    this.editor = editor;
    this.refresh.ask();
  }

  private followWhatIsShown(): void {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    if (this.editor && visibleTextEditors.includes(this.editor)) return;
    this.follow([activeTextEditor, ...visibleTextEditors].find((editor) => editor && isMlir(editor.document)));
  }

  private refreshIfFollowed(uri: vscode.Uri): void {
    if (uri.toString() === this.editor?.document.uri.toString()) this.refresh.ask();
  }

  private async send(token: vscode.CancellationToken): Promise<void> {
    const content = await this.content(token).catch((error: unknown) => notice(`No shape flow: ${String(error)}`));
    if (token.isCancellationRequested || this.panel === undefined) return;
    this.panel.title = content.kind === "flow" ? `Shape flow: ${content.file}` : "Shape flow";
    await this.panel.webview.postMessage(content);
  }

  private async content(token: vscode.CancellationToken): Promise<ToPage> {
    const client = await this.server.whenRunning();
    if (this.editor === undefined || this.editor.document.isClosed) return notice("Open an MLIR file.");
    const { document, selection } = this.editor;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    const flow = await client.sendRequest<ShapeFlow | null>("mlir-analyzer/shapeFlow", place, token);
    return flow?.nodes.length
      ? { kind: "flow", file: fileName(document.uri), flow }
      : notice("Put the cursor on an op.");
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
