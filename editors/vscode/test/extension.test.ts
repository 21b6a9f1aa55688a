// One visit to VS Code, which is slow to start. Each test goes on from where the one before it ended.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { after, before, describe } from "node:test";

import type { Locator } from "playwright-core";

import { SERVER, Workbench } from "./workbench";

const STALE = readFileSync("../../docs/examples/stale-padding.tosa.mlir", "utf8").replace(/^\/\/.*\n/gm, "");
const MODEL = STALE.replace("2, 2, 2, 2", "1, 1, 1, 1");
const DYNAMIC = `func.func @f(%x: tensor<2x3xf32>) -> tensor<?x?xf32> {
  %0 = tosa.abs %x : (tensor<2x3xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}`;
const MARKUP = "<img src=x onerror=alert(1)>";

const code = new Workbench();
const startsOfOwnServer = path.join(code.folder, "tools/starts");
const idOfMuteServer = path.join(code.folder, "tools/mute-id");

const useServer = (server: string) => {
  code.configureWorkspace({ "mlir-analyzer.server.path": server });
};
const running = () => code.statusItem(/mlir-analyzer [\d.]+ is running/);
const squiggles = () => code.editor.locator(".squiggly-error");
const op = (label: string) => code.webview.getByRole("button", { name: label });
const log = (text: string) => code.page.locator(".output-view .view-line", { hasText: text }).first();
const colourOf = (box: Locator) => box.evaluate((element) => getComputedStyle(element).color);

function ownServerProcesses(): number[] {
  return readFileSync(startsOfOwnServer, "utf8").trim().split("\n").map(Number);
}

