"""The tour that ./dev demo gives: a function, its graph, its times, and two refusals."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from itertools import zip_longest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = Path("samples/conjugate_gradient/solver.cpp")
WIDTH = max(shutil.get_terminal_size((120, 24)).columns, 60)
SOURCE_WIDTH = 54
GRAPH_WIDTH = 43  # The least that is readable beside the source.

Numbered = list[tuple[str, str]]  # A line of the source, if any, and a text.


def heading(title: str) -> None:
    bold = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\n\033[1m{title}\033[0m\n" if bold else f"\n{title}\n{'=' * len(title)}\n")


def fold(lines: Numbered, width: int) -> list[str]:
    folded = []
    for number, text in lines:
        hanging = " " * (len(text) - len(text.lstrip()) + 4)
        parts = textwrap.wrap(text, width - 4, subsequent_indent=hanging, break_on_hyphens=False) or [""]
        folded += [f"{number if i == 0 else '':>2}  {part}" for i, part in enumerate(parts)]
    return folded


def graph_function() -> Numbered:
    lines = (HERE.parents[2] / SOURCE).read_text().splitlines()
    first = next(i for i, line in enumerate(lines) if line.startswith("[[graph::function]]"))
    return [(str(i + 1), lines[i]) for i in range(first, lines.index("}", first) + 1)]


def last_graph(log: str) -> Numbered:
    lines = log[log.rfind("\ngraph ") + 1 :].strip().splitlines()
    located = [(line, re.search(r"\s*// \S+:(\d+)$", line)) for line in lines]
    return [(place[1], line[: place.start()]) if place else ("", line) for line, place in located]


def show_source_and_graph(source: Numbered, graph: Numbered) -> None:
    beside = WIDTH >= SOURCE_WIDTH + 3 + GRAPH_WIDTH
    left = [str(SOURCE), "", *fold(source, SOURCE_WIDTH if beside else WIDTH)]
    right = ["its graph, by source line", "", *fold(graph, WIDTH - SOURCE_WIDTH - 3 if beside else WIDTH)]
    if beside:
        for a, b in zip_longest(left, right, fillvalue=""):
            print(f"{a:<{SOURCE_WIDTH}} | {b}".rstrip())
    else:
        print(*left, "", *right, sep="\n")


def main(graphlift: str, demo: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log.txt")
        environment = os.environ | {"GRAPH_LOG": str(log), "GRAPH_CACHE_DIR": scratch}
        environment.pop("GRAPH_EAGER", None)
        timing = subprocess.run([demo], env=environment, stdout=subprocess.PIPE, text=True)
        if not log.exists():
            sys.exit(f"{timing.stdout}demo: the sample did not run as a graph")
        heading("1. Ordinary C++, and the graph that GraphLift makes of it")
        show_source_and_graph(graph_function(), last_graph(log.read_text()))

    heading("2. The same function, run eagerly and as a graph")
    print(timing.stdout, end="")

    heading("3. What a graph cannot do faithfully is refused")
    print("$ graphlift check refused.cpp")
    command = [graphlift, "check", "refused.cpp", "--", f"-fmessage-length={WIDTH}"]
    refusals = subprocess.run(command, cwd=HERE, stderr=subprocess.PIPE, text=True).stderr
    print(refusals, end="")
    refused = all(f"[{rule}]" in refusals for rule in ("graph-missing-return", "graph-hidden-side-effect"))
    print("\nNext: docs/getting-started.md, and the projects in samples/.")
    return 0 if refused and timing.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
