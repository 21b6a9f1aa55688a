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
expect() {
  local wanted_status=$1 words=$2 status=0
  shift 2
  env -i "$program" "$@" >report 2>&1 || status=$?
  if [[ $status != "$wanted_status" ]] || ! grep -qF -- "$words" report; then
    cat report
    echo "$program $*: expected '$words' and exit status $wanted_status, and got $status"
    exit 1
  fi
}

expect_working() (
  program=$1
  cd "$scratch/inputs"
  expect 1 'tensor<1x6xf32>' check stale-type.mlir
  expect 0 '0 errors' check --deny-warnings --deny-unchecked right-type.mlir
  expect 1 '512' check --deny-warnings mlp.torch.mlir
  expect 1 'compiler' check --compiler /bin/false right-type.mlir
  expect 0 'tensor<3x4xf32>' specialize right-type.mlir --shape image=3x4
  expect 0 'tosa.abs' extract right-type.mlir:4
  expect 0 'tosa.abs' reduce right-type.mlir --test '/bin/grep -q tosa.abs'
  expect 0 '"argument_bytes": 20' stats right-type.mlir --format json
  expect 0 '+1 tosa.exp, -1 tosa.abs' passes passes.log
  expect 1 '+  return' fmt --diff flush-left.mlir
  expect 0 'tosa.pad' explain tosa.pad/result-shape
  cd acme
  expect 0 'is current' dialect import --check
  expect 1 'tensor<4x8xf32>' check model.mlir
  echo "works: $program"
)

mkdir "$scratch/inputs"
cp -r tests/editors/stale-type.mlir docs/examples/{mlp.torch.mlir,acme} "$scratch/inputs"
(
  cd "$scratch/inputs"
  sed 's/0, 0, 1, 1/0, 0, 0, 0/' stale-type.mlir >right-type.mlir
  sed 's/^ *//' right-type.mlir >flush-left.mlir
  for op in abs exp; do
    echo "// -----// IR Dump After Write (write-$op) //----- //"
    sed "s/tosa.abs/tosa.$op/" right-type.mlir
  done >passes.log
)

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
