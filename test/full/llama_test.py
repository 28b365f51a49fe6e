import shutil
import sys

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, AutoTokenizer

from harness import ROOT
from project import STRICT, ProjectTest

FILES = ["config.json", "model.safetensors", "tokenizer*.json"]
PROMPTS = [
    "The best thing about C++ is",
    "In 1969, two men walked on the Moon.  They didn't",
    "def fibonacci(n):\n\tif n < 2:",
    "Größe, 東京 and 🙂 are",
    "<|im_start|>user\nWhat is 12 + 30?<|im_end|>\n<|im_start|>assistant\n",
]
# A process of its own, since a child's peak starts at its parent's size.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Llama(ProjectTest):
    def test_greedy_tokens_and_text_are_those_of_transformers(self):
        folder = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=FILES)
        shutil.copytree(ROOT / "samples/llama", self.folder / "src")
        self.configure(STRICT, "-DCMAKE_BUILD_TYPE=Release")
        self.build()
        tokenizer = AutoTokenizer.from_pretrained(folder)
        model = AutoModelForCausalLM.from_pretrained(folder).float()
        for prompt in PROMPTS:
            with self.subTest(prompt), torch.inference_mode():
                inputs = tokenizer(prompt, return_tensors="pt")
                expected = model.generate(**inputs, do_sample=False, max_new_tokens=40)[0].tolist()
                printed = self.run_as_graph("build/llama", folder, prompt, "--tokens", "40", "--measure")
                lines = dict(line.split(": ", 1) for line in printed.splitlines() if ": " in line)
                self.assertEqual([int(token) for token in f"{lines['prompt']} {lines['tokens']}".split()], expected)
                added = tokenizer.decode(expected[inputs.input_ids.shape[1] :], skip_special_tokens=True)
                self.assertIn(f"{added}\n", self.execute("build/llama", folder, prompt, "--tokens", "40"))

        question = [folder, "What is the capital of France?", "--chat", "--tokens", "20"]
        self.assertIn("Paris", self.execute("build/llama", *question, "--quantise"))
        printed = self.execute(
            sys.executable, "-c", PEAK, "build/llama", *question, GRAPH_CACHE_DIR=str(self.folder / "new")
        )
        self.assertIn("Paris", printed)
        self.assertLessEqual(int(printed.split()[-1]) * 1024, 380e6)
