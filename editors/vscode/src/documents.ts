import * as vscode from "vscode";

/** Bytecode, shown as the text that the user's compiler prints for it. */
export const BYTECODE_SCHEME = "mlir-bytecode";

/** What the server is told about. */
export const MLIR_DOCUMENTS = ["file", "untitled", BYTECODE_SCHEME].map((scheme) => ({ language: "mlir", scheme }));

export function isMlir(document: vscode.TextDocument): boolean {
  return vscode.languages.match(MLIR_DOCUMENTS, document) > 0;
}

export function fileName(uri: vscode.Uri): string {
  return uri.path.slice(uri.path.lastIndexOf("/") + 1);
}

/** For a message that quotes a file or its name: VS Code would make a link of `[a](b)`. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Calls back when what the server knows of a document may have changed, by an edit or by its settings. */
export function onDidChangeAnalysis(listener: (uri: vscode.Uri) => void): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      listener(document.uri);
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      uris.forEach(listener);
    }),
  );
}
