"""Holds one whole-program case to what its comments say. docs/developing.md describes the three kinds."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


Modes = dict[str, dict[str, str]]  # The environment for "eager", and for each back end.


class Shortfall(Exception):
    """A case that does not hold."""


def execute(*command: str | Path, **settings: str) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_")} | settings
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300, env=environment)


def marks(case: Path, word: str) -> list[tuple[int, str]]:
    """The line number and text of each `// word: text` comment."""
    lines = enumerate(case.read_text(errors="replace").split("\n"), 1)
    return [(number, match[1].strip()) for number, line in lines if (match := re.search(rf"// {word}:(.*)", line))]


def same_token(got: str, want: str) -> bool:
    if not (NUMBER.fullmatch(got) and NUMBER.fullmatch(want)):
        return got.replace("-nan", "nan").split() == want.replace("-nan", "nan").split()
    if got.lstrip("-").isdigit() and want.lstrip("-").isdigit():
        return int(got) == int(want)
    return math.isclose(float(got), float(want), rel_tol=2e-4, abs_tol=2e-6)


def same_text(got: str, want: str) -> bool:
    """Equal but for spacing and the rounding of floating-point numbers."""
    a, b = NUMBER.split(got), NUMBER.split(want)
    return len(a) == len(b) and all(map(same_token, a, b))


def check_report(case: Path, report: Path, backend: str) -> None:
    functions = json.loads(report.read_text())["functions"] if report.exists() else []
    if not functions or any(function["traces"] < 1 or function["backend"] != backend for function in functions):
        raise Shortfall(f"{backend}: did not run as a graph there: {functions}")
    for key in ("traces", "nodes"):
        for _, text in marks(case, key):
            name, most = (part.strip() for part in text.split("<="))
            found = [function[key] for function in functions if function["name"].endswith(name)]
            if not found or max(found) > int(most):
                raise Shortfall(f"{backend}: {key} of {name}: {found}, but at most {most} allowed")


def modes_for(device: str, cache: Path) -> Modes:
    common = {"GRAPH_DEVICE": device, "GRAPH_CACHE_DIR": str(cache)}
    backends = {"cuda": {}} if device == "cuda" else {name: {"GRAPH_BACKEND": name} for name in ["interpreter", "jit"]}
    return {mode: common | own for mode, own in ({"eager": {"GRAPH_EAGER": "1"}} | backends).items()}


def check_run(case: Path, program: Path, modes: Modes, scratch: Path) -> None:
    expected = case.with_suffix(".out").read_text()
    for mode, settings in modes.items():
        report = scratch / f"{mode}.json"
        ran = execute(program, GRAPH_REPORT=str(report), **settings)
        if ran.returncode or not same_text(ran.stdout, expected):
            raise Shortfall(f"{mode}: exit {ran.returncode}\n{ran.stderr}printed:\n{ran.stdout}expected:\n{expected}")
        if mode != "eager":
            check_report(case, report, mode)


def check_fail(case: Path, program: Path, modes: Modes) -> None:
    [(line, words)] = marks(case, "fails")
    for backend in modes.keys() - {"eager"}:
        ran = execute(program, **modes[backend])
        missing = [word for word in [f"{case.name}:{line}", *words.split()] if word not in ran.stdout]
        if ran.returncode or missing:
            raise Shortfall(f"{backend}: exit {ran.returncode}, and {missing} missing from:\n{ran.stdout}{ran.stderr}")


def check_refuse(case: Path, graphlift: Path) -> None:
    ran = execute(graphlift, "check", case)
    place = re.escape(case.name) + r":(\d+):\d+: "
    errors = re.findall(place + r"(?:fatal )?error: (.*?)(?:\[([\w-]+)\])?$", ran.stderr, re.MULTILINE)
    status = 1 if errors else 0
    got, want = {(int(line), rule) for line, _, rule in errors}, set(marks(case, "refused"))
    if ran.returncode != status or got != want:
        summary = f"exit {ran.returncode}; not refused: {sorted(want - got)}; not expected: {sorted(got - want)}"
        raise Shortfall(f"{summary}\n{ran.stderr}")
    noted = {int(line) for line in re.findall(place + "note: ", ran.stderr)}
    if missing := {line for line, _ in marks(case, "noted")} - noted:
        raise Shortfall(f"no note on lines {sorted(missing)}\n{ran.stderr}")
    for below, words in marks(case, "says"):
        if sum(int(line) == below - 1 and words in text for line, text, _ in errors) != 1:
            raise Shortfall(f"line {below - 1} has not exactly one error that says {words!r}\n{ran.stderr}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", type=Path, metavar="CACHE", help="run on the GPU, and keep compiled code there")
    parser.add_argument("kind", choices=["run", "fail", "refuse"])
    parser.add_argument("case", type=Path)
    parser.add_argument("program", type=Path, help="the built case; for a refusal, graphlift")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        modes = modes_for("cuda" if args.cuda else "cpu", args.cuda or Path(scratch))
        try:
            if args.kind == "run":
                check_run(args.case, args.program, modes, Path(scratch))
            elif args.kind == "fail":
                check_fail(args.case, args.program, modes)
            else:
                check_refuse(args.case, args.program)
        except Shortfall as why:
            sys.exit(f"{args.case}: {why}")


if __name__ == "__main__":
    main()
