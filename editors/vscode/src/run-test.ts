// The lens on a RUN line.
import * as path from "node:path";

import { parseArgsStringToArgv } from "string-argv";
import * as vscode from "vscode";

import { fileName } from "./documents";
import { complainAbout, ownCommand, TEST_COMMAND, withFolder } from "./settings";
import { runInTerminal } from "./terminal";

const RUN_TEST = "mlir-analyzer.runTest";
/** RUN lines open a test, so a whole model need not be searched. */
const SEARCHED_LINES = 500;

export function registerTestLens(): vscode.Disposable {
  const provider = { provideCodeLenses: lenses, onDidChangeCodeLenses: vscode.workspace.onDidGrantWorkspaceTrust };
  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider({ language: "mlir", scheme: "file" }, provider),
    vscode.commands.registerCommand(RUN_TEST, runTest),
  );
}

/** A test runs as a whole, so each block of RUN lines has one lens. */
function lenses(document: vscode.TextDocument): vscode.CodeLens[] {
  if (!vscode.workspace.isTrusted) return [];
  const isRun = (line: number) => line >= 0 && /^\s*\/\/+\s*RUN:/.test(document.lineAt(line).text);
  const lines = Array.from({ length: Math.min(document.lineCount, SEARCHED_LINES) }, (_, line) => line);
  const command = { title: "Run test", command: RUN_TEST, arguments: [document.uri] };
  const firsts = lines.filter((line) => isRun(line) && !isRun(line - 1));
  return firsts.map((line) => new vscode.CodeLens(document.lineAt(line).range, command));
}

async function runTest(test: vscode.Uri): Promise<void> {
  const [program, ...flags] = parseArgsStringToArgv(ownCommand(TEST_COMMAND) ?? "").map(withFolder);
  if (program === undefined) {
    await complainAbout(TEST_COMMAND, `Set ${TEST_COMMAND} in your user settings, such as to "llvm-lit -v".`);
    return;
  }
  await vscode.workspace.save(test);
  const folder = vscode.workspace.getWorkspaceFolder(test)?.uri.fsPath ?? path.dirname(test.fsPath);
  runInTerminal({ title: `Test ${fileName(test)}`, program, arguments: [...flags, test.fsPath], folder });
}
