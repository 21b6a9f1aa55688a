import * as os from "node:os";
import * as path from "node:path";

export interface ServerPathInputs {
  /** VS Code leaves an untrusted workspace's value out of this. */
  setting: string;
  extensionFolder: string;
  /** Absent where the workspace is untrusted, so that even the user's own relative path cannot lead into it. */
  trustedFolder: string | undefined;
}

/** An absolute path, or a bare name to look up on PATH. */
export function serverPath({ setting, extensionFolder, trustedFolder }: ServerPathInputs): string {
  const bundled = path.join(
    extensionFolder,
    "server",
    process.platform === "win32" ? "mlir-analyzer.exe" : "mlir-analyzer",
  );
  const chosen = setting
    .trim()
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace(/^\$\{workspaceFolder\}/, ".");
  if (chosen === "") return bundled;
  if (path.isAbsolute(chosen) || !/[/\\]/.test(chosen)) return chosen;
  return trustedFolder === undefined ? bundled : path.join(trustedFolder, chosen);
}
