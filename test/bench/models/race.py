"""Races samples/resnet against ONNX Runtime, and a transformer's training step against PyTorch's eager mode."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import peers
from safetensors.numpy import save_file

WORKLOADS = {"resnet": peers.resnet, "transformer": peers.transformer, "open-transformer": peers.transformer}
CALLS, CHECKED = 24, 2
# A process of its own, since a child's peak starts at its parent's size.
WITH_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


def time_peer(model: peers.Model) -> tuple[float, Any]:
    call, seconds, results = model.start(), [], []
    for _ in range(CALLS):
        start = time.perf_counter()
        results.append(call())
        seconds.append(time.perf_counter() - start)
    return statistics.median_high(seconds), results[CHECKED]


def time_product(program: Path, workload: str, folder: str) -> list[float]:
    """The seconds of the first call, with an empty cache, and of a later one; and the peak of memory."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", WITH_PEAK, str(program), workload, folder]
        printed = subprocess.check_output(command, text=True, env=os.environ | {"GRAPH_CACHE_DIR": cache})
    return [float(word) for word in printed.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="product.cpp, built")
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3, help="take the median of this many turns")
    options = parser.parse_args()
    for workload in options.only:
        model, rounds = WORKLOADS[workload](), []
        with tempfile.TemporaryDirectory() as folder:
            save_file(model.weights, f"{folder}/weights.safetensors")
            np.save(f"{folder}/input.npy", model.input)
            for _ in range(options.rounds):
                own = time_product(options.program, workload, folder)
                peer, expected = time_peer(model)
                tolerance = 1e-4 * np.abs(expected).max()
                np.testing.assert_allclose(np.load(f"{folder}/result.npy"), expected, rtol=0, atol=tolerance)
                rounds.append([*own, peer])
        first, later, peak, peer = map(statistics.median, zip(*rounds, strict=True))
        print(f"{workload}: {later * 1e3:.1f} ms against {peer * 1e3:.1f}, {peer / later:.2f}x;", end=" ")
        print(f"the first call {first:.2f} s; {peak / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
