// A second visit to VS Code: writing a function, and then the work around a compile.
import assert from "node:assert/strict";
import { existsSync, readFileSync, truncateSync } from "node:fs";
import * as path from "node:path";
import { after, before, describe } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Workbench } from "./workbench";

const TYPED = [
  "func.func @f(%arg0: i16, %a: i16) {",
  "%yes = arith.constant true",
  "%sum = arith.addi %arg0, %a : i16",
  "%slip = arith.addi %a, %a : i1",
];
const dump = (pass: string, op: string) => `// -----// IR Dump After ${pass} (${pass.toLowerCase()}) //----- //
func.func @f(%x: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %0 = tosa.abs %x : (tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  %1 = ${op} %0 : (tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %1 : tensor<1x2x2xf32>
}

`;
const LOG = dump("First", "tosa.exp") + dump("Second", "tosa.log");
const TEST = "// RUN: acme-opt %s\nfunc.func private @f()\n";
const TEST_NAME = "a test $(false).mlir";
const COMPILER = `#!/bin/sh
case "$1" in
  *.mlirbc) echo 'func.func private @from_bytecode()' ;;
  *) echo "$1:2:1: error: the verifier objects" >&2; exit 1 ;;
esac
`;

const code = new Workbench();
const suggestion = (text: string) => code.page.locator(".suggest-widget.visible .focused", { hasText: text });
const shows = (text: string) => code.page.locator(".editor-instance .view-line", { hasText: text }).first();

async function type(keys: string): Promise<void> {
  await code.page.keyboard.type(keys, { delay: 150 });
}

/** After a pause, as a person would, in which the suggestions come. */
async function press(key: string): Promise<void> {
  await setTimeout(1500);
  await code.page.keyboard.press(key);
}

