#!/usr/bin/env python3
"""Mutates the ops of imported dialects, and compares the verdicts of mlir-analyzer with the compiler's."""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from bisect import bisect
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import mutations
from declarations import Declarations
from mutations import Op

SPLIT = "// -----\n"
BATCH = 400
VARIANTS_OF_A_KIND = 4
FLOOR = 0.9


@dataclass(frozen=True)
class Mutant:
    op: str
    kind: str
    text: str


def compiled(opt: str, texts: list[str], *flags: str) -> list[tuple[str, str]]:
    """For each text what the compiler prints, which is empty if it fails, and its first error."""
    if len(texts) <= BATCH:
        command = [opt, "--split-input-file", "--allow-unregistered-dialect", "--mlir-print-local-scope", *flags]
        sections = [text.rstrip("\n") + "\n" for text in texts]
        run = subprocess.run(command, input=SPLIT.join(sections), capture_output=True, errors="replace", check=False)
        printed = run.stdout.split(SPLIT)
        if run.returncode in (0, 1) and len(printed) == len(texts):
            starts = list(accumulate(section.count("\n") + 1 for section in sections))
            errors = reversed(re.findall(r"(?m)^<stdin>:(\d+):\d+: error: (.*)", run.stderr))
            by_index = {bisect(starts, int(line) - 1): message for line, message in errors}
            return [(output.strip(), by_index.get(index, "")) for index, output in enumerate(printed)]
        if len(texts) == 1:
            return [("", "the compiler crashed")]
    half = len(texts) // 2
    return compiled(opt, texts[:half], *flags) + compiled(opt, texts[half:], *flags)


def our_errors(analyzer: str, project: Path, texts: list[str]) -> list[str]:
    """The first error of each text, or an empty string."""
    with tempfile.TemporaryDirectory(dir=project) as folder:
        for index, text in enumerate(texts):
            Path(folder, f"{index}.mlir").write_text(text)
        command = [analyzer, "check", "--format", "json", folder]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode > 1:
        sys.exit(run.stderr)
    errors = (found for found in reversed(json.loads(run.stdout)) if found["severity"] == "error")
    by_index = {int(Path(found["path"]).stem): found["message"] for found in errors}
    return [by_index.get(index, "") for index in range(len(texts))]


def mutants(opt: str, dialects: list[str], seeds: list[str], dice: random.Random) -> list[Mutant]:
    """Takes each op once, from the shortest valid text that has it. The unchanged texts are among them."""
    generic = sorted(filter(None, (text for text, _ in compiled(opt, seeds, "--mlir-print-op-generic"))), key=len)
    places: dict[str, tuple[list[str], int]] = {}
    for lines in (text.split("\n") for text in generic):
        for index, head in enumerate(map(mutations.OP.match, lines)):
            if head and head[1].split(".")[0] in dialects:
                places.setdefault(head[1], (lines, index))
    ops = [op for lines, index in places.values() if (op := Op.of(lines[index]))]
    alone = {op.name: (op, text) for op, (text, _) in zip(ops, compiled(opt, [op.text() for op in ops])) if text}
    made = []
    for name, (lines, index) in places.items():
        if name in alone:
            op, custom = alone[name]
            own = {kind for other in ops for kind in other.operands if kind.startswith(f"!{name.split('.')[0]}.")}
            pool = mutations.TYPES + dice.sample(sorted(own), min(len(own), len(mutations.TYPES)))
            kinds = mutations.of_generic(op, pool) | mutations.of_custom(op, custom, pool)
            kinds["none"] = [op.text(), custom]
        else:
            kinds = mutations.in_place(lines, index) | {"none": ["\n".join(lines)]}
        for kind, texts in kinds.items():
            made += [Mutant(name, kind, text) for text in dice.sample(texts, min(len(texts), VARIANTS_OF_A_KIND))]
    return made


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=Path, help="folders of valid .mlir files")
    parser.add_argument("--project", type=Path, required=True, help="a folder whose settings load the dialects")
    parser.add_argument("--dialects", nargs="+", required=True)
    parser.add_argument("--dumps", nargs="+", type=Path, required=True, help="from llvm-tblgen --dump-json")
    parser.add_argument("--analyzer", default="mlir-analyzer")
    parser.add_argument("--opt", default="mlir-opt")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="lists the declared faults that are missed")
    args = parser.parse_args()

    seeds = [path.read_text() for folder in args.seeds for path in sorted(folder.glob("*.mlir"))]
    made = mutants(args.opt, args.dialects, [text for text in seeds if SPLIT not in text], random.Random(args.seed))
    texts, declarations = [mutant.text for mutant in made], Declarations(args.dumps)
    total: Counter[tuple[str, str]] = Counter()
    rejected: Counter[tuple[str, str]] = Counter()
    verdicts = zip(made, compiled(args.opt, texts), our_errors(args.analyzer, args.project, texts))
    for mutant, (output, theirs), ours in verdicts:
        cause = "valid" if output else declarations.cause(mutant.op, mutant.kind.startswith("custom"), theirs)
        for key in ((mutant.op.split(".")[0], cause), ("all", cause)):
            total[key] += 1
            rejected[key] += bool(ours)
        if ours and output or args.verbose and cause == "declared" and not ours:
            line = next((line for line in mutant.text.split("\n") if mutant.op in line), "")
            print(f"{'false error' if ours else 'missed'} ({mutant.kind}): {ours or theirs}\n    {line.strip()}")

    causes = ["declared", "predicate", "C++", "valid"]
    print("rejected of".ljust(12), "ops".rjust(5), *(cause.rjust(12) for cause in causes))
    for dialect in [*args.dialects, "all"]:
        ops = {mutant.op for mutant in made if dialect in ("all", mutant.op.split(".")[0])}
        shares = (f"{rejected[dialect, cause]}/{total[dialect, cause]}".rjust(12) for cause in causes)
        print(dialect.ljust(12), str(len(ops)).rjust(5), *shares)
    holds = rejected["all", "declared"] >= FLOOR * total["all", "declared"] > 0 and not rejected["all", "valid"]
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