describe("the extension in VS Code", () => {
  before(async () => {
    code.write("classify.mlir", MODEL);
    code.write("dynamic.mlir", DYNAMIC);
    code.write("stale.mlir", STALE);
    code.write(
      "tools/mute",
      `#!/bin/sh\n[ $# = 0 ] || exec "${SERVER}" "$@"\necho $$ >"${idOfMuteServer}"\nexec sleep 999\n`,
      0o755,
    );
    code.write(
      "markup.mlir",
      `%0 = "acme.${MARKUP}"() : () -> !acme.t<"${MARKUP}">\n"acme.use"(%0) : (!acme.t<"${MARKUP}">) -> ()\n`,
    );
    code.write(
      "tools/server",
      `#!/bin/sh\n[ $# = 0 ] && echo $$ >>"${startsOfOwnServer}"\nexec "${SERVER}" "$@"\n`,
      0o755,
    );
    code.configureWorkspace({ "mlir-analyzer.server.path": path.join(code.folder, "tools/server") });
    await code.start(process.env.NEIGHBOUR_EXTENSION ?? "test/neighbour");
  });
  after(() => code.stop());

  code.step("runs the bundled server, not the one that an untrusted workspace names", async () => {
    await code.open("classify.mlir");
    await code.statusItem(/Restricted Mode/).waitFor();
    await running().waitFor();
    assert.equal(existsSync(startsOfOwnServer), false);
  });

  code.step("colours ops, values and types apart", async () => {
    const line = code.editor.locator(".view-line", { hasText: "tosa.pad" });
    const tokens = ["%padded", "tosa.pad", "tensor"].map((token) => line.getByText(token, { exact: true }).first());
    await code.until(async () => new Set((await Promise.all(tokens.map(colourOf))).filter(Boolean)).size === 3);
  });

  code.step("underlines the type that a new padding makes stale", async () => {
    assert.equal(await squiggles().count(), 0);
    await code.replace(MODEL, "1, 1, 1, 1", "2, 2, 2, 2");
    await code.statusItem(/Errors: 1\b/).waitFor();
    await squiggles().first().waitFor();
  });

  code.step("draws the shape flow with the fault in red", async () => {
    await code.run("View: Toggle Primary Side Bar Visibility");
    await code.goTo(STALE, "%padded =");
    await code.run("mlir-analyzer: Show shape flow");
    await op("%padded = tosa.pad").and(code.webview.locator("[aria-current=true]")).waitFor();
    const fault = code.webview.locator(".fault");
    assert.match(await fault.innerText(), /tensor<1x36x36x3xf32>/);
    assert.equal(await code.webview.locator(".file").innerText(), "classify.mlir");
    assert.match(await op("tosa.pad").innerText(), /%padding = \[0, 0, 2, 2/);
    assert.equal(await colourOf(fault), "rgb(241, 76, 76)");

    const [pad, convolution] = [await op("tosa.pad").boundingBox(), await op("tosa.conv2d").boundingBox()];
    assert.ok(pad && convolution && pad.y + pad.height < convolution.y, "an op lies above its user");
  });

  code.step("zooms and pans the shape flow, and returns to the cursor", async () => {
    const place = async () => (await op("tosa.pad").boundingBox()) ?? assert.fail("it is not drawn");
    const start = await place();
    await op("Zoom in").click();
    assert.ok((await place()).width > 1.2 * start.width);
    await op("tosa.pad").hover();
    await code.page.mouse.wheel(0, 200);
    await code.until(async () => (await place()).y < start.y - 100);
    await op("Back to the cursor").click();
    assert.deepEqual(await place(), start);
    await code.run("View: Focus First Editor Group");
  });

  code.step("shows the inferred type on hover", async () => {
    await code.run("Show or Focus Hover");
    await code.page.locator(".monaco-hover", { hasText: "tensor<1x36x36x3xf32>" }).waitFor();
  });

  code.step("jumps to the op that is clicked", async () => {
    await code.page.keyboard.press("Escape");
    await op("tosa.conv2d").click();
    await code.cursorAt(STALE, "%features =");
    await op("tosa.conv2d").and(code.webview.locator("[aria-current=true]")).waitFor();
  });

  code.step("redraws in a new theme", async () => {
    code.configureWorkspace({ "workbench.colorTheme": "Light Modern" });
    await code.webview.locator("body.vscode-light").waitFor();
    assert.equal(await colourOf(code.webview.locator(".fault")), "rgb(229, 20, 0)");
  });

  code.step("applies the quick fix, and the shape flow follows", async () => {
    await code.goTo(STALE, "34x34x3xf32>\n");
    await code.run("Quick Fix...");
    await code.page.locator(".action-widget .focused", { hasText: "tensor<1x36x36x3xf32>" }).waitFor();
    await code.page.keyboard.press("Enter");
    await code.statusItem(/No Problems/).waitFor();
    await code.webview.locator(".type", { hasText: "1x34x34x8" }).first().waitFor();
    await code.webview.locator(".fault").waitFor({ state: "detached" });
  });

  code.step("labels an edge with the inferred shape, not the declared one", async () => {
    await code.run("View: Toggle Primary Side Bar Visibility");
    await code.open("dynamic.mlir");
    await op("tosa.abs").waitFor();
    assert.deepEqual(await code.webview.locator(".type").allInnerTexts(), ["2x3xf32", "2x3xf32"]);
  });

  code.step("draws markup from a file as text, under a policy that runs no inline script", async () => {
    await code.open("markup.mlir");
    await op(`acme.${MARKUP}`).waitFor();
    assert.equal(await code.webview.locator("img").count(), 0);
    const hasRun = await code.webview.locator("body").evaluate((body) => {
      body.append(Object.assign(document.createElement("script"), { textContent: "document.title = 'ran'" }));
      return document.title === "ran";
    });
    assert.equal(hasRun, false);
  });

  code.step("shows the share of ops that are checked, with advice", async () => {
    await code
      .statusItem(/2 of 2 ops are unchecked: 2 of acme\. To make a dialect known/)
      .getByText("0% checked")
      .waitFor();
  });

  code.step("draws a fault as the settings rank it, and again after a reload", async () => {
    await code.open("stale.mlir");
    await code.goTo(STALE, "%padded =");
    await code.webview.locator(".op.error").waitFor();
    code.write("mlir-analyzer.toml", 'severity = { "tosa.pad/*" = "warning" }');
    await code.webview.locator(".op.warning").waitFor();
    await Promise.all([code.page.waitForEvent("load"), code.run("Developer: Reload Window")]);
    await code.webview.locator(".op.warning").waitFor();
    await code.run("View: Close Editor");
  });

  code.step("logs the server's start and, on request, its messages", async () => {
    await running().click();
    await log("Running mlir-analyzer").waitFor();
    code.configureWorkspace({ "mlir-analyzer.trace.server": "messages" });
    await log("$/setTrace").waitFor();
    code.configureWorkspace({ "mlir-analyzer.trace.server": "off" });
  });

  code.step("runs the workspace's server once the workspace is trusted", async () => {
    await code.trust();
    await code.until(() => existsSync(startsOfOwnServer));
    await code.open("classify.mlir");
    await running().waitFor();
  });

  code.step("restarts the server on command and after a crash", async () => {
    await code.run("mlir-analyzer: Restart server");
    await code.until(() => ownServerProcesses().length === 2);
    const [first, second] = ownServerProcesses();
    assert.ok(first && second);
    await code.until(() => !existsSync(`/proc/${String(first)}`));
    await code.replace(MODEL, "%image, %padding", "%imago, %padding");
    await code.statusItem(/Errors: 1\b/).waitFor();

    process.kill(second, "SIGKILL");
    await code.until(() => ownServerProcesses().length === 3);
    await code.replace(MODEL, "%bias, %zero", "%bios, %zero");
    await code.statusItem(/Errors: 2\b/).waitFor();
  });

  code.step("restarts a server that never answers", async () => {
    useServer("tools/mute");
    await code.until(() => existsSync(idOfMuteServer) && readFileSync(idOfMuteServer, "utf8").endsWith("\n"));
    const first = readFileSync(idOfMuteServer, "utf8");
    await code.run("mlir-analyzer: Restart server");
    await code.until(() => !existsSync(`/proc/${first.trim()}`) && readFileSync(idOfMuteServer, "utf8") !== first);
  });

  code.step("says once that the server is missing or wrong, opens that setting, and recovers", async () => {
    useServer("tools/absent");
    await code.statusItem(/not found/).waitFor();
    useServer("cat");
    await code.statusItem(/"cat" is not mlir-analyzer/).waitFor();
    assert.equal(await code.notification(/Open settings|not mlir-analyzer/).count(), 1);
    await code
      .notification(/absent": not found/)
      .getByRole("button", { name: "Open settings" })
      .click();
    await code.page.locator(".settings-tabs-widget .checked", { hasText: "Workspace" }).first().waitFor();
    await code.page.getByRole("button", { name: "Close Modal Editor" }).click();

    useServer("");
    await running().waitFor();
    await code.statusItem(/Errors: 2\b/).waitFor();
  });

  code.step("leaves the neighbouring extension its command", async () => {
    await code.page.keyboard.press("F1");
    await code.page.locator(".quick-input-box input").fill(">mlir restart");
    await code.page.locator(".quick-input-list").getByText("mlir: Restart language server").waitFor();
  });
});
