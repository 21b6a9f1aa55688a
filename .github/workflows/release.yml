name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, platform: linux-arm64 }
          - { runner: macos-15, target: aarch64-apple-darwin, platform: darwin-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, platform: darwin-x64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      SERVER: target/${{ matrix.target }}/release/mlir-analyzer${{ matrix.suffix }}
      PACKAGE: dist/mlir-analyzer-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # On Linux this builds in a manylinux container, so the binary runs on old distributions too.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Run the binary
        run: sed 's/0, 0, 1, 1/0, 0, 0, 0/' tests/editors/stale-type.mlir | "$SERVER" check --deny-warnings -
      - name: Compare the versions with the tag
        if: github.ref_type == 'tag'
        run: |
          test "$("$SERVER" --version)" = "mlir-analyzer ${GITHUB_REF_NAME#v}"
          test "$(node -p 'require("./editors/vscode/package.json").version')" = "${GITHUB_REF_NAME#v}"
      - name: Package
        run: |
          mkdir dist
          cp wheels/*.whl dist
          tar -czf "$PACKAGE.tar.gz" LICENSE -C "$(dirname "$SERVER")" "$(basename "$SERVER")"
          npm ci --prefix editors/vscode --ignore-scripts
          npm run --prefix editors/vscode package -- --server "../../$SERVER" --out "../../$PACKAGE.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
