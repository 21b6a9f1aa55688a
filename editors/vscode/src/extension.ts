import * as vscode from "vscode";

import { registerBytecode } from "./bytecode";
import { importDialects, offerCheckOfLargeFiles, putOnPath } from "./command-line";
import { Debounced } from "./debounced";
import { suggestOnTypePlaceholders } from "./placeholders";
import { Results } from "./results";
import { registerTestLens } from "./run-test";
import { Server } from "./server";
import { ShapeFlowPanel } from "./shape-flow-panel";
import { createStatusItem } from "./status-item";

const PAUSE_IN_SETTING_MS = 1000;
/** Each of our commands that runs one of the server's at the cursor. */
const AT_THE_CURSOR = { extractOp: "extract", followOpBack: "followBack", followOpForward: "followForward" };

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("mlir-analyzer");
  const results = new Results();
  const server = (running = new Server(context.extensionPath, log, {
    executeCommand: async (command, values, next) => results.show(await next(command, values)),
  }));
  const shapeFlow = new ShapeFlowPanel(context.extensionUri, server);
  const settings = new Debounced(PAUSE_IN_SETTING_MS, () => server.followSettings());

  putOnPath(context);
  context.subscriptions.push(
    log,
    results,
    shapeFlow,
    settings,
    createStatusItem(server),
    offerCheckOfLargeFiles(server, context.extensionPath),
    registerBytecode(server),
    registerTestLens(),
    suggestOnTypePlaceholders(),
    ...Object.entries(AT_THE_CURSOR).map(([ours, theirs]) => registerAtTheCursor(server, ours, theirs)),
    vscode.commands.registerCommand("mlir-analyzer.restartServer", () => server.restart()),
    vscode.commands.registerCommand("mlir-analyzer.showLogs", () => {
      log.show(true);
    }),
    vscode.commands.registerCommand("mlir-analyzer.showShapeFlow", shapeFlow.show.bind(shapeFlow)),
    vscode.commands.registerCommand("mlir-analyzer.importDialects", importDialects.bind(null, server)),
    vscode.window.registerWebviewPanelSerializer(ShapeFlowPanel.TYPE, shapeFlow),
    vscode.workspace.onDidChangeConfiguration(settings.ask),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.followSettings()),
  );
  await server.restart();
}

function registerAtTheCursor(server: Server, ours: string, theirs: string): vscode.Disposable {
  return vscode.commands.registerCommand(`mlir-analyzer.${ours}`, async () => {
    const editor = vscode.window.activeTextEditor;
    if (editor === undefined) return;
    const { code2ProtocolConverter: convert } = await server.whenRunning();
    const place = convert.asTextDocumentPositionParams(editor.document, editor.selection.active);
    await vscode.commands.executeCommand(`mlir-analyzer.${theirs}`, place);
  });
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
