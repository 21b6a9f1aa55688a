// Builds a .vsix for this platform: npm run package -- [--server PROGRAM] [--out FILE]
import { copyFile, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import * as path from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build, type Metafile } from "esbuild";

const PROGRAM = process.platform === "win32" ? "mlir-analyzer.exe" : "mlir-analyzer";

async function bundle(): Promise<Metafile[]> {
  const common = { bundle: true, minify: true, metafile: true, outdir: "dist", target: "es2022" } as const;
  const results = await Promise.all([
    build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] }),
    build({ ...common, entryPoints: ["webview/page.ts"] }),
  ]);
  return results.map(({ metafile }) => metafile);
}

async function licencesOfLibraries(bundles: Metafile[]): Promise<string> {
  const inputs = bundles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  let text = "";
  for (const folder of folders) {
    for (const name of (await readdir(folder)).filter((name) => /^licen[cs]e/i.test(name))) {
      text += `${path.basename(folder)}\n\n${await readFile(path.join(folder, name), "utf8")}\n\n`;
    }
  }
  return text;
}

async function main(): Promise<void> {
  const target = `${process.platform}-${process.arch}`;
  const { values } = parseArgs({
    options: {
      server: { type: "string", default: `../../target/release/${PROGRAM}` },
      out: { type: "string", default: `mlir-analyzer-${target}.vsix` },
    },
  });
  await mkdir("server", { recursive: true });
  await copyFile(values.server, path.join("server", PROGRAM));
  await copyFile("../../LICENSE", "LICENSE");
  await writeFile("dist/licences-of-libraries.txt", await licencesOfLibraries(await bundle()));
  await createVSIX({ packagePath: values.out, target, dependencies: false, allowMissingRepository: true });
}

void main();
