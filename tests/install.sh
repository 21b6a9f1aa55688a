#!/usr/bin/env bash
# Installs mlir-analyzer in each way that it is shipped, outside the checkout, and runs each copy.
# Needs cargo, maturin, python3 and code-server on PATH, and `npm ci` done in editors/vscode.
# PROFILE=dev builds faster.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
profile=${PROFILE:-release}
# Not the checkout's folder: cargo would take the crates built there for those of the git source, however stale.
export CARGO_TARGET_DIR=$scratch/target

# With an empty environment there is no LLVM to find.
expect_working() (
  cd "$scratch"
  status=0
  env -i "$1" check stale-type.mlir >report 2>&1 || status=$?
  if [[ $status != 1 ]] || ! grep -q 'tensor<1x6xf32>' report; then
    cat report
    echo "$1 missed the stale type (exit status $status)"
    exit 1
  fi
  env -i "$1" check --deny-warnings right-type.mlir
  echo "works: $1"
)
cp tests/editors/stale-type.mlir "$scratch"
sed 's/0, 0, 1, 1/0, 0, 0, 0/' tests/editors/stale-type.mlir >"$scratch/right-type.mlir"

# A repository of the tracked files as they are now, whatever history the checkout has.
mkdir "$scratch/source"
git ls-files -z | tar --null -T - -cf - | tar -xf - -C "$scratch/source"
git -C "$scratch/source" init -q
git -C "$scratch/source" add -A
git -C "$scratch/source" -c user.name=test -c user.email=test@example.invalid commit -qm snapshot

cargo install --locked --profile "$profile" --git "file://$scratch/source" --root "$scratch/cargo" mlir-analyzer
(cd "$scratch/source" && maturin build --profile "$profile" --out "$scratch/wheels")
rm -rf "$scratch/source"
expect_working "$scratch/cargo/bin/mlir-analyzer"

python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install -q --disable-pip-version-check --no-index "$scratch"/wheels/*.whl
expect_working "$scratch/venv/bin/mlir-analyzer"

npm run --prefix editors/vscode package -- --server "$scratch/cargo/bin/mlir-analyzer" --out "$scratch/extension.vsix"
code-server --config "$scratch/code-server.yaml" --user-data-dir "$scratch/code" --extensions-dir "$scratch/extensions" \
  --install-extension "$scratch/extension.vsix"
expect_working "$scratch"/extensions/*/server/mlir-analyzer
