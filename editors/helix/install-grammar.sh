#!/bin/sh
# Builds the grammar into Helix's runtime folder, and puts its queries there.
set -eu
grammar=$(dirname "$0")/../../grammar
runtime=${XDG_CONFIG_HOME:-$HOME/.config}/helix/runtime

mkdir -p "$runtime/grammars" "$runtime/queries/mlir"
cc -O2 -shared -fPIC -I "$grammar/src" "$grammar/src/parser.c" "$grammar/src/scanner.c" -o "$runtime/grammars/mlir.so"
cp "$grammar"/queries/*.scm "$runtime/queries/mlir"
