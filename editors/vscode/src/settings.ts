import * as vscode from "vscode";

export const SERVER_PATH = "mlir-analyzer.server.path";
export const COMPILER = "mlir-analyzer.compiler";
export const TEST_COMMAND = "mlir-analyzer.test.command";

export function trustedFolder(): string | undefined {
  return vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
}

/** A command line from the user's own settings, never the workspace's. An untrusted workspace has none. */
export function ownCommand(setting: string): string | undefined {
  const written = vscode.workspace.getConfiguration().inspect(setting)?.globalValue;
  return vscode.workspace.isTrusted && typeof written === "string" && written.trim() !== "" ? written : undefined;
}

export function withFolder(text: string): string {
  return text.replaceAll("${workspaceFolder}", (variable) => trustedFolder() ?? variable);
}

/** Opens the settings of the scope whose value is in force. */
export async function openSetting(setting: string): Promise<void> {
  const values: { workspaceValue?: unknown; globalRemoteValue?: unknown } =
    vscode.workspace.getConfiguration().inspect(setting) ?? {};
  let command = "workbench.action.openGlobalSettings";
  if (values.globalRemoteValue !== undefined) command = "workbench.action.openRemoteSettings";
  if (values.workspaceValue !== undefined) command = "workbench.action.openWorkspaceSettings";
  await vscode.commands.executeCommand(command, { query: setting });
}

export async function complainAbout(setting: string, message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open settings")) await openSetting(setting);
}
