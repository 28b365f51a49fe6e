"""The samples `resnet` and `translator`, with no download. test/full/ runs `resnet` on real weights."""

import json
import math
import re
import shutil
import struct
import zlib

from harness import CLANG, ROOT
from launcher import mpirun
from project import STRICT, ProjectTest


def safetensors(tensors):
    header, body = {}, b""
    for name, (shape, values) in tensors.items():
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(body), len(body) + 4 * len(values)]}
        body += struct.pack(f"<{len(values)}f", *values)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + body


def plain_png(width, height, colour):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    rows = zlib.compress((b"\0" + bytes(colour) * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def tiny_resnet():
    """One channel and windows of one pixel. Each filter doubles, and adds 1."""
    tensors = {"fc.weight": ([2, 1], [0.001, -0.001]), "fc.bias": ([2], [0, 1])}

    def add(conv, norm, weights):
        tensors[f"{conv}.weight"] = ([1, len(weights), 1, 1], weights)
        for name, value in [("weight", 4), ("bias", 2), ("running_mean", 0.5), ("running_var", 4 - 1e-5)]:
            tensors[f"{norm}.{name}"] = ([1], [value])

    add("conv1", "bn1", [1, 0, -1])
    for block in (f"layer{stage}.0" for stage in range(1, 5)):
        add(f"{block}.conv1", f"{block}.bn1", [1])
        add(f"{block}.conv2", f"{block}.bn2", [1])
        if block != "layer1.0":
            add(f"{block}.downsample.0", f"{block}.downsample.1", [1])
    return tensors


class Networks(ProjectTest):
    def build_sample(self, name, compiler):
        shutil.copytree(ROOT / "samples" / name, self.folder / "src")
        self.configure(STRICT, compiler=compiler)
        self.build()
        return f"build/{name}"

    def test_resnet(self):
        program = self.build_sample("resnet", "g++")
        pictures = {"input_size": [3, 32, 32], "crop_pct": 0.9, "mean": [0.5] * 3, "std": [0.25] * 3}
        self.write("model/config.json", json.dumps({"architecture": "resnet10", "pretrained_cfg": pictures}))
        self.write("names.json", json.dumps({"id2label": {"0": "red"}}))
        (self.folder / "model/model.safetensors").write_bytes(safetensors(tiny_resnet()))
        (self.folder / "red.png").write_bytes(red := plain_png(70, 50, [204, 9, 153]))

        value = 2 * (204 - 153) / 255 / 0.25 + 1
        for stage in range(4):
            value = 2 * (2 * value + 1) + 1 + (2 * value + 1 if stage > 0 else value)
        chance = 100 / (1 + math.exp(1 - 0.002 * value))
        printed = self.run_as_graph(program, "model", "red.png", "--names", "names.json")
        self.assertEqual(printed.split(), f"red.png {chance:.1f}% red {100 - chance:.1f}% class 1".split())

        (self.folder / "cut.png").write_bytes(red[:60])
        (self.folder / "bad.jpg").write_bytes(b"\xff\xd8\xff\xd9")
        for arguments, words in [
            (["absent", "red.png"], "absent/config.json"),
            (["model", "absent.png"], "cannot read absent.png"),
            (["model", "names.json"], "names.json is neither a JPEG nor a PNG"),
            (["model", "cut.png"], "cut.png: "),
            (["model", "bad.jpg"], "bad.jpg: "),
        ]:
            self.assertIn(words, self.execute(program, *arguments, status=1))
        self.assertIn("usage:", self.execute(program, "model", status=2))

    def test_translator(self):
        program = self.build_sample("translator", CLANG)
        printed = self.run_as_graph(program, "--steps", "250", "--checkpoint", "whole")
        self.assertIn("step 200 of 250", printed)
        self.assertGreaterEqual(int(re.search(r"right: (\d+) of 52", printed)[1]), 50)
        self.run_as_graph(program, "--steps", "130", "--checkpoint", "resumed")
        self.assertNotIn("step 100 ", self.run_as_graph(program, "--steps", "250", "--checkpoint", "resumed"))
        self.assertEqual((self.folder / "resumed").read_bytes(), (self.folder / "whole").read_bytes())
        only_translate = ["--checkpoint", "whole", "--steps", "0"]
        self.assertEqual(self.run_as_graph(program, *only_translate, "Forty two"), "zwei und vierzig\n")

        self.write("pairs.tsv", "The cat sleeps.\tLe chat dort.\ta remark\r\n\nHello!\tSalut !\n")
        printed = self.run_as_graph(program, "--pairs", "pairs.tsv", "--steps", "40", "the cat sleeps.", "Hello!")
        self.assertEqual(printed.splitlines()[-2:], ["le chat dort .", "salut !"])

        def losses(ranks):
            printed = self.execute(*mpirun(ranks), program, "--steps", "20", "--batch", "10")
            self.assertEqual(printed.count("pairs that training left out"), 1)
            return [float(each) for each in re.findall(r", loss (.*)", printed)]

        alone = losses(1)
        self.assertEqual(len(alone), 1)
        for ranks in (2, 3, 4):
            self.assertAlmostEqual(*losses(ranks), *alone, delta=1e-3)

        self.write("untabbed.tsv", "a\tb\nc d\n")
        for arguments, words in [
            (["--pairs", "absent.tsv"], "cannot read absent.tsv"),
            (["--pairs", "untabbed.tsv"], "untabbed.tsv:2: needs two sentences"),
            (["--pairs", "pairs.tsv", "--checkpoint", "whole"], "whole was trained on other pairs"),
            (["--checkpoint", "pairs.tsv"], "pairs.tsv"),
        ]:
            self.assertIn(words, self.execute(program, *arguments, status=1))
        self.assertIn("usage:", self.execute(program, "--steps", "many", status=2))
