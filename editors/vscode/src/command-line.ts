// The program's commands, from within the editor.
import * as path from "node:path";

import * as vscode from "vscode";

import { fileName, unlinked } from "./documents";
import type { Server } from "./server";
import { runInTerminal } from "./terminal";

/** VS Code shows a longer text, but tells no extension of it. */
const LONGEST_SHARED_TEXT = 50 * 1024 * 1024;
const MLIR_FILE = /\.(mlir|ttir|ttgir)$/i;

export function putOnPath({ environmentVariableCollection, extensionPath }: vscode.ExtensionContext): void {
  environmentVariableCollection.description = "Adds the mlir-analyzer program to PATH";
  // A login shell sets PATH anew.
  const when = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  environmentVariableCollection.append("PATH", path.delimiter + path.join(extensionPath, "server"), when);
}

export function offerCheckOfLargeFiles(server: Server, extensionFolder: string): vscode.Disposable {
  const offered = new Set<string>();
  const look = async () => {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    if (!(input instanceof vscode.TabInputText) || input.uri.scheme !== "file") return;
    const file = input.uri.fsPath;
    if (!MLIR_FILE.test(file) || (await sizeOf(input.uri)) <= LONGEST_SHARED_TEXT || offered.has(file)) return;
    offered.add(file);
    const name = fileName(input.uri);
    const message = `${name} is not checked here: VS Code sends no file over 50 MB to an extension.`;
    if (await vscode.window.showWarningMessage(unlinked(message), "Run check")) {
      const run = { program: server.command, arguments: ["check", file], folder: extensionFolder };
      runInTerminal({ title: `Check ${name}`, ...run });
    }
  };
  void look();
  return vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
    for (const { input } of closed) if (input instanceof vscode.TabInputText) offered.delete(input.uri.fsPath);
    void look();
  });
}

async function sizeOf(uri: vscode.Uri): Promise<number> {
  try {
    return (await vscode.workspace.fs.stat(uri)).size;
  } catch {
    return 0;
  }
}

export async function importDialects(server: Server, clicked?: vscode.Uri): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    await vscode.window.showErrorMessage("An import runs TableGen, so it needs a trusted workspace.");
    return;
  }
  const question = { canSelectFiles: false, canSelectFolders: true, title: "The folder with the .td files" };
  const chosen = clicked ?? (await vscode.window.showOpenDialog({ ...question, openLabel: "Import" }))?.[0];
  if (chosen === undefined) return;
  const project = vscode.workspace.getWorkspaceFolder(chosen) ?? vscode.workspace.workspaceFolders?.[0];
  runInTerminal({
    title: "Import dialects",
    program: server.command,
    arguments: ["dialect", "import", chosen.fsPath],
    folder: (project?.uri ?? chosen).fsPath,
  });
}
