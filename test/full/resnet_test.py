import shutil

import numpy
import timm
import torch
from huggingface_hub import snapshot_download
from PIL import Image

from harness import ROOT
from project import STRICT, ProjectTest

# A name, a width, a height and a mode.
PICTURES = [
    ("wide.jpg", 640, 427, "RGB"),
    ("grey.jpg", 100, 80, "L"),
    ("tall.png", 301, 500, "RGBA"),
    ("palette.png", 235, 238, "P"),
]


class ResNet(ProjectTest):
    def test_logits_are_those_of_timm(self):
        shutil.copytree(ROOT / "samples/resnet", self.folder / "src")
        self.configure(STRICT, "-DCMAKE_BUILD_TYPE=Release")
        self.build()
        random = numpy.random.default_rng(0)
        for name, width, height, mode in PICTURES:
            blocks = Image.fromarray(random.integers(0, 256, (height // 9, width // 9, 3), dtype="u1"))
            blocks.resize((width, height), Image.Resampling.NEAREST).convert(mode).save(self.folder / name)
        names = [name for name, *_ in PICTURES]
        for source in ("timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"):
            with self.subTest(source), torch.inference_mode():
                folder = snapshot_download(source, allow_patterns=["config.json", "model.safetensors"])
                model = timm.create_model(f"hf-hub:{source}", pretrained=True).eval()
                prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
                expected = model(
                    torch.stack([prepare(Image.open(self.folder / name).convert("RGB")) for name in names])
                )
                self.run_as_graph("build/resnet", folder, *names, "--logits", "logits.npy")
                numpy.testing.assert_allclose(numpy.load(self.folder / "logits.npy"), expected, rtol=0, atol=1e-4)

        (self.folder / "cut.jpg").write_bytes((self.folder / "wide.jpg").read_bytes()[:3000])
        self.assertIn("cut.jpg: Premature end", self.execute("build/resnet", folder, "cut.jpg", status=1))
