import assert from "node:assert/strict";
import { homedir } from "node:os";
import { it } from "node:test";

import { serverPath } from "../src/server-path";

const BUNDLED = "/extension/server/mlir-analyzer";

const CASES = [
  { setting: "", trusted: BUNDLED, untrusted: BUNDLED },
  { setting: "mlir-analyzer", trusted: "mlir-analyzer", untrusted: "mlir-analyzer" },
  { setting: "/tools/server", trusted: "/tools/server", untrusted: "/tools/server" },
  { setting: "~/server", trusted: `${homedir()}/server`, untrusted: `${homedir()}/server` },
  { setting: "build/server", trusted: "/project/build/server", untrusted: BUNDLED },
  { setting: "${workspaceFolder}/server", trusted: "/project/server", untrusted: BUNDLED },
];

for (const { setting, trusted, untrusted } of CASES) {
  it(`resolves the server path "${setting}"`, () => {
    assert.equal(serverPath({ setting, extensionFolder: "/extension", trustedFolder: "/project" }), trusted);
    assert.equal(serverPath({ setting, extensionFolder: "/extension", trustedFolder: undefined }), untrusted);
  });
}
