import * as vscode from "vscode";

import { Server } from "./server";
import { ShapeFlowPanel } from "./shape-flow-panel";
import { createStatusItem } from "./status-item";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("mlir-analyzer");
  const started = new Server(context.extensionPath, log);
  server = started;
  const shapeFlow = new ShapeFlowPanel(context.extensionUri, started);

  context.subscriptions.push(
    log,
    shapeFlow,
    createStatusItem(started),
    vscode.commands.registerCommand("mlir-analyzer.restartServer", () => started.restart()),
    vscode.commands.registerCommand("mlir-analyzer.showLogs", () => {
      log.show(true);
    }),
    vscode.commands.registerCommand("mlir-analyzer.showShapeFlow", shapeFlow.show.bind(shapeFlow)),
    vscode.workspace.onDidChangeConfiguration(() => started.followSettings()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => started.followSettings()),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
