"""Makes faulty variants of the ops in valid MLIR, each changed in one place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

TYPES = ["i1", "i32", "i64", "index", "f32", "vector<4xf32>", "vector<3xi32>", "tensor<2xf32>", "memref<2xi32>"]
ATTRIBUTES = ['"text"', "7 : i16", "1000 : i64", "1.5 : f32", "[1]", "@symbol"]
OP = re.compile(r'\s*(?:%\S+ = )?"([\w.]+)"\([^()]*\)')
PROPERTIES = re.compile(r" <\{(.*?)\}>(?= \{| \(\{| : \()")


def split(text: str, separator: str = ", ") -> list[str]:
    """Splits outside brackets and strings."""
    parts, start, depth = [], 0, 0
    for token in re.finditer(r'"(?:\\.|[^"\\])*"|' + re.escape(separator) + r"|->|[(\[{<>}\])]", text):
        if token[0] == separator and depth == 0:
            parts.append(text[start : token.start()])
            start = token.end()
        depth += (token[0] in "([{<") - (token[0] in ">}])")
    return [*parts, text[start:]] if text else []


@dataclass(frozen=True)
class Op:
    """An op without regions or successors, as it stands alone in a function."""

    name: str
    attributes: str
    operands: list[str]
    results: list[str]

    @staticmethod
    def of(line: str) -> "Op | None":
        head = OP.match(line)
        if not head or line.endswith("({") or line[head.end()] == "[":
            return None
        *attributes, signature = split(line[head.end() :], " : ")
        inputs, results = split(signature, " -> ")
        listed = results[1:-1] if results.startswith("(") else results
        return Op(head[1], "".join(attributes), split(inputs[1:-1]), split(listed))

    def text(self) -> str:
        names = [f"%a{index}" for index in range(len(self.operands))]
        arguments = ", ".join(f"{name}: {kind}" for name, kind in zip(names, self.operands))
        signature = f"({', '.join(self.operands)}) -> ({', '.join(self.results)})"
        op = f'"{self.name}"({", ".join(names)}){self.attributes} : {signature}'
        return f"func.func @f({arguments}) {{\n  {op}\n  return\n}}\n"


def changed_types(types: list[str], pool: list[str]) -> Iterator[list[str]]:
    for index, own in enumerate(types):
        yield from ([*types[:index], other, *types[index + 1 :]] for other in pool if other != own)


def changed_counts(types: list[str]) -> Iterator[list[str]]:
    yield [*types, *(types[-1:] or ["i32"])]
    if types:
        yield types[:-1]


def changed_attributes(text: str) -> Iterator[str]:
    found = PROPERTIES.search(text)
    if not found:
        return
    entries = split(found[1])
    for index, entry in enumerate(entries):
        for new in [[], *([f"{entry.split(' = ')[0]} = {value}"] for value in ATTRIBUTES)]:
            changed = ", ".join([*entries[:index], *new, *entries[index + 1 :]])
            yield text[: found.start(1)] + changed + text[found.end(1) :]


def of_generic(op: Op, pool: list[str]) -> dict[str, list[str]]:
    """The variants of each kind."""

    def varied(operands: Iterator[list[str]], results: Iterator[list[str]]) -> list[str]:
        ops = [Op(op.name, op.attributes, own, op.results) for own in operands]
        return [each.text() for each in ops + [Op(op.name, op.attributes, op.operands, own) for own in results]]

    return {
        "type": varied(changed_types(op.operands, pool), changed_types(op.results, pool)),
        "count": varied(changed_counts(op.operands), changed_counts(op.results)),
        "attribute": list(changed_attributes(op.text())),
    }


def of_custom(op: Op, text: str, pool: list[str]) -> dict[str, list[str]]:
    """`text` is the function of `op` as the compiler prints it."""
    retyped = []
    for own in sorted({*op.operands, *op.results}):
        whole = re.compile(rf"(?<=[ (]){re.escape(own)}(?=[ ,)\n])")
        retyped += [whole.sub(other, text) for other in pool if other != own and whole.search(text)]
    start = text.index(op.name) + len(op.name)
    line = text[start : text.index("\n", start)]
    # Only the dialect can read what stands in angle brackets, unless it is one word.
    plain = line
    while (shorter := re.sub(r"(?<=\w)<[^<>]*>", lambda body: "~" * len(body[0]), plain)) != plain:
        plain = shorter

    def replaced(pattern: str, new: str) -> list[str]:
        places = re.finditer(pattern, plain)
        return [text[: start + place.start()] + new + text[start + place.end() :] for place in places]

    syntax = replaced(r"->|[,:=]|%\w+", " ") + replaced(r"(?<=[ <(])[a-zA-Z_]\w*(?=[ >(])(?! =)", "oops")
    return {"custom type": retyped, "custom syntax": syntax}


def in_place(lines: list[str], index: int) -> dict[str, list[str]]:
    """For an op that cannot stand alone: it has regions or successors, or ends a block."""

    def replaced(*new: str) -> str:
        return "\n".join([*lines[:index], *new, *lines[index + 1 :]])

    line, structure = lines[index], []
    if not line.endswith("({") and not line.lstrip().startswith("%"):
        structure = [replaced(), replaced(line, line), replaced('"builtin.module"() ({', line, "}) : () -> ()")]
    return {"attribute": [replaced(own) for own in changed_attributes(line)], "structure": structure}
