#!/usr/bin/env bash
# Sets up Neovim, Helix and Emacs as the manual says, in a scratch folder, and tests them.
# Needs nvim, hx and an emacs with Eglot on PATH, and `cargo build` done. Arguments name other emacs programs to test.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CONFIG_HOME=$scratch/config XDG_DATA_HOME=$scratch/data XDG_STATE_HOME=$scratch/state
export XDG_CACHE_HOME=$scratch/cache PATH=$PWD/target/debug:$PATH

editors/neovim/install-grammar.sh
echo 'vim.opt.runtimepath:append("editors/neovim")' >"$scratch/init.lua"
nvim --headless -n -u "$scratch/init.lua" -l tests/editors/neovim.lua

editors/helix/install-grammar.sh
cp editors/helix/languages.toml "$XDG_CONFIG_HOME/helix"
hx --health mlir | tee "$scratch/health"
for line in '✓.*mlir-analyzer' 'Tree-sitter parser:.*✓' 'Highlight queries:.*✓'; do
  grep -q "$line" "$scratch/health"
done

cp tests/editors/stale-type.mlir "$scratch/kernel.TTIR"
for emacs in "${@:-emacs}"; do
  MODEL=$scratch/kernel.TTIR "$emacs" --batch -f package-initialize -L editors/emacs -l tests/editors/eglot.el
done
