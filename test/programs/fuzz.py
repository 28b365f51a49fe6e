"""Compares random graph functions run eagerly, on the interpreter and on the JIT, and shrinks those that differ."""

import argparse
import random
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from compare import Failure, failures
from programs import generate, source_file
from shrink import shrink
from toolchain import Toolchain
from tree import render

FUNCTIONS_PER_FILE = 100


def positive(word: str) -> int:
    if int(word) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(word)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="of the first function (random)")
    parser.add_argument("--functions", type=positive, default=500, help="how many to try (%(default)s)")
    parser.add_argument("--shrink-seconds", type=float, default=300, help="for each failure (%(default)s)")
    parser.add_argument("--compiler", default="clang++-19", help="for the transpiled text (%(default)s)")
    parser.add_argument("--prefix", type=Path, required=True, help="a build or an install of GraphLift")
    parser.add_argument("--failures", type=Path, required=True, help="the folder for failing programs")
    return parser.parse_args()


def shrunk_source(toolchain: Toolchain, seed: int, failure: Failure, seconds: float) -> str:
    def still_fail(programs: Sequence[str]) -> list[bool]:
        return [found is not None and found.kind == failure.kind for found in failures(toolchain, programs)]

    return source_file([shrink(generate(seed), still_fail, seconds)])[0]


def fuzz(toolchain: Toolchain, seeds: range, folder: Path, shrink_seconds: float) -> int:
    """Gives the number of functions that fail. The first of each kind is shrunk."""
    failed = 0
    kinds: set[str] = set()
    for start in range(0, len(seeds), FUNCTIONS_PER_FILE):
        batch = seeds[start : start + FUNCTIONS_PER_FILE]
        for seed, failure in zip(batch, failures(toolchain, [render(generate(s), {}) for s in batch]), strict=True):
            if failure is None:
                continue
            failed += 1
            print(f"seed {seed}: {failure.stage}: {failure.message}\n{failure.details[:2000]}", flush=True)
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"seed_{seed}.cpp"
            path.write_text(shrunk_source(toolchain, seed, failure, 0 if failure.kind in kinds else shrink_seconds))
            kinds.add(failure.kind)
            print(f"saved as {path}", flush=True)
        done = start + len(batch)
        print(f"{done - failed} of {done} functions agree, from seed {seeds.start}", flush=True)
    return failed


def main() -> int:
    options = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="graphlift-fuzz-") as folder:
        try:
            toolchain = Toolchain(options.prefix, options.compiler, Path(folder))
            seeds = range(options.seed, options.seed + options.functions)
            return 1 if fuzz(toolchain, seeds, options.failures, options.shrink_seconds) else 0
        except (OSError, RuntimeError) as error:
            print(f"fuzz: {error}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
