// Shows what the server's commands answer: a pass's diff, or an extracted op.
import * as vscode from "vscode";

const SCHEME = "mlir-dump";

type Result = { kind: "module"; text: string } | { kind: "diff"; title: string; before: string; after: string };

export class Results implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly registration = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.toString()) ?? "",
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );

  async show(answer: unknown): Promise<void> {
    const result = answer as Result | null;
    if (result?.kind === "module") {
      const document = await vscode.workspace.openTextDocument({ language: "mlir", content: result.text });
      await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
    } else if (result?.kind === "diff") {
      const sides = [this.keep("before", result.before), this.keep("after", result.after)];
      await vscode.commands.executeCommand("vscode.diff", ...sides, result.title);
    }
  }

  dispose(): void {
    this.registration.dispose();
  }

  private keep(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}.mlir`, query: String(this.count++) });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}
