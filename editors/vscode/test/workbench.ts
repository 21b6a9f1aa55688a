// Starts real VS Code (code-server, in Chromium) with the packaged extension, in a scratch folder.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";

import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";

export const SERVER = path.resolve("../../target/debug/mlir-analyzer");

// Generous, because only a failing test waits this long.
const PATIENCE_MS = 90_000;

const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.wordWrap": "on",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class Workbench {
  private readonly scratch = mkdtempSync(path.join(tmpdir(), "mlir-analyzer-"));
  readonly folder = path.join(this.scratch, "project");
  page!: Page;
  private readonly settings: Record<string, string> = {};
  private hasFailed = false;
  private readonly cleanups: (() => unknown)[] = [];

  /** Writes a file of the workspace. */
  write(name: string, text: string | Buffer, mode = 0o644): string {
    const file = path.join(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  configureWorkspace(settings: Record<string, string>): void {
    Object.assign(this.settings, settings);
    this.write(".vscode/settings.json", JSON.stringify(this.settings));
  }

  /** The user's settings for the machine that the extension runs on. */
  configureMachine(settings: Record<string, string>): void {
    this.write("../data/Machine/settings.json", JSON.stringify(settings));
  }

  /** A test that goes on from where the one before it ended. */
  step(name: string, body: () => Promise<void>): void {
    it(name, async (test) => {
      if (this.hasFailed) {
        test.skip("an earlier test failed");
        return;
      }
      try {
        await body();
      } catch (error) {
        this.hasFailed = true;
        throw error;
      } finally {
        await this.screenshot(name.replace(/\W+/g, "-"));
      }
    });
  }

  /** The workspace starts untrusted. `neighbours` are the folders of more extensions to install. */
  async start(...neighbours: string[]): Promise<void> {
    const inScratch = (name: string) => path.join(this.scratch, name);
    const installs = ["--install-extension", inScratch("ours.vsix")];
    execFileSync("npm", ["run", "package", "--", "--server", SERVER, "--out", inScratch("ours.vsix")]);
    for (const [index, cwd] of neighbours.entries()) {
      const theirs = inScratch(`${String(index)}.vsix`);
      execFileSync("vsce", ["package", "--allow-missing-repository", "--skip-license", "-o", theirs], { cwd });
      installs.push("--install-extension", theirs);
    }
    this.write("../data/User/settings.json", JSON.stringify(QUIET_SETTINGS));

    const folders = ["--config", inScratch("config.yaml"), "--user-data-dir", inScratch("data")];
    folders.push("--extensions-dir", inScratch("extensions"));
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: this.scratch };
    execFileSync("code-server", [...folders, ...installs], { env });
    const address = await this.serve(folders, env);

    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, args: [LOOPBACK_ONLY] });
    this.cleanups.push(() => browser.close());
    this.page = await browser.newPage({ viewport: { width: 1440, height: 760 } });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(`${address}?folder=${this.folder}`);
    await this.page.locator(".explorer-item").first().waitFor();
  }

  private async serve(folders: string[], env: NodeJS.ProcessEnv): Promise<string> {
    const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const child = spawn("code-server", [...folders, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.cleanups.push(() => child.pid !== undefined && process.kill(-child.pid, "SIGKILL"));
    for await (const line of createInterface(child.stdout)) {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address === undefined) continue;
      setImmediate(() => child.stdout.resume());
      return address;
    }
    throw new Error("code-server ended before it listened");
  }

  async stop(): Promise<void> {
    for (const cleanup of this.cleanups.reverse()) await cleanup();
    rmSync(this.scratch, { recursive: true, maxRetries: 10 });
  }

  get editor(): Locator {
    return this.page.locator(".editor-instance .monaco-editor").first();
  }

  get webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  statusItem(label: RegExp): Locator {
    return this.page.locator(".statusbar").getByRole("button", { name: label });
  }

  /** The lines that are on screen, from the top. */
  async shownText(editor = this.editor): Promise<string> {
    const lines = await editor
      .locator(".view-lines .view-line")
      .evaluateAll((all) => all.map((line) => ({ top: (line as HTMLElement).offsetTop, text: line.textContent })));
    return lines
      .sort((a, b) => a.top - b.top)
      .map(({ text }) => text.replaceAll("\u00a0", " "))
      .join("\n");
  }

  notification(text: RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  lens(text: string | RegExp): Locator {
    return this.page.locator(".codelens-decoration").getByText(text).first();
  }

  terminal(text: string | RegExp): Locator {
    return this.page.locator(".terminal-wrapper.active .xterm-rows", { hasText: text });
  }

  async trust(): Promise<void> {
    await this.statusItem(/Restricted Mode/).click();
    await this.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.statusItem(/Restricted Mode/).waitFor({ state: "detached" });
    await this.page.getByRole("button", { name: "Close Modal Editor" }).click();
  }

  async open(name: string): Promise<void> {
    await this.page.locator(".explorer-item", { hasText: name }).dblclick();
    const encoded = name.replace(/[^\w.-]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
    await this.page.locator(`.monaco-editor[data-uri$="${encoded}"] .view-line`).first().waitFor();
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.choose(command);
  }

  async choose(entry: string): Promise<void> {
    await this.page.locator(".quick-input-list .label-name").getByText(entry, { exact: true }).first().click();
  }

  /** Puts the cursor at the start of `part`, which `text`, the file's content, holds. */
  async goTo(text: string, part: string): Promise<void> {
    const { line, column } = placeOf(text, part);
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page.locator(".quick-input-list").getByText(`line ${line}`).waitFor();
    await this.page.keyboard.press("Enter");
    await this.cursorAt(text, part);
  }

  async replace(text: string, part: string, replacement: string): Promise<void> {
    await this.goTo(text, part);
    for (let left = part.length; left > 0; left--) await this.page.keyboard.press("Shift+ArrowRight");
    await this.page.keyboard.insertText(replacement);
  }

  async until(condition: () => boolean | Promise<boolean>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await condition())) {
      if (Date.now() > deadline) throw new Error(`timed out waiting for ${String(condition)}`);
      await setTimeout(50);
    }
  }

  async cursorAt(text: string, part: string): Promise<void> {
    const { line, column } = placeOf(text, part);
    await this.statusItem(new RegExp(`Ln ${line}, Col ${column}\\b`)).waitFor();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: `screenshots/${name}.png` });
  }
}

function placeOf(text: string, part: string): { line: string; column: string } {
  const offset = text.indexOf(part);
  if (offset < 0) throw new Error(`the file has no ${part}`);
  const before = text.slice(0, offset);
  return { line: String(before.split("\n").length), column: String(offset - before.lastIndexOf("\n")) };
}
