"""Races the decoding of samples/llama against llama.cpp, with 16-bit and with 8-bit weights."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import llama_cpp
import numpy as np
from convert import write_gguf

PROMPT = "Once upon a time, in a village by the sea,"
# The sample's options, and the share of its tokens that llama.cpp must also choose. The two round differently.
KINDS = {"BF16": ([], 0.95), "Q8_0": (["--quantise"], 0.85)}


def run_sample(program: Path, folder: Path, options: list[str]) -> tuple[list[int], list[int], float]:
    """The prompt's tokens, the chosen ones, and their rate."""
    text = subprocess.check_output(
        [program, folder, PROMPT, "--measure", *options], stderr=subprocess.DEVNULL, text=True
    )
    printed = dict(line.split(": ") for line in text.splitlines())
    prompt, tokens = ([int(word) for word in printed[key].split()] for key in ("prompt", "tokens"))
    return prompt, tokens, float(printed["tokens a second"])


def run_peer(model: llama_cpp.Llama, prompt: list[int], tokens: list[int]) -> tuple[float, float]:
    """It reads the sample's tokens one at a time. Gives the share that it would have chosen, and the rate."""
    model.reset()
    model.eval(prompt)
    agreed, start = 0, time.perf_counter()
    for token, following in zip(tokens, tokens[1:], strict=False):
        model.eval([token])
        logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(model.ctx, -1), (model.n_vocab(),))
        agreed += int(logits.argmax()) == following
    return agreed / (len(tokens) - 1), (len(tokens) - 1) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built sample")
    parser.add_argument("folder", type=Path, help="the model")
    parser.add_argument("--tokens", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=3, help="take the median of this many turns")
    args = parser.parse_args()
    threads = len(os.sched_getaffinity(0))
    for kind, (options, least_agreement) in KINDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "model.gguf"
            write_gguf(args.folder, kind, file)
            model = llama_cpp.Llama(str(file), n_ctx=args.tokens + 64, n_threads=threads, verbose=False)
            rates = []
            for _ in range(args.rounds):
                prompt, tokens, own = run_sample(args.program, args.folder, ["--tokens", str(args.tokens), *options])
                agreement, peer = run_peer(model, prompt, tokens)
                if agreement < least_agreement:
                    raise SystemExit(f"{kind}: llama.cpp chooses only {agreement:.0%} of the sample's tokens")
                rates.append((own, peer))
        own, peer = map(statistics.median, zip(*rates, strict=True))
        print(f"{kind}: {own:.0f} tokens a second against {peer:.0f}, {own / peer:.2f}x;", end=" ")
        print(f"{agreement:.0%} of {len(tokens)} tokens agree", flush=True)


if __name__ == "__main__":
    main()
