"""Runs every linter on the project's files, or on those named. What passed once is not run again until it changes."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path

import batches
import tidy
from check import ROOT, Check, configuration, execute

CXX_SUFFIXES = {".cpp", ".cc", ".h", ".hpp"}
# Inputs of the tests. They are written to provoke the transpiler, or must keep their text.
NOT_TIDIED = [
    "test/cases/*",
    "test/refusals/*",
    "test/bench/*",
    "test/library/*",
    "test/programs/*",
    "test/aot/programs/*",
    "test/debugging/programs/*",
    "test/cross/*",
    "tool/dev/demo/refused.cpp",
]


def project_files(named: list[Path]) -> list[Path]:
    for path in named:
        if not path.exists() or not path.resolve().is_relative_to(ROOT):
            sys.exit(f"lint: {path} is not a file or folder of this project")
    listing = ["git", "--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    listed = execute([*listing, *(path.resolve() for path in named)])
    if listed.returncode:
        sys.exit(f"lint: cannot list the project's files: {listed.stdout}")
    return sorted({Path(name) for name in listed.stdout.split("\0") if (ROOT / name).is_file()})


def is_shell_script(file: Path) -> bool:
    return file.suffix == ".sh" or (not file.suffix and (ROOT / file).read_bytes().startswith(b"#!/usr/bin/env bash"))


def python_checks(files: list[Path], build: Path) -> Iterator[Check]:
    for file in files:
        # Whether an import is the project's own depends on which modules there are.
        inputs = [*sorted((ROOT / file.parent).glob("*.py")), *configuration(file, ".ruff.toml")]
        yield Check(f"ruff check {file}", ["ruff", "check", str(file)], inputs)
        yield Check(f"ruff format {file}", ["ruff", "format", "--diff", str(file)], inputs)
    for folder in sorted({file.parent for file in files}):
        modules = sorted((ROOT / folder).glob("*.py"))
        if typed := [str(module) for module in modules if not module.name.endswith("_test.py")]:
            inputs = [*modules, Path(".mypy.ini"), Path("tool/dev/lint/requirements.txt")]
            yield Check(f"mypy {folder}", ["mypy", f"--cache-dir={build}/mypy-cache/{folder}", *typed], inputs)


def plan(files: list[Path], build: Path, scratch: Path) -> Iterator[Check]:
    cxx = [file for file in files if file.suffix in CXX_SUFFIXES]
    for file in cxx:
        inputs = [file, *configuration(file, ".clang-format", ".clang-format-ignore")]
        yield Check(f"clang-format {file}", ["clang-format-19", "--dry-run", "--Werror", str(file)], inputs)
    scripts = [file for file in project_files([]) if is_shell_script(file)]
    for file in set(scripts) & set(files):
        yield Check(f"shellcheck {file}", ["shellcheck", "--external-sources", str(file)], scripts)
    yield from python_checks([file for file in files if file.suffix == ".py"], build)
    tidied = [file for file in cxx if not any(fnmatch(str(file), pattern) for pattern in NOT_TIDIED)]
    yield from tidy.Planner(build, scratch).checks(tidied)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", usage="%(prog)s [-j N] [FILE...]", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help="files or folders; by default, all")
    parser.add_argument("-j", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="checks at a time")
    args = parser.parse_intermixed_args()

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(max(args.j, 1)) as pool:
        checks = list(plan(project_files(args.files), args.build.resolve(), Path(scratch)))
        pending = [check for check in checks if not check.record.exists()]
        failed = []
        runs = batches.batches(pending)
        verdicts = zip(chain(*runs), chain.from_iterable(pool.map(batches.run, runs)), strict=True)
        for done, (check, faults) in enumerate(verdicts, 1):
            if faults or check.title.startswith("clang-tidy"):
                print(f"[{done}/{len(pending)}] {check.title}\n{faults}", end="", flush=True)
            if faults:
                failed.append(check.title)
    print(f"lint: {len(checks)} checks, {len(checks) - len(pending)} cached, {len(failed)} failed")
    for title in failed:
        print(f"  {title}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
