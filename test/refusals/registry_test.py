import re
import unittest

from harness import GRAPHLIFT, ROOT, ScratchTest
from run_case import check_refuse, marks

REGISTRY = (ROOT / "rewrite_rules/checks/diagnostics.def").read_text()
ENTRIES = re.findall(r'^GRAPHLIFT_REFUSAL\((\w+), "([\w-]+)",\s*((?:"[^"]*"\s*)+),', REGISTRY, re.MULTILINE)
IDS = {rule for _, rule, _ in ENTRIES}
PRELUDE = "#include <graph/graph.hpp>\n#include <iostream>\n#include <vector>\nusing graph::Tensor;\n"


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
    def test_every_id_has_examples_that_hold(self):
        manual = (ROOT / "docs/refusals.md").read_text()
        examples = dict(re.findall(r"^## (graph-[\w-]+)$.*?^```cpp\n(.*?)^```", manual, re.MULTILINE | re.DOTALL))
        self.assertEqual(set(examples), IDS)
        source = PRELUDE
        for rule, example in examples.items():
            self.assertIn(f"// refused: {rule}\n", example)
            self.assertIn(" accepted(", example)
            source += f"namespace {rule.replace('-', '_')} {{\n{example}}}\n"
        check_refuse(self.write("examples.cpp", source), GRAPHLIFT, self.folder)
