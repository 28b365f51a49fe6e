"""Makes a failing program small. A build is slow to start, so each one tries many edits."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from arithmetic import literal
from cxx_types import VOID
from programs import spell
from tree import NOTHING, Edits, Node, children, declares_all_names, render, walk

EDITS_PER_BUILD = 10

StillFail = Callable[[Sequence[str]], Sequence[bool]]


def shrink(program: Node, still_fail: StillFail, seconds: float) -> str:
    deadline = time.monotonic() + seconds
    edits: dict[Node, Node] = {}
    tried: set[tuple[Node, str]] = set()

    def failing(choices: Sequence[dict[Node, Node]]) -> list[dict[Node, Node]]:
        legal = [choice for choice in choices if declares_all_names(program, edits | choice)]
        results = still_fail([spell(program, edits | choice) for choice in legal]) if legal else []
        return [choice for choice, fails in zip(legal, results, strict=True) if fails]

    while time.monotonic() < deadline and (batch := _next_edits(program, edits, tried)):
        if good := failing(batch):
            # Edits that each keep the failure mostly keep it together too.
            together = list(accumulate(good, lambda earlier, later: later | earlier))
            best = (failing(together[-1:]) or failing(together[1:-1]) or good[:1])[-1] if good[1:] else good[0]
            edits |= best
            tried -= {(node, render(new, edits)) for choice in good for node, new in choice.items()}
    return spell(program, edits)


def _next_edits(program: Node, edits: dict[Node, Node], tried: set[tuple[Node, str]]) -> list[dict[Node, Node]]:
    """The untried edits that save most, of which none is inside another."""
    candidates = [
        (saving, node, new)
        for node in walk(program, edits)
        for new in _replacements(node, edits)
        if (saving := len(render(node, edits)) - len(render(new, edits))) > 0
    ]
    batch: list[dict[Node, Node]] = []
    covered: set[Node] = set()
    for _, node, new in sorted(candidates, key=lambda candidate: -candidate[0]):
        key = (node, render(new, edits))
        if key not in tried and node not in covered and declares_all_names(program, edits | {node: new}):
            tried.add(key)
            covered.update(walk(node, edits))
            batch.append({node: new})
            if len(batch) == EDITS_PER_BUILD:
                break
    return batch


def _replacements(node: Node, edits: Edits) -> Iterator[Node]:
    if node.core is not None:
        yield node.core
    elif node.removable:
        yield NOTHING
        if node.declares and not node.takes_exits:
            return
        for block in _blocks(node, edits):
            if not (node.takes_exits and re.search(r"\b(break|continue);", render(block, edits))):
                yield block
    elif node.type is not None and node.type != VOID:
        yield literal(node.type, 1)
        yield literal(node.type, 0)
        for inner in walk(node, edits):
            if inner.type == node.type and inner.magnitude <= node.magnitude:
                yield inner


def _blocks(statement: Node, edits: Edits) -> Iterator[Node]:
    """The blocks of an `if`, a loop or a `switch`. An arm or a case is not a statement, and has none."""
    if not render(statement, edits).startswith(("else", "case", "default")):
        pending = children(statement, edits)
        while pending:
            node = pending.pop()
            if node.is_block:
                yield node
            elif node.type is None and not node.declares:
                pending += children(node, edits)
