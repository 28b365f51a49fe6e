import re
import shutil

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModelForCausalLM, AutoTokenizer

from harness import ROOT
from project import STRICT, ProjectTest

FILES = ["config.json", "model.safetensors", "tokenizer*.json", "vocab.json", "merges.txt"]
PROMPTS = [
    "The best thing about C++ is",
    "In 1969, two men walked on the Moon.  They didn't",
    "def fibonacci(n):\n\tif n < 2:",
    "Größe, 東京 and 🙂 are",
    "The end.<|endoftext|>A",
    "Thank you for reading!\n\nAdvertisements",
]


class Gpt2(ProjectTest):
    def test_greedy_tokens_and_text_are_those_of_transformers(self):
        folder = snapshot_download("distilbert/distilgpt2", allow_patterns=FILES)
        shutil.copytree(ROOT / "samples/gpt2", self.folder / "src")
        self.configure(STRICT, "-DCMAKE_BUILD_TYPE=Release")
        self.build()
        tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
        older = shutil.copytree(folder, self.folder / "older", ignore=shutil.ignore_patterns("tokenizer.json"))
        for prompt, source in zip(PROMPTS, [folder, older] * 3, strict=True):
            with self.subTest(prompt), torch.inference_mode():
                inputs = tokenizer(prompt, return_tensors="pt")
                expected = model.generate(**inputs, do_sample=False, max_new_tokens=40)[0].tolist()
                printed = self.run_as_graph("build/gpt2", source, prompt, "--measure")
                self.assertEqual([int(token) for token in re.findall(r"\d+", printed.rpartition("]")[0])], expected)
                added = tokenizer.decode(expected[inputs.input_ids.shape[1] :], skip_special_tokens=True)
                self.assertEqual(self.execute("build/gpt2", source, prompt), f"{prompt}{added}\n")

        self.assertIn("absent/config.json", self.execute("build/gpt2", "absent", "a", status=1))
        self.assertIn("at most 1023", self.execute("build/gpt2", folder, "a b " * 600, status=1))
        self.assertIn("not UTF-8", self.execute("build/gpt2", folder, b"\xff", status=1))
        self.assertIn("usage:", self.execute("build/gpt2", folder, "a", "0", status=2))
