import json
import re
import unittest

from harness import BUILD, GRAPHLIFT, ROOT, ScratchTest
from run_case import check_refuse, check_run, marks, modes_for

REGISTRY = (ROOT / "rewrite_rules/checks/diagnostics.def").read_text()
ENTRIES = re.findall(r'^GRAPHLIFT_REFUSAL\((\w+), "([\w-]+)",\s*((?:"[^"]*"\s*)+),', REGISTRY, re.MULTILINE)
IDS = {rule for _, rule, _ in ENTRIES}
PRELUDE = """#include <graph/graph.hpp>
#include <iostream>
#include <optional>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;
"""
ELSEWHERE = """#include <cmath>
namespace graph_opaque_call {
double unit_of(int digits) { return std::pow(10, -digits); }
}
"""


def marked(word):
    return {text for case in (ROOT / "test/refusals").glob("*.cpp") for _, text in marks(case, word)}


class Registry(unittest.TestCase):
    def test_every_entry_is_read(self):
        self.assertEqual(len(ENTRIES), REGISTRY.count("\nGRAPHLIFT_REFUSAL("))

    def test_every_id_has_a_case(self):
        self.assertEqual(marked("refused"), IDS)

    def test_every_wording_has_a_case(self):
        said = marked("says")
        for name, _, literals in ENTRIES:
            with self.subTest(name):
                words = "".join(re.findall(r'"([^"]*)"', literals)).split()
                phrases = [" ".join(words[start : start + 3]) for start in range(len(words) - 2)]
                own = [phrase for phrase in phrases if sum(phrase in other for _, _, other in ENTRIES) <= 1]
                self.assertTrue(any(phrase in text for phrase in own for text in said))


class Manual(ScratchTest):
    def setUp(self):
        super().setUp()
        manual = (ROOT / "docs/refusals.md").read_text()
        self.examples = dict(re.findall(r"^## (graph-[\w-]+)$.*?^```cpp\n(.*?)^```", manual, re.MULTILINE | re.DOTALL))
        self.assertEqual(len(self.examples), manual.count("```cpp"))
        self.spaces = {rule.replace("-", "_"): example for rule, example in self.examples.items()}
        self.source = PRELUDE + "".join(f"namespace {name} {{\n{text}}}\n" for name, text in self.spaces.items())

    def test_every_id_has_a_refused_example(self):
        self.assertEqual(set(self.examples), IDS)
        for rule, example in self.examples.items():
            self.assertIn(f"// refused: {rule}\n", example)
        check_refuse(self.write("examples.cpp", self.source), GRAPHLIFT)

    def test_every_accepted_example_runs(self):
        source = re.sub(r"(?ms)^\[\[graph::function\]\] \w+ refused\(.*?^}\n", "", self.source)
        calls = "".join(f"{name}::show();\n" for name in self.spaces)
        case = self.write("examples.cpp", f"{source}int main() {{\n{calls}}}\n")
        printed = [text for _, text in marks(case, "prints")]
        self.assertEqual(len(printed), len(IDS))
        self.write("examples.out", "".join(f"{text}\n" for text in printed))
        self.write("elsewhere.cpp", ELSEWHERE)
        self.execute("g++", "-c", "elsewhere.cpp")
        flags = ["-std=c++20", f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib"]
        self.graphlift("launch", "--", "g++", *flags, "-o", "examples", "examples.cpp", "elsewhere.o", "-lgraphlift")
        check_run(case, self.folder / "examples", modes_for("cpu", self.folder), self.folder)
        report = json.loads(self.read("jit.json"))["functions"]
        self.assertEqual({each["name"] for each in report}, {f"{name}::accepted" for name in self.spaces})
