"""Measures what GraphLift adds to a build and to an editor's wait, and prints Markdown tables."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/support"))
from lsp import Editor  # noqa: E402

SAMPLES = {folder.name: sorted(folder.glob("*.cpp")) for folder in sorted((ROOT / "samples").iterdir())}
PLAIN_SOURCES = {
    "`<cstdio>` alone": '#include <cstdio>\nint main() { std::puts("hello"); }\n',
    "containers and streams": """#include <iostream>
#include <map>
#include <string>
int main() {
  std::map<std::string, int> counts;
  for (std::string word; std::cin >> word;) ++counts[word];
  for (const auto& [word, count] : counts) std::cout << word << ' ' << count << '\\n';
}
""",
    "eager tensors": "#include <graph/graph.hpp>\nint main() { graph::print(sum(graph::ones({3, 3}))); }\n",
}
Task = Callable[[], object]


def compare(without: Task, with_ours: Task, rounds: int) -> str:
    """Alternates the two, so that a change in the machine's load meets both."""
    pairs = []
    for _ in range(rounds + 1):
        times = [time.perf_counter()]
        for task in (without, with_ours):
            task()
            times.append(time.perf_counter())
        pairs.append((times[1] - times[0], times[2] - times[1]))
    before = statistics.median(first for first, _ in pairs[1:])
    ratio = statistics.median(second / first for first, second in pairs[1:])
    return f"{ratio:.2f}x of {before * 1000:.0f} ms"


def compile_all(command: list[str], sources: list[Path], work: Path) -> None:
    for source in sources:
        outputs = ["-MD", "-MT", "out.o", "-MF", "out.o.d", "-o", "out.o"]
        subprocess.run([*command, *outputs, "-c", source], cwd=work, check=True)


def print_build_costs(args: argparse.Namespace, work: Path) -> None:
    groups = {}
    for number, (name, text) in enumerate(PLAIN_SOURCES.items()):
        (source := work / f"plain{number}.cpp").write_text(text)
        groups[f"No graph function: {name}"] = [source]
    groups |= {f"Sample `{name}`": sources for name, sources in SAMPLES.items()}
    ways = [(compiler, level) for compiler in args.compilers for level in ("-O0", "-O3")]
    print("| Compiling |", " | ".join(" ".join(way) for way in ways), "|\n| --- |" + " ---: |" * len(ways))
    for name, sources in groups.items():
        cells = []
        for way in ways:
            plain = [*way, "-std=gnu++20", "-isystem", str(args.prefix / "include")]
            launched = [str(args.prefix / "lib/graphlift/graphlift-launch"), "--", *plain]
            without, with_ours = (partial(compile_all, command, sources, work) for command in (plain, launched))
            cells.append(compare(without, with_ours, args.rounds))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def type_into(editor: Editor, source: Path) -> None:
    """Adds a line that the editor has not seen, and waits for the diagnostics."""
    text = source.read_text() + f"// {editor.versions.get(source, 0)}\n"
    if errors := [each for each in editor.show(source, text, wantDiagnostics=True) if each["severity"] == 1]:
        raise RuntimeError(f"{source}: {errors[0]['message']}")


def print_editor_costs(args: argparse.Namespace, work: Path) -> None:
    (work / "compile_flags.txt").write_text(f"-std=c++20\n-isystem\n{args.prefix / 'include'}\n")
    flag = f"--compile-commands-dir={work}"
    print("\n| Diagnostics after an edit | graphlift-clangd against clangd |\n| --- | ---: |")
    with (
        closing(Editor(args.clangd, work, flag)) as stock,
        closing(Editor(args.prefix / "bin/graphlift-clangd", work, flag)) as ours,
    ):
        for source in [*(each for sources in SAMPLES.values() for each in sources), ROOT / "test/bench/product.cpp"]:
            if "[[graph::function]]" in source.read_text() or source.name == "solver.cpp":
                cost = compare(partial(type_into, stock, source), partial(type_into, ours, source), 4 * args.rounds)
                print(f"| `{source.relative_to(ROOT)}` | {cost} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=lambda name: Path(name).resolve(), help="where GraphLift is installed")
    parser.add_argument("--compilers", nargs="+", default=["g++", "clang++-19"])
    parser.add_argument("--clangd", default="clangd-19", help="the stock clangd to compare with")
    parser.add_argument("--rounds", type=int, default=5, help="pairs of runs for each figure; the median counts")
    parser.add_argument("--only", choices=["builds", "editor"])
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory() as work:
        if args.only != "editor":
            print_build_costs(args, Path(work))
        if args.only != "builds":
            print_editor_costs(args, Path(work))


if __name__ == "__main__":
    main()
