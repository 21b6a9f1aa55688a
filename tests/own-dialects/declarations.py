"""Tells from the compiler's message and from TableGen's records whether declarations alone show a fault.

It reads the records itself, so that a part which the import fails to decode counts against the import.
"""

import json
import re
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# The messages of the verifiers that TableGen generates, and of MLIR's own traits.
GENERATED = re.compile(
    r"#\d+ must be|failed to satisfy constraint|failed to verify|requires attribute '|[iI]nvalid (attribute|properties)"
    r"|requires (zero|one|a single|\d+|at least \d+) |expected \d+ |group starting at|operand count|SegmentSizes"
    r"|requires the same|requires all operands|non-scalar|expects parent op|last operation in the parent"
    r"|block with no terminator|empty block|regions to end with|non-empty block"
)
CALL = re.compile(r"(?<![\w.>])([\w:]+)\s*\(")
CLASS = re.compile(r"(isa|cast)<([\w:]+)")
MLIR_FUNCTIONS = {"all_of", "equal", "getElementTypeOrSelf", "getI1SameShape", "return"}


def short(name: str) -> str:
    return re.sub(r"^(::)?((mlir|llvm)::)?", "", name)


class Declarations:
    def __init__(self, dumps: list[Path]) -> None:
        self.parsed_in_cpp: set[str] = set()
        self.conditions_in_cpp: set[str] = set()
        loaded: list[Record] = [json.loads(path.read_text()) for path in dumps]

        def instances(dump: Record, kind: str) -> list[Record]:
            return [dump[name] for name in dump["!instanceof"].get(kind, [])]

        named = [own for dump in loaded for kind in ("AttrOrTypeDef", "EnumAttrInfo") for own in instances(dump, kind)]
        fields = ("cppType", "storageType", "cppBaseClassName")
        self.classes = {short(own.get(field) or "") for own in named for field in fields}
        for dump in loaded:
            for op in instances(dump, "Op"):
                form = op["assemblyFormat"]
                if "custom<" in form if form else op["hasCustomAssemblyFormat"]:
                    self.parsed_in_cpp.add(f"{dump[op['opDialect']['def']]['name']}.{op['opName']}")
            for own in instances(dump, "Constraint") + instances(dump, "PredTrait"):
                if own.get("predicate") and own["summary"] and self.calls_dialect(dump, own["predicate"]):
                    self.conditions_in_cpp.add(own["summary"])

    def calls_dialect(self, dump: Record, reference: Record) -> bool:
        """Whether a predicate needs a function, a method or an undeclared class of a dialect."""
        predicate = dump[reference["def"]]
        code = " ".join(predicate.get(field, "") for field in ("predExpr", "replacement", "suffix"))
        classes = [(use, short(name)) for use, name in CLASS.findall(code)]
        return (
            any(short(name) not in MLIR_FUNCTIONS for name in CALL.findall(code))
            or any(use == "cast" and "::" in name for use, name in classes)
            or any("::" in name and name not in self.classes for _, name in classes)
            or any(self.calls_dialect(dump, child) for child in predicate.get("children", []))
        )

    def cause(self, op: str, is_custom: bool, message: str) -> str:
        """`declared`, `predicate` for a declared condition that calls C++, or `C++`."""
        if is_custom and op in self.parsed_in_cpp:
            return "C++"
        if not GENERATED.search(message):
            return "declared" if is_custom and not re.match(r"'[\w.]+' op ", message) else "C++"
        summary = re.search(r"(?:must be (?:variadic of )?|constraint: |verify that )(.*?)(?:, but got .*)?$", message)
        return "predicate" if summary and summary[1] in self.conditions_in_cpp else "declared"
