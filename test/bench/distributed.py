"""Compares two ranks of one thread with one, on the samples poisson and translator, and all_sum with MPI_Allreduce."""

import argparse
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path


def job(ranks: int, *command: str | Path) -> list[str | Path]:
    on_this_machine = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
    return ["mpirun", "--allow-run-as-root", *on_this_machine, "--bind-to", "core", "-n", str(ranks), *command]


def solve_seconds(program: Path, points: int, ranks: int) -> float:
    return float(
        re.findall(r"steps in (\S+) s", subprocess.check_output(job(ranks, program, str(points)), text=True))[0]
    )


def step_seconds(program: Path, batch: int, ranks: int) -> float:
    """Of steps 101 to 200, which leaves out starting and compiling."""
    command = job(ranks, program, "--batch", str(batch), "--steps", "200", "one")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        first, second = (time.monotonic() for line in process.stdout or [] if line.startswith("step "))
    return (second - first) / 100


def compare(name: str, runs: int, seconds: Callable[[Path, int, int], float], program: Path, size: int) -> None:
    samples = [[seconds(program, size, ranks) for ranks in (1, 2)] for _ in range(runs)]
    one, two = map(statistics.median, zip(*samples, strict=True))
    print(f"{name} {size}: {one * 1e3:.2f} ms on one rank, {two * 1e3:.2f} ms on two, {one / two:.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for program in ("poisson", "translator", "collective"):
        parser.add_argument(program, type=Path, help="the built program")
    parser.add_argument("--runs", type=int, default=11)
    args = parser.parse_args()
    os.environ["GRAPH_THREADS"] = "1"
    for points in (256, 512):
        compare("poisson, a solve, points", args.runs, solve_seconds, args.poisson, points)
    for batch in (32, 128):
        compare("translator, a step, batch", args.runs, step_seconds, args.translator, batch)
    ours, bare = map(float, subprocess.check_output(job(2, args.collective), text=True).split())
    print(f"a scalar on two ranks: all_sum {ours:.2f} us, MPI_Allreduce {bare:.2f} us, {ours / bare:.2f}x")


if __name__ == "__main__":
    main()
