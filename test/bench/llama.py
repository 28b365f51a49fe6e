"""Compares the tokens a second of samples/llama and of transformers in f32, in turns."""

import argparse
import re
import statistics
import subprocess
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPTS = [
    "The best thing about C++ is",
    "Once upon a time, in a village by the sea,",
    "The capital of France is",
    "Scientists have discovered that",
    "To solve a system of linear equations, first",
]
TOKENS = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built sample")
    parser.add_argument("folder", help="the model")
    args = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(args.folder)
    model = AutoModelForCausalLM.from_pretrained(args.folder).float()

    def generate(prompt: str) -> tuple[list[int], float]:
        inputs = tokenizer(prompt, return_tensors="pt")
        start = time.perf_counter()
        with torch.inference_mode():
            tokens = model.generate(**inputs, do_sample=False, max_new_tokens=TOKENS)[0, inputs.input_ids.shape[1] :]
        return tokens.tolist(), len(tokens) / (time.perf_counter() - start)

    ratios = []
    for prompt in PROMPTS:
        generate(prompt)
        expected, their_rate = generate(prompt)
        command = [args.program, args.folder, prompt, "--tokens", str(TOKENS), "--measure"]
        printed = dict(line.split(": ") for line in subprocess.check_output(command, text=True).splitlines())
        if [int(token) for token in re.findall(r"\d+", printed["tokens"])] != expected:
            raise SystemExit(f"the tokens differ after {prompt!r}")
        rate = float(printed["tokens a second"])
        ratios.append(rate / their_rate)
        print(f"{rate:6.1f} against {their_rate:6.1f} tokens a second, {ratios[-1]:.2f}x: {prompt}")
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
