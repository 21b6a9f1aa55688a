import * as vscode from "vscode";

import { isMlir } from "./documents";

const TYPE_PLACEHOLDER = /^types?$/;

/** VS Code asks for completions only after a key, and a snippet's placeholder is reached without one. */
export function suggestOnTypePlaceholders(): vscode.Disposable {
  return vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document }, selections: [selection], kind }) => {
    const isByHand =
      kind === vscode.TextEditorSelectionChangeKind.Mouse || kind === vscode.TextEditorSelectionChangeKind.Keyboard;
    if (isByHand || !selection?.isSingleLine || !isMlir(document)) return;
    if (TYPE_PLACEHOLDER.test(document.getText(selection))) {
      void vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  });
}
