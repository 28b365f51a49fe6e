"""Times the batched workloads with GraphLift, jax.vmap and Numba's prange, which take turns."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import with_jax
import with_numba

PEERS = {"jax": with_jax, "numba": with_numba}


def inputs() -> dict[str, Any]:
    random = np.random.default_rng(1)
    across, up = np.meshgrid(np.linspace(-0.6, 0.6, 640), np.linspace(-0.45, 0.45, 480))
    rays = np.stack([across, up, np.ones_like(up)], -1).reshape(-1, 3)
    return {
        "stiff": np.exp(random.normal(size=(10_000, 3))) * [0.04, 1e4, 3e7],
        "barrier": random.integers(2**32, size=20_000, dtype=np.uint32),
        "rays": (rays / np.linalg.norm(rays, axis=1, keepdims=True)).astype(np.float32),
    }


def agree(a: Any, b: Any) -> bool:
    """Rounding sends a few items another way."""
    return bool(np.isclose(a, b, rtol=1e-2, atol=1e-2).mean() > 0.999)


def seconds_of(function: Callable[[Any], Any], rows: Any) -> float:
    return statistics.median(timeit.repeat(lambda: function(rows), number=1, repeat=5))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench --batched", description=__doc__)
    parser.add_argument("product", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=3, help="(%(default)s)")
    options = parser.parse_args()
    ratios: dict[str, list[float]] = {name: [] for name in PEERS}
    for workload, rows in inputs().items():
        functions = {name: peer.workload(workload) for name, peer in PEERS.items()}
        times: dict[str, list[float]] = {name: [] for name in ["graphlift", *PEERS]}
        with tempfile.TemporaryDirectory() as folder:
            np.save(given := Path(folder, "in.npy"), rows)
            for _ in range(options.rounds):
                time.sleep(0.5)  # The peers' threads spin for a while.
                command = [options.product, workload, given, result := Path(folder, "out.npy")]
                times["graphlift"].append(float(subprocess.check_output(command)))
                for name, function in functions.items():
                    if not agree(np.load(result), np.asarray(function(rows))):
                        sys.exit(f"{workload}: {name} gives another result")
                    times[name].append(seconds_of(function, rows))
        medians = {name: statistics.median(each) for name, each in times.items()}
        print(f"{workload:8}", *(f"{name} {1e3 * each:8.1f} ms " for name, each in medians.items()), flush=True)
        for name in PEERS:
            ratios[name].append(medians[name] / medians["graphlift"])
    print("GraphLift's speed:", *(f"{statistics.geometric_mean(each):.2f}x {name} " for name, each in ratios.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