describe("working in VS Code", () => {
  before(async () => {
    code.write("new.mlir", "");
    code.write("words.mlir", "// trueness\n");
    code.write("passes.mlir", LOG);
    code.write(TEST_NAME, TEST);
    code.write("weights.TTIR", 'module {}\n{-#\n  dialect_resources: {\n    builtin: { w: "0x04000000" }\n  }\n#-}\n');
    code.write("model.mlirbc", Buffer.from("ML\xefR\x0dMLIR22\0", "latin1"));
    truncateSync(code.write("huge.mlir", ""), 51 << 20);
    code.configureMachine({
      "mlir-analyzer.compiler": code.write("../compiler", COMPILER, 0o755),
      "mlir-analyzer.test.command": "echo 'the test is'",
    });
    code.configureWorkspace({
      "mlir-analyzer.compiler": `touch ${path.join(code.folder, "ran")}`,
      "mlir-analyzer.test.command": "false",
    });
    await code.start();
  });
  after(() => code.stop());

  code.step("types a function key by key, and Enter ends each line", async () => {
    await code.open("words.mlir");
    await code.open("new.mlir");
    await code.statusItem(/is running/).waitFor();
    await code.editor.click();
    for (const line of [...TYPED, "return"]) {
      await type(line);
      await press("Enter");
    }
    await code.until(async () => (await code.shownText()) === `${TYPED.join("\n  ")}\n  return\n  \n}`);
    await code.statusItem(/Errors: 1\b/).waitFor();
  });

  code.step("fills a snippet with Tab, which keeps a whole name and brings the inferred type", async () => {
    await code.goTo(`${TYPED.join("\n  ")}\n`, "%slip");
    await code.page.keyboard.press("Shift+End");
    await type("%both = arith.muli");
    await suggestion("arith.muli").waitFor();
    await press("Enter");
    for (const operand of ["%a", "%a"]) {
      await type(operand);
      await suggestion(operand).waitFor();
      await press("Tab");
    }
    await suggestion("i16").waitFor();
    await press("Enter");
    await shows("%both = arith.muli %a, %a : i16").waitFor();
    await code.statusItem(/No Problems/).waitFor();
  });

  code.step("folds the weights of a file with one of Triton's extensions", async () => {
    await code.open("weights.TTIR");
    await shows("{-#").waitFor();
    await shows("dialect_resources").waitFor({ state: "detached" });
  });

  code.step("opens a pass's diff from its lens", async () => {
    await code.open("passes.mlir");
    await code.lens(/MACs/).waitFor();
    await code.lens("+1 tosa.log, -1 tosa.exp").click();
    const diff = code.page.locator(".monaco-diff-editor");
    await diff.locator(".modified .view-line", { hasText: "tosa.log" }).first().waitFor();
    await diff.locator(".view-line", { hasText: "tosa.exp" }).first().waitFor();
  });

  code.step("follows an op to the dump before", async () => {
    await code.open("passes.mlir");
    await code.goTo(LOG, "tosa.log");
    await code.run("mlir-analyzer: Follow op to the dump before");
    await code.statusItem(/Ln 4, Col 16 \(8 selected/).waitFor();
  });

  code.step("extracts an op with a code action", async () => {
    await code.run("Refactor...");
    await code.page.locator(".action-widget .focused", { hasText: "Extract the op" }).waitFor();
    await code.page.keyboard.press("Enter");
    const extracted = code.page.locator('.monaco-editor[data-uri^="untitled"]');
    await extracted.locator(".view-line", { hasText: "tosa.exp" }).waitFor();
    assert.doesNotMatch(await code.shownText(extracted), /tosa\.abs/);
    await code.run("View: Revert and Close Editor");
  });

  code.step("runs no test and no compiler before the workspace is trusted", async () => {
    await code.open(TEST_NAME);
    await code.statusItem(/Every op is checked/).waitFor();
    await press("Control+s");
    await setTimeout(2000);
    assert.equal(await code.lens("Run test").count(), 0);
    await code.statusItem(/No Problems/).waitFor();
  });

  code.step("runs a test on a click, by the user's command", async () => {
    await code.trust();
    await code.lens("Run test").click();
    await code.terminal(/the test is \S*project\/a test \$\(false\)\.mlir\s*Ended with code 0/).waitFor();
  });

  code.step("runs the user's compiler on save, and never the workspace's", async () => {
    await code.goTo(TEST, "func.func");
    await code.statusItem(/Every op is checked/).waitFor();
    await press("Control+s");
    await code.statusItem(/Errors: 1\b/).waitFor();
    assert.equal(existsSync(path.join(code.folder, "ran")), false);
  });

  code.step("opens bytecode as text that cannot be edited", async () => {
    await code.page.locator(".explorer-item", { hasText: "model.mlirbc" }).click();
    await shows("@from_bytecode").click();
    await type("x");
    await code.page
      .getByText(/read-only/)
      .first()
      .waitFor();
  });

  code.step("offers check for a file that is too large to send", async () => {
    await code.page.locator(".explorer-item", { hasText: "huge.mlir" }).click();
    await code
      .notification(/huge\.mlir is not checked here/)
      .getByRole("button", { name: "Run check" })
      .click();
    await code.terminal(/mlir-analyzer check \S*huge\.mlir/).waitFor();
    await code.run("Terminal: Kill All Terminals");
  });

  code.step("imports the dialects of a folder", async () => {
    await code.run("mlir-analyzer: Import dialects from a folder");
    await code.page.locator(".quick-input-box input").fill(`${code.folder}/`);
    await code.page.getByRole("button", { name: "Import", exact: true }).click();
    await code.terminal(/dialect import \S*project[^]*Ended with/).waitFor();
  });

  code.step("has the program on the terminal's PATH", async () => {
    const version = path.join(code.folder, "version");
    await code.run("Terminal: Create New Terminal");
    await code.terminal(/[$#%] /).waitFor();
    await type("mlir-analyzer -V >version\n");
    await code.until(() => existsSync(version) && readFileSync(version, "utf8").startsWith("mlir-analyzer "));
  });
});
