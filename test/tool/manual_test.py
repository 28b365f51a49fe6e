"""The C++ of the README and of docs/. That of refusals.md has a test of its own."""

import re
import shlex

from harness import FLAGS, LINK, ROOT, ScratchTest

PRELUDE = """#include <graph/graph.hpp>
#include <iomanip>
#include <iostream>
using graph::Tensor;
Tensor weights;
"""
# What the examples that are only statements take for granted.
PARAMETERS = "Tensor x, Tensor v, Tensor indices, Tensor loss, Tensor p, int i, int j"


def examples():
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    texts = [page.read_text() for page in pages if page.name != "refusals.md"]
    return [code for text in texts for code in re.findall(r"(?ms)^```cpp\n(.*?)^```", text)]


class Manual(ScratchTest):
    def test_every_example_compiles_and_prints_what_it_says(self):
        headers, spaces, calls, expected = "", "", "", []
        for number, example in enumerate(examples()):
            headers += "".join(re.findall(r"(?m)^#include.*\n", example))
            code = re.sub(r"(?m)^#include.*\n", "", example)
            if "int main()" in code:
                calls += f"example{number}::run();\n"
                expected += re.findall(r"print\(.*;  // (.*)", code)
            elif "[[graph::function]]" not in code:
                code = f"void statements({PARAMETERS}) {{\n{code}}}\n"
            spaces += f"namespace example{number} {{\n{code.replace('int main()', 'void run()')}}}\n"
        self.write("manual.cpp", f"{PRELUDE}{headers}{spaces}int main() {{\n{calls}}}\n")
        eigen = shlex.split(self.execute("pkg-config", "--cflags", "eigen3"))
        self.graphlift("launch", "--", "g++", *FLAGS, *eigen, "manual.cpp", "-o", "manual", *LINK)
        self.assertGreaterEqual(len(expected), 3)
        self.assertLessEqual(set(expected), set(self.run_as_graph("manual").splitlines()))
