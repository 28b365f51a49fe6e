import json
import re

from harness import BUILD, GRAPHLIFT, ROOT, ScratchTest
from run_case import check_refuse, check_run, marks, modes_for

REGISTRY = (ROOT / "rewrite_rules/checks/diagnostics.def").read_text()
ENTRIES = re.findall(r'^GRAPHLIFT_REFUSAL\((\w+), "([\w-]+)",\s*((?:"[^"]*"\s*)+),', REGISTRY, re.MULTILINE)
UNSUPPORTED = (ROOT / "rewrite_rules/checks/unsupported.def").read_text()
ENTRIES += [
    (name, "graph-unsupported", literals)
    for name, literals in re.findall(r'^GRAPHLIFT_UNSUPPORTED\((\w+),\s*((?:"[^"]*"\s*)+),', UNSUPPORTED, re.MULTILINE)
]
# The cases that need a header or a flag: the words of the refusal, the header's text, and the flags.
WITH_SETUP = {
    "is in a header's function that has no annotation": (
        "inline int first(int n) { static const int kept = n; return kept; }\n"
        "[[graph::function]] inline int f(int n) { return first(n); }\n",
        [],
    ),
    "is polymorphic under -fno-rtti": (
        "struct Base { virtual int get() const { return 1; } };\n"
        "[[graph::function]] inline int f(const Base& base) { return base.get(); }\n",
        ["-fno-rtti"],
    ),
    "a graph function in a macro that has '_Pragma'": (
        "#define DEFINE(name) [[graph::function]] inline int name() { return __COUNTER__; }\nDEFINE(f)\n",
        [],
    ),
    "has private members, and a macro with": (
        "#define DEFINE class Hidden { int n = __COUNTER__; };\nDEFINE\n"
        "[[graph::function]] inline void f(const Hidden& hidden) { (void)&hidden; }\n",
        [],
    ),
    "a constructor cannot be staged for a class in a macro": (
        '#define DEFINE _Pragma("pack(4)") struct Made { Made(int) {} };\nDEFINE\n'
        "[[graph::function]] inline void f() { Made made(1); }\n",
        [],
    ),
    "text outside ASCII is staged only": (
        '[[graph::function]] inline void f() { print("café"); }\n',
        ["-fexec-charset=latin1"],
    ),
}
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


class Registry(ScratchTest):
    def test_every_entry_is_read(self):
        self.assertEqual(len(ENTRIES), REGISTRY.count("\nGRAPHLIFT_REFUSAL(") + UNSUPPORTED.count("\nGRAPHLIFT_"))

    def test_cases_that_need_a_header_or_a_flag(self):
        self.write("a.cpp", PRELUDE + '#include "a.h"\n')
        for words, (header, flags) in WITH_SETUP.items():
            self.write("a.h", header)
            self.assertIn(words, self.graphlift("check", "a.cpp", "--", *flags, status=1))

    def test_the_rules_use_each_of_their_entries(self):
        rules = "".join(path.read_text() for path in (ROOT / "rewrite_rules").glob("*/**/*.cpp"))
        self.assertEqual({name for name, _, _ in ENTRIES} - set(re.findall(r"Refusal::(\w+)", rules)), set())

    def test_every_id_has_a_case(self):
        self.assertEqual(marked("refused"), IDS)

    def test_every_wording_has_a_case(self):
        said = marked("says") | set(WITH_SETUP)
        for name, _, literals in ENTRIES:
            with self.subTest(name):
                words = "".join(re.findall(r'"([^"]*)"', literals)).split()
                phrases = [" ".join(words[start : start + 3]) for start in range(len(words) - 2)]
                own = [phrase for phrase in phrases if sum(phrase in other for _, _, other in ENTRIES) <= 1]
                # A short wording has no three words of its own, so its case has to say all of it.
                whole = "[^ ]+( [^ ]+)?".join(re.escape(part) for part in " ".join(words).split("%0"))
                patterns = [*map(re.escape, own), whole]
                self.assertTrue(any(re.search(pattern, text) for pattern in patterns for text in said))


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
