"""Source text as a tree that knows which of its parts can go while the program stays legal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cxx_types import Type


@dataclass(frozen=True, eq=False)
class Node:
    parts: Sequence["str | Node"] = ()
    # Of an expression. One of the same type and no greater magnitude may take its place.
    type: Type | None = None
    magnitude: int = 0
    removable: bool = False
    # A block may take the place of the statement that it is in.
    is_block: bool = False
    # A loop or a `switch`, which `break` and `continue` cannot be lifted out of.
    takes_exits: bool = False
    declares: Sequence[str] = ()
    # A part that may take the place of the whole.
    core: "Node | None" = None


Edits = Mapping[Node, Node]

NOTHING = Node()
NAME = re.compile(r"\b[a-z]+_\d+\b")


def fill(template: str, *holes: str | Node) -> list[str | Node]:
    """The template with each `$` replaced in turn."""
    first, *rest = template.split("$")
    return [first, *(part for pair in zip(holes, rest, strict=True) for part in pair)]


def text(template: str, *holes: str | Node) -> Node:
    return Node(fill(template, *holes))


def optional(template: str, *holes: str | Node, declares: Sequence[str] = ()) -> Node:
    return Node(fill(template, *holes), removable=True, declares=declares)


def listed(items: Sequence[str | Node]) -> Node:
    return text(", ".join("$" * len(items)), *items)


def resolve(node: Node, edits: Edits) -> Node:
    while node in edits:
        node = edits[node]
    return node


def children(node: Node, edits: Edits) -> list[Node]:
    return [resolve(part, edits) for part in node.parts if isinstance(part, Node)]


def walk(node: Node, edits: Edits) -> Iterator[Node]:
    node = resolve(node, edits)
    yield node
    for child in children(node, edits):
        yield from walk(child, edits)


def render(node: Node, edits: Edits) -> str:
    return "".join(part if isinstance(part, str) else render(part, edits) for part in resolve(node, edits).parts)


def edited(node: Node, edits: Edits) -> Node:
    node = resolve(node, edits)
    return replace(node, parts=[part if isinstance(part, str) else edited(part, edits) for part in node.parts])


def declares_all_names(root: Node, edits: Edits) -> bool:
    """No name is declared twice, so one that is declared at all is in scope where it is used."""
    declared = {name for node in walk(root, edits) for name in node.declares}
    return declared.issuperset(NAME.findall(render(root, edits)))


def indent(source: str) -> str:
    lines, depth = [], 0
    for line in source.splitlines():
        depth -= line.startswith("}")
        lines.append("  " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)
