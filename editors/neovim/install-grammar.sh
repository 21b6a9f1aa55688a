#!/bin/sh
# Builds the grammar into Neovim's data folder.
set -eu
grammar=$(dirname "$0")/../../grammar
parsers=${XDG_DATA_HOME:-$HOME/.local/share}/${NVIM_APPNAME:-nvim}/site/parser

mkdir -p "$parsers"
cc -O2 -shared -fPIC -I "$grammar/src" "$grammar/src/parser.c" "$grammar/src/scanner.c" -o "$parsers/mlir.so"
