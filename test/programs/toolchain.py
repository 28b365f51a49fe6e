"""Transpiles, compiles and runs source files with one build or install of GraphLift."""

import json
import os
import resource
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sources import Prelude

BUILD_SECONDS = 1800
RUN_SECONDS = 600


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    output: str
    errors: str
    cpu_seconds: float


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command: Sequence[str | Path], seconds: int, environment: Mapping[str, str] | None = None) -> Outcome:
    start = _children_seconds()
    try:
        done = subprocess.run(command, capture_output=True, timeout=seconds, env=environment, check=False)
    except subprocess.TimeoutExpired as expired:
        output = (expired.stdout or b"").decode("latin-1")
        return Outcome(False, output, f"still running after {seconds} seconds", _children_seconds() - start)
    errors = done.stderr.decode("latin-1") + (f"ended by signal {-done.returncode}\n" if done.returncode < 0 else "")
    return Outcome(done.returncode == 0, done.stdout.decode("latin-1"), errors, _children_seconds() - start)


class Toolchain:
    """Its copies in other processes share the precompiled header, and keep their other files apart."""

    def __init__(self, prefix: Path, compiler: str, folder: Path, prelude: Prelude) -> None:
        self.prelude = prelude
        self.cpu_seconds: defaultdict[str, float] = defaultdict(float)
        self._prefix = prefix.resolve()
        self._folder = folder
        self._header = folder / "headers.h"
        self._compiler = [compiler, "-std=c++20", "-O0", "-w", "-ffp-contract=off", f"-I{self._prefix}/include"]
        self._compiler += prelude.flags
        self._precompile(compiler)

    def _precompile(self, compiler: str) -> None:
        includes = [line for line in self.prelude.text.splitlines() if line.startswith("#include <")]
        self._header.write_text("\n".join([*includes, "#include <graph/staging.hpp>\n"]))
        is_clang = "clang" in execute([compiler, "--version"], BUILD_SECONDS).output
        flags = ["-fpch-instantiate-templates"] if is_clang else []
        output = f"{self._header}.{'pch' if is_clang else 'gch'}"
        outcome = execute([*self._compiler, *flags, "-x", "c++-header", self._header, "-o", output], BUILD_SECONDS)
        if not outcome.succeeded:
            raise RuntimeError(f"cannot compile the headers of {self._prefix}:\n{outcome.errors}")
        self._compiler.append("-ferror-limit=0" if is_clang else "-fmax-errors=0")

    def _file(self, name: str) -> Path:
        folder = self._folder / str(os.getpid())
        folder.mkdir(exist_ok=True)
        return folder / name

    def _count(self, stage: str, outcome: Outcome) -> Outcome:
        self.cpu_seconds[stage] += outcome.cpu_seconds
        return outcome

    @property
    def source(self) -> Path:
        return self._file("programs.cpp")

    def transpile(self, source: str) -> Outcome:
        self.source.write_text(source)
        command = [self._prefix / "bin/graphlift", "transpile", self.source, "-o", self._file("transpiled.cpp")]
        flags = ["--", "-w", "-ferror-limit=0", *self.prelude.flags]
        return self._count("transpiling", execute([*map(str, command), *flags], BUILD_SECONDS))

    def compile(self) -> Outcome:
        library = self._prefix / "lib"
        link = [f"-L{library}", f"-Wl,-rpath,{library}", "-lgraphlift"]
        link += ["-fuse-ld=lld"] * bool(shutil.which("ld.lld"))
        files = ["-include", self._header, self._file("transpiled.cpp"), "-o", self._file("programs")]
        return self._count("compiling", execute([*self._compiler, *map(str, files), *link], BUILD_SECONDS))

    def run(self, mode: str, numbers: Sequence[int], threads: int | None = None) -> tuple[Outcome, set[str]]:
        """Runs these programs, eagerly or on a back end. Also gives the functions that ran on that."""
        report = self._file("report.json")
        report.unlink(missing_ok=True)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_")}
        environment |= {"GRAPH_EAGER": "1"} if mode == "eager" else {"GRAPH_BACKEND": mode}
        environment |= {"GRAPH_REPORT": str(report), "GRAPH_CACHE_DIR": str(self._folder / "cache")}
        environment |= {"GRAPH_THREADS": str(threads)} if threads else {}
        outcome = execute([self._file("programs"), *map(str, numbers)], RUN_SECONDS, environment)
        functions = json.loads(report.read_text())["functions"] if outcome.succeeded and report.exists() else []
        return self._count(mode, outcome), {function["name"] for function in functions if function["backend"] == mode}
