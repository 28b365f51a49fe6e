"""Compares random graph functions run eagerly, on the interpreter and on the JIT."""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import csmith
import programs
import transforms
from compare import Failure, failures
from scope import FEATURES
from shrink import shrink
from sources import Prelude, source_file
from toolchain import Toolchain


@dataclass(frozen=True)
class Kind:
    what: str
    prelude: Prelude
    per_file: int


KINDS = {
    "functions": Kind("functions", programs.PRELUDE, 250),
    "transforms": Kind("nests of transforms", transforms.PRELUDE, 100),
    "csmith": Kind("Csmith programs", csmith.PRELUDE, 25),
}


@dataclass(frozen=True)
class Batch:
    seeds: range
    failures: list[Failure | None]
    cpu_seconds: dict[str, float]


def positive(word: str) -> int:
    if int(word) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(word)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="of the first program (random)")
    parser.add_argument("--functions", type=positive, help="how many of our generator's functions to try")
    parser.add_argument("--transforms", type=positive, metavar="NESTS", help="how many nests of transforms to try")
    parser.add_argument("--csmith", type=positive, metavar="PROGRAMS", help="how many of Csmith's programs to try")
    parser.add_argument("--features", nargs="*", choices=FEATURES, default=FEATURES, help="beyond the core (all)")
    parser.add_argument("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="at once (%(default)s)")
    parser.add_argument("--shrink-seconds", type=float, default=0, help="for each kind of failure (%(default)s)")
    parser.add_argument("--compiler", default="clang++-19", help="for the transpiled text (%(default)s)")
    parser.add_argument("--prefix", type=Path, required=True, help="a build or an install of GraphLift")
    parser.add_argument("--failures", type=Path, required=True, help="the folder for failing programs")
    options = parser.parse_args()
    if not any(getattr(options, name) for name in KINDS):
        options.functions, options.transforms, options.csmith = 500, 100, 25
    return options


@dataclass(frozen=True)
class Campaign:
    """One generator's share of a run."""

    kind: str
    toolchain: Toolchain
    options: argparse.Namespace

    def program(self, seed: int) -> str:
        if self.kind == "functions":
            return programs.spell(programs.generate(seed, self.options.features), {})
        return csmith.generate(seed) if self.kind == "csmith" else transforms.generate(seed)

    def try_seeds(self, seeds: range) -> Batch:
        self.toolchain.cpu_seconds.clear()
        start = sum(os.times()[:4])
        texts = [self.program(seed) for seed in seeds]
        self.toolchain.cpu_seconds["generating"] = sum(os.times()[:4]) - start
        return Batch(seeds, failures(self.toolchain, texts), dict(self.toolchain.cpu_seconds))

    def save(self, seed: int, failure: Failure, shrink_seconds: float) -> Path:
        def still_fail(texts: Sequence[str]) -> list[bool]:
            return [found is not None and found.kind == failure.kind for found in failures(self.toolchain, texts)]

        if self.kind != "functions":
            name, program = f"{self.kind}_{seed}.cpp", self.program(seed)
        else:
            name = f"seed_{seed}.cpp"
            program = shrink(programs.generate(seed, self.options.features), still_fail, shrink_seconds)
        path: Path = self.options.failures / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source_file(self.toolchain.prelude, [program])[0])
        return path

    def run(self, count: int) -> bool:
        """Whether no program fails."""
        options, what = self.options, KINDS[self.kind].what
        seeds = range(options.seed, options.seed + count)
        size = min(KINDS[self.kind].per_file, -(-count // options.jobs))
        verdicts: Counter[str] = Counter(agree=0)
        seconds: defaultdict[str, float] = defaultdict(float)
        kinds: set[str] = set()
        with ProcessPoolExecutor(options.jobs) as pool:
            for batch in pool.map(self.try_seeds, [seeds[start : start + size] for start in range(0, count, size)]):
                for seed, failure in zip(batch.seeds, batch.failures, strict=True):
                    verdicts[self._judge(seed, failure, kinds) if failure else "agree"] += 1
                for stage, spent in batch.cpu_seconds.items():
                    seconds[stage] += spent
                tally = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items())
                print(f"{verdicts.total()} {what} from seed {seeds.start}: {tally}", flush=True)
        stages = ", ".join(f"{stage} {spent:.1f}" for stage, spent in seconds.items())
        print(f"{sum(seconds.values()):.1f} CPU seconds: {stages}")
        return not verdicts["fail"]

    def _judge(self, seed: int, failure: Failure, kinds: set[str]) -> str:
        """Reports a program that did not agree. The first failure of each kind may be shrunk."""
        if self.kind == "csmith" and (excuse := csmith.excuse(failure)):
            print(f"seed {seed} is {excuse}" + f": {failure.message[:160]}" * failure.is_refusal)
            return excuse
        print(f"seed {seed}: {failure.stage}: {failure.message}\n{failure.details[:2000]}", flush=True)
        path = self.save(seed, failure, 0 if failure.kind in kinds else self.options.shrink_seconds)
        kinds.add(failure.kind)
        print(f"saved as {path}", flush=True)
        return "fail"


def main() -> int:
    options = parse_arguments()
    passed = True
    try:
        for name, kind in KINDS.items():
            if count := getattr(options, name):
                with tempfile.TemporaryDirectory(prefix="graphlift-fuzz-") as folder:
                    toolchain = Toolchain(options.prefix, options.compiler, Path(folder), kind.prelude)
                    passed &= Campaign(name, toolchain, options).run(count)
    except (OSError, RuntimeError) as error:
        print(f"fuzz: {error}", file=sys.stderr)
        return 2
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
