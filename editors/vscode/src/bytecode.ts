// Opens bytecode as read-only text, which the user's compiler prints.
import * as vscode from "vscode";

import { BYTECODE_SCHEME, unlinked } from "./documents";
import type { Server } from "./server";
import { COMPILER, complainAbout } from "./settings";

export function registerBytecode(server: Server): vscode.Disposable {
  const provideTextDocumentContent = async (view: vscode.Uri, token: vscode.CancellationToken) => {
    const client = await server.whenRunning();
    return client.sendRequest<string>("mlir-analyzer/bytecodeText", { uri: view.query }, token);
  };
  // VS Code opens no binary file in a text editor. This editor only hands over to one.
  const handOver: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor({ uri }, panel) {
      void openBytecode(uri).finally(() => void panel.dispose());
    },
  };
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(BYTECODE_SCHEME, { provideTextDocumentContent }),
    vscode.window.registerCustomEditorProvider("mlir-analyzer.bytecode", handOver),
    vscode.commands.registerCommand("mlir-analyzer.openBytecode", openBytecode),
  );
}

async function openBytecode(file: vscode.Uri): Promise<void> {
  const view = vscode.Uri.from({ scheme: BYTECODE_SCHEME, path: `${file.path}.mlir`, query: file.toString() });
  try {
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(view), { preview: false });
  } catch (error) {
    // VS Code puts the whole address before the cause.
    void complainAbout(COMPILER, unlinked(String(error).replace(/^.*?Detail: /s, "")));
  }
}
