#!/usr/bin/env python3
"""Races GraphLift against Numba, JAX and plain C++ on a suite of workloads.

    race.py SUITE_DIR --product BINARY [--only NAME...] [--peers NAME...] [--rounds N] [--json FILE]

Run it with a Python that has NumPy, SciPy, Numba and JAX. BINARY is SUITE_DIR/product.cpp, built through GraphLift.

A contender is a command that takes WORKLOAD INPUT_DIR OUTPUT_DIR. It reads its arguments from 0.npy, 1.npy, ..., writes
its results in the same way, and prints {"first_s": ..., "median_s": ...}: the time of its first call, compilation
included, and the median of the calls in the next 0.3 s. No call may change its inputs. Every run is a new process, and
GraphLift's has an empty cache. Results are checked against NumPy's, and a wrong one gets no time.
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

PRODUCT, EAGER, PLAIN = "graphlift", "eager", "plain"
PEERS = ["numba", "jax", PLAIN]
SEED = 2021
# The largest error, relative to the largest expected magnitude. Other dtypes must be exact.
TOLERANCES = {"float32": 1e-4, "float64": 1e-8}

Result = dict[str, Any]  # {"median_s": ..., "first_s": ...} or {"error": ...}
Row = dict[str, Result]


@dataclass(frozen=True)
class Contender:
    command: list[str]
    timeout_s: float = 40
    environment: dict[str, str] = field(default_factory=dict)


def make_contender(name: str, suite: Path, product: Path, scratch: Path) -> Contender:
    if name == PRODUCT:
        return Contender([str(product)], environment={"GRAPH_EAGER": "0"})
    if name == EAGER:
        return Contender([str(product)], timeout_s=8, environment={"GRAPH_EAGER": "1"})
    if name == PLAIN:
        binary = str(scratch / PLAIN)
        subprocess.run(["g++", "-std=c++20", "-O3", "-march=native", suite / "plain.cpp", "-o", binary], check=True)
        return Contender([binary])
    return Contender([sys.executable, str(Path(__file__).with_name("measure.py")), str(suite / f"peer_{name}.py")])


def difference(outputs: Path, expected: Sequence[Any]) -> str | None:
    """How the results in `outputs` are wrong, if they are."""
    for index, want in enumerate(map(np.asarray, expected)):
        path = outputs / f"{index}.npy"
        if not path.exists():
            return f"result {index} is missing"
        got = np.load(path)
        if got.shape != want.shape or (want.dtype.kind == "f" and got.dtype != want.dtype):
            return f"result {index} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
        error = np.abs(got - want).max()
        if not error <= TOLERANCES.get(want.dtype.name, 0) * np.abs(want).max():
            return f"result {index} is off by {error:.3g}"
    return None


def run(contender: Contender, workload: str, inputs: Path, expected: Sequence[Any]) -> Result:
    with tempfile.TemporaryDirectory() as outputs, tempfile.TemporaryDirectory() as cache:
        try:
            done = subprocess.run(
                [*contender.command, workload, inputs, outputs],
                env=os.environ | contender.environment | {"GRAPH_CACHE_DIR": cache},
                timeout=contender.timeout_s,
                capture_output=True,
                text=True,
            )
        except subprocess.TimeoutExpired:
            return {"error": f"timeout: over {contender.timeout_s:g} s"}
        if done.returncode != 0:
            return {"error": f"failed: status {done.returncode}: {done.stderr.strip()[-500:]}"}
        if wrong := difference(Path(outputs), expected):
            return {"error": f"wrong: {wrong}"}
        return dict(json.loads(done.stdout.splitlines()[-1]))


def race(contenders: dict[str, Contender], workload: Any, rounds: int) -> Row:
    """Each contender's medians over the rounds, in which they take turns. An error in any round stands."""
    arguments, expected = workload(np.random.default_rng(SEED))
    runs: dict[str, list[Result]] = {name: [] for name in contenders}
    with tempfile.TemporaryDirectory() as inputs:
        for index, argument in enumerate(arguments):
            np.save(Path(inputs) / f"{index}.npy", np.array(argument, order="C"))
        for _ in range(rounds):
            for name, contender in contenders.items():
                if not runs[name] or "error" not in runs[name][-1]:
                    runs[name].append(run(contender, workload.__name__, Path(inputs), expected))
    return {
        name: own[-1] if "error" in own[-1] else {key: statistics.median(r[key] for r in own) for key in own[-1]}
        for name, own in runs.items()
    }


def speedup(row: Row, rivals: Sequence[str]) -> float | None:
    """How many times as fast GraphLift is as the fastest of `rivals`."""
    times = [row[name]["median_s"] for name in rivals if "median_s" in row.get(name, {})]
    return min(times) / row[PRODUCT]["median_s"] if times and "median_s" in row[PRODUCT] else None


def milliseconds(result: Result, key: str) -> str:
    return f"{result[key] * 1e3:.2f}" if key in result else str(result["error"]).partition(":")[0]


def print_table(results: dict[str, Row], names: Sequence[str]) -> None:
    comparisons = {"vs fastest": PEERS} | {f"vs {name}": [name] for name in reversed(PEERS) if name in names}
    ratios = [{workload: speedup(row, rivals) for workload, row in results.items()} for rivals in comparisons.values()]
    lines = [["ms a call", *names, *comparisons, "first call"]]
    for workload, row in results.items():
        times = [milliseconds(row[name], "median_s") for name in names]
        leads = [f"{column[workload]:.2f}x" if column[workload] else "-" for column in ratios]
        lines.append([workload, *times, *leads, milliseconds(row[PRODUCT], "first_s")])
    known = [[ratio for ratio in column.values() if ratio] for column in ratios]
    means = [f"{statistics.geometric_mean(column):.2f}x" if column else "-" for column in known]
    lines.append([f"geomean of {len(known[0])}/{len(results)}", *[""] * len(names), *means, ""])
    for label, *cells in lines:
        print(label.ljust(17) + "".join(cell.rjust(11) for cell in cells))
    print("A ratio above 1 means that GraphLift is faster. The first call is GraphLift's, with an empty cache.")
    for workload, row in results.items():
        for name, result in row.items():
            if "error" in result:
                print(f"{workload}, {name}: {result['error']}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path, metavar="SUITE_DIR")
    parser.add_argument("--product", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the workloads to run")
    parser.add_argument("--peers", nargs="*", choices=[*PEERS, EAGER], default=[*PEERS, EAGER])
    parser.add_argument("--rounds", type=int, default=3, help="take the median of this many processes")
    parser.add_argument("--json", type=Path, metavar="FILE")
    options = parser.parse_args()

    workloads = {w.__name__: w for w in runpy.run_path(str(options.suite / "workloads.py"))["WORKLOADS"]}
    if unknown := set(options.only or []) - set(workloads):
        parser.error(f"unknown workloads: {', '.join(sorted(unknown))}")
    if not options.product.is_file():
        parser.error(f"no such binary: {options.product}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    names, results = [PRODUCT, *options.peers], {}
    with tempfile.TemporaryDirectory() as scratch:
        contenders = {n: make_contender(n, options.suite, options.product.resolve(), Path(scratch)) for n in names}
        for name in options.only or workloads:
            print(f"{name}...", file=sys.stderr, flush=True)
            results[name] = race(contenders, workloads[name], options.rounds)
    print_table(results, names)
    if options.json:
        options.json.write_text(json.dumps({"results": results}, indent=2) + "\n")
    return 0 if all("median_s" in row[PRODUCT] for row in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
