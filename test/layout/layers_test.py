"""Folders depend on one another in one direction, and none is too full to look through."""

import re
import subprocess
import unittest
from collections import Counter

from harness import BUILD, ROOT

# Each layer may use those before it. Its subfolders only group its files. "." stands for the files beside the layers.
LAYERS = {
    "runtime": "core ir kernels operands primitives api passes plan batching backends transforms formats profile "
    "trace call",
    "rewrite_rules": "analysis checks rules .",
    "tool": "support screen driver formats launcher graphs aot editor commands",
}
MOST_FILES = 40
INPUTS = ("test/cases/", "test/refusals/", "test/fuzzers/seeds/", "test/ops/npy/")


def layer_of(path):
    return path.parts[0] if len(path.parts) > 1 else "."


def points_up(top, user, used):
    order = LAYERS[top].split()
    return order.index(layer_of(used)) > order.index(layer_of(user))


def symbols(objects, flag):
    """The source, name and kind of each. One run of nm serves all, since it is slow to start."""
    command = ["nm", "--portability", "--print-file-name", flag, *objects]
    listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [(objects[file], name, kind) for file, name, kind in re.findall(r"(?m)^(.*): (\S+) (\S)", listed)]


class Layers(unittest.TestCase):
    def test_no_file_includes_a_later_layer(self):
        includes = [
            (top, source.relative_to(ROOT / top), (ROOT / top / name).relative_to(ROOT / top))
            for top in LAYERS
            for source in [*(ROOT / top).rglob("*.cpp"), *(ROOT / top).rglob("*.h")]
            for name in re.findall(r'(?m)^#include "(.*)"', source.read_text())
            if (ROOT / top / name).exists()
        ]
        self.assertGreater(len(includes), 1000)
        self.assertEqual([each for each in includes if points_up(*each)], [])

    def test_no_object_of_the_runtime_links_to_a_later_layer(self):
        folder = BUILD / "runtime/CMakeFiles/graphlift_runtime.dir"
        sources = [source.relative_to(ROOT / "runtime") for source in (ROOT / "runtime").rglob("*.cpp")]
        objects = {str(folder / f"{source}.o"): source for source in sources if (folder / f"{source}.o").exists()}
        owners = {name: source for source, name, kind in symbols(objects, "--defined-only") if kind in "TDBR"}
        uses = {(source, owners[name]) for source, name, _ in symbols(objects, "--undefined-only") if name in owners}
        self.assertGreater(len(uses), 500)
        self.assertEqual([each for each in uses if points_up("runtime", *each)], [])

    def test_no_folder_has_too_many_files(self):
        files = [
            file.relative_to(ROOT)
            for top in [*LAYERS, "test", "docs", "samples"]
            for file in (ROOT / top).rglob("*")
            if file.is_file() and "__pycache__" not in file.parts
        ]
        counts = Counter(file.parent for file in files if not str(file).startswith(INPUTS))
        self.assertEqual({folder: count for folder, count in counts.items() if count > MOST_FILES}, {})
