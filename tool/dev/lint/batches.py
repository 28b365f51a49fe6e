"""Runs clang-tidy on several sources of a folder as one. Nearly all its time goes into the headers that they share."""

import dataclasses
import json
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from check import ROOT, Check

MOST_SOURCES = 12
INCLUDE = re.compile(r"(?m)^#include .*")
PRIVATE_PART = re.compile(r"(?ms)^namespace \{$.*?^\}  // namespace$")
DEFINITION = re.compile(
    r"(?m)^(?!using \w+::|template|namespace|[A-Z_]+\()(?=[\w\[])[^=({\n]*?(\w+) ?(?:[=({]|: |final)"
)


def private_names(check: Check) -> set[str]:
    """Roughly what its unnamed namespaces define. A clash that this misses only costs time."""
    text = (ROOT / check.source).read_text() if check.source else ""
    return {name for part in PRIVATE_PART.findall(text) for name in DEFINITION.findall(part)}


def batches(checks: Iterable[Check]) -> list[list[Check]]:
    found: list[tuple[list[Check], set[str]]] = []
    for check in checks:
        names = private_names(check)
        for batch, taken in found if check.source else []:
            if len(batch) < MOST_SOURCES and batch[0].kind() == check.kind() and not names & taken:
                batch.append(check)
                taken |= names
                break
        else:
            found.append(([check], names))
    return [batch for batch, _ in found]


def joined_text(sources: list[Path]) -> str:
    """A source's repeated includes stay, for the check that looks for them."""
    text, included = "", set[str]()
    for source in sources:
        lines = (ROOT / source).read_text().splitlines(keepends=True)
        text += "".join(line for line in lines if line.rstrip() not in included)
        included.update(INCLUDE.findall("".join(lines)))
    return text


def passes_together(batch: list[Check]) -> bool:
    """The joined text stands in for the first source, and so has its flags, configuration and neighbours."""
    sources = [check.source for check in batch if check.source]
    with tempfile.TemporaryDirectory() as scratch:
        joined, overlay = Path(scratch, "joined.cpp"), Path(scratch, "overlay.json")
        joined.write_text(joined_text(sources))
        root = {"type": "file", "name": str(ROOT / sources[0]), "external-contents": str(joined)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
        program, *arguments = batch[0].command
        return not dataclasses.replace(batch[0], command=[program, f"--vfsoverlay={overlay}", *arguments]).faults()


def run(batch: list[Check]) -> list[str]:
    """What is wrong with each. Sources that fail together are run again alone, since they may only have clashed."""
    if len(batch) == 1 or not passes_together(batch):
        return [check.run() for check in batch]
    for check in batch:
        check.remember()
    return [""] * len(batch)
