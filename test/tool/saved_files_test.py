"""Files as people save them give what clean ones do."""

import json
import re

from harness import CLANG, FLAGS, LINK, REFUSED, ScratchTest

HEADER = """#pragma once
#include <graph/graph.hpp>
#include "limit.h"
class Zähler {
 public:
  [[graph::function]] graph::Tensor halbiere(graph::Tensor größe) {
    while (größe > LIMIT) {
      größe /= 2;
      ++schritte_;
    }
    graph::print("schritte ×", schritte_, R"(a
b)");
    return größe;
  }

 private:
  int schritte_ = 0;
};
inline int header_line = __LINE__;  // The end.
"""
SOURCE = """#include "lib/zähler.h"
#include "lib/zähler.h"
[[graph::function]] graph::Tensor wähle(graph::Tensor x, graph::Tensor i) {
  return x[i];  // May fail.
}
int main() {
  graph::print(Zähler().halbiere(12.0), header_line == HEADER_LINE, __LINE__ == MAIN_LINE);
  try {
    wähle(graph::ones({2}), 5);
  } catch (const graph::Error& error) {
    graph::print(error.what());
  }
}  // The end.
"""


def continued(text):
    for word in ["graph::func", "#include ", "#pragma ", "while (", "Tensor i) ", "return"]:
        text = text.replace(word, f"{word}\\\n")
    return text


HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte_order_mark": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("  ", "\t").replace("#pragma ", "#\tpragma\t").encode(),
    "no_final_newline": lambda text: text.rstrip().encode(),
    "latin_1_comments": lambda text: text.encode().replace(b"// ", b"// caf\xe9 \xff "),
    "continued_lines": lambda text: continued(text).encode(),
    "all_at_once": lambda text: (
        continued(text).rstrip().replace("\n", "\r\n").encode("utf-8-sig").replace(b"// ", b"//\xe9")
    ),
}


def line_of(saved, words):
    return saved[: saved.index(words)].count(b"\n") + 1


class SavedFiles(ScratchTest):
    def save(self, habit, source):
        """Returns the flags that the files need, and the line that fails."""
        header, main = HABITS[habit](HEADER), HABITS[habit](SOURCE)
        folder = self.write(source, "").parent
        (self.folder / source).write_bytes(main)
        self.write(f"{folder}/lib/limit.h", "#define LIMIT 1\n")
        (folder / "lib/zähler.h").write_bytes(header)
        lines = [f"-DHEADER_LINE={line_of(header, b'__LINE__')}", f"-DMAIN_LINE={line_of(main, b'__LINE__')}"]
        return lines, line_of(main, b"x[i]")

    def check_program(self, compiler, habit, source):
        lines, failing = self.save(habit, source)
        flags = [*FLAGS, *lines, "-Wall", "-Wextra", "-Werror"]
        self.graphlift("launch", "--", compiler, *flags, "-MD", "-MF", "a.d", "-o", "a", source, *LINK)
        first, error = self.run_as_graph("a").split("true true\n")
        self.assertEqual(first, "schritte × 4 a\nb\n0.75 ")
        self.assertIn(f"{source}:{failing}: ", error)
        names = {function["name"] for function in json.loads(self.read("report.json"))["functions"]}
        self.assertEqual(names, {"Zähler::halbiere", "wähle"})

    def test_each_habit_gives_the_same_twins(self):
        """A twin marks the parts of a statement that stand on later lines, so continued ones form a group."""
        twins = {True: set(), False: set()}
        for habit in HABITS:
            lines, _ = self.save(habit, "src/a.cpp")
            self.graphlift("transpile", "src/a.cpp", "-o", "out.cpp", "--", *lines)
            text = (self.folder / "out.cpp").read_bytes()
            self.assertNotIn(b"\xef\xbb\xbf", text, habit)
            self.assertNotIn(b"once", text, habit)
            twins[habit in ("continued_lines", "all_at_once")].add(
                re.sub(rb"#line.*|\s|\d", b"", text.split(b"GRAPH_BEGIN_TWINS")[1])
            )
        self.assertEqual([len(group) for group in twins.values()], [1, 1])

    def test_each_habit_gives_the_same_refusal(self):
        for habit, save in HABITS.items():
            with self.subTest(habit):
                saved = save(REFUSED + "// The end.\n")
                self.write("a.cpp", "").write_bytes(saved)
                [refusal] = json.loads(self.graphlift("check", "a.cpp", "--format=json", status=1))["diagnostics"]
                self.assertEqual((refusal["id"], refusal["line"]), ("graph-missing-return", line_of(saved, b"if (")))

    def test_gcc_and_a_path_that_needs_escapes(self):
        self.check_program("g++", "all_at_once", 'a "b" \\ c??/$d #e/*f*/ü.cpp')
        self.assertIn('a\\ "b"\\ \\\\\\ c??/$$d\\ \\#e/*f*/ü.cpp', self.read("a.d"))

    def test_clang_and_a_path_that_needs_escapes(self):
        self.check_program(CLANG, "all_at_once", 'a "b" c??/$d #e/ü.cpp')
