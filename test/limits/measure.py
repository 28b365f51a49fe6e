"""Builds and runs each kind of large function, and prints the seconds of CPU and the peak memory of each stage."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from large_sources import KINDS, program

COMPILERS = ["clang++-19", "g++"]
BACKENDS = ["interpreter", "jit"]


class Shortfall(Exception):
    """A stage that fails, or a graph that does not do what eager code does."""


@dataclass(frozen=True)
class Stage:
    printed: str
    seconds: float
    megabytes: int


def execute(*command: str | Path, **settings: str) -> Stage:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_")} | settings
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    if process.returncode:
        raise Shortfall(f"{command[0]} {settings}: exit {process.returncode}\n{printed[:4000]}")
    return Stage(printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)


def build_and_compare(prefix: Path, kind: str, size: int, compilers: Sequence[str] = COMPILERS) -> dict[str, Stage]:
    """Each compiler's program must print the same on both back ends as eagerly, from one trace."""
    flags = ["-std=c++20", f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lgraphlift"]
    with tempfile.TemporaryDirectory() as folder:
        source, staged, built, report = (Path(folder, name) for name in ("a.cpp", "b.cpp", "a", "report.json"))
        source.write_text(program(kind, size))
        stages = {"transpile": execute(prefix / "bin/graphlift", "transpile", source, "-o", staged)}
        for compiler in compilers:
            stages[compiler] = execute(compiler, staged, "-o", built, *flags)
            eager = execute(built, GRAPH_EAGER="1").printed
            for backend in BACKENDS:
                ran = execute(built, GRAPH_BACKEND=backend, GRAPH_REPORT=str(report), GRAPH_CACHE_DIR=folder)
                [function] = json.loads(report.read_text())["functions"]
                if ran.printed != eager or (function["backend"], function["traces"]) != (backend, 1):
                    raise Shortfall(f"{compiler}, {backend}: {function} printed\n{ran.printed}and eagerly\n{eager}")
                stages[backend] = ran
    return stages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="a build or an install of GraphLift")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--scales", nargs="+", type=float, default=[1, 2], help="times the usual size (1 2)")
    options = parser.parse_args()
    columns = ["transpile", *COMPILERS, *BACKENDS]
    print("| Function | Size |", " | ".join(columns), "|\n|" + " --- |" * (len(columns) + 2))
    for kind in options.kinds:
        for size in (round(KINDS[kind][1] * scale) for scale in options.scales):
            try:
                stages = build_and_compare(options.prefix.resolve(), kind, size)
            except (OSError, Shortfall) as why:
                sys.exit(f"{kind} of {size}: {why}")
            cells = [f"{stages[column].seconds:.2f} s, {stages[column].megabytes} MB" for column in columns]
            print(f"| `{kind}` | {size} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
