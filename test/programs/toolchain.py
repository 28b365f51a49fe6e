"""Transpiles, compiles and runs source files with one build or install of GraphLift."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from programs import DRIVER

BUILD_SECONDS = 600
RUN_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    output: str
    errors: str


def execute(command: list[str | Path], seconds: int, environment: Mapping[str, str] | None = None) -> Outcome:
    try:
        done = subprocess.run(command, capture_output=True, timeout=seconds, env=environment, check=False)
    except subprocess.TimeoutExpired as expired:
        return Outcome(False, (expired.stdout or b"").decode("latin-1"), f"still running after {seconds} seconds")
    signal = f"ended by signal {-done.returncode}\n" if done.returncode < 0 else ""
    return Outcome(done.returncode == 0, done.stdout.decode("latin-1"), done.stderr.decode("latin-1") + signal)


class Toolchain:
    def __init__(self, prefix: Path, compiler: str, folder: Path) -> None:
        self.source = folder / "programs.cpp"
        self.transpiled = folder / "transpiled.cpp"
        self._prefix = prefix.resolve()
        self._folder = folder
        self._header = folder / "headers.h"
        self._compiler: list[str | Path] = [compiler, "-std=c++20", "-O0", "-w", f"-I{self._prefix}/include"]
        self._precompile(compiler)

    def _precompile(self, compiler: str) -> None:
        includes = [line for line in DRIVER.splitlines() if line.startswith("#include")]
        self._header.write_text("\n".join([*includes, "#include <graph/staging.hpp>\n"]))
        is_clang = "clang" in execute([compiler, "--version"], BUILD_SECONDS).output
        flags = ["-fpch-instantiate-templates"] if is_clang else []
        output = f"{self._header}.{'pch' if is_clang else 'gch'}"
        outcome = execute([*self._compiler, *flags, "-x", "c++-header", self._header, "-o", output], BUILD_SECONDS)
        if not outcome.succeeded:
            raise RuntimeError(f"cannot compile the headers of {self._prefix}:\n{outcome.errors}")

    def transpile(self, source: str) -> Outcome:
        self.source.write_text(source)
        command = [self._prefix / "bin/graphlift", "transpile", self.source, "-o", self.transpiled, "--", "-w"]
        return execute([str(word) for word in command], BUILD_SECONDS)

    def compile(self) -> Outcome:
        library = self._prefix / "lib"
        link = [
            f"-L{library}",
            f"-Wl,-rpath,{library}",
            "-lgraphlift",
            *["-fuse-ld=lld"] * bool(shutil.which("ld.lld")),
        ]
        files: list[str | Path] = ["-include", self._header, self.transpiled, "-o", self._folder / "programs"]
        return execute([*self._compiler, *files, *link], BUILD_SECONDS)

    def run(self, mode: str, first: int) -> tuple[Outcome, set[str]]:
        """Runs the programs from `first` on, eagerly or on a back end. Also gives the functions that ran on that."""
        report = self._folder / "report.json"
        report.unlink(missing_ok=True)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_")}
        environment |= {"GRAPH_EAGER": "1"} if mode == "eager" else {"GRAPH_BACKEND": mode}
        environment |= {"GRAPH_REPORT": str(report), "GRAPH_CACHE_DIR": str(self._folder / "cache")}
        outcome = execute([self._folder / "programs", str(first)], RUN_SECONDS, environment)
        functions = json.loads(report.read_text())["functions"] if outcome.succeeded and report.exists() else []
        return outcome, {function["name"] for function in functions if function["backend"] == mode}
