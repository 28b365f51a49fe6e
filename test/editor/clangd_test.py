import re

from harness import BUILD, CLEAN, FIXABLE, FIXED, LLVM, REFUSED, ROOT, ScratchTest
from lsp import Editor, edited, position_after

CLANGD = BUILD / "bin/graphlift-clangd"
SOLVER = """#include <graph/graph.hpp>
using graph::Tensor;
struct State { Tensor x; int steps = 0; void step(double by) { x -= by * x; ++steps; } };
template <class F> Tensor apply(F f, const Tensor& x) { return f(x); }
[[graph::function]] Tensor solve(State& s, const std::vector<Tensor>& all) {
  for (const Tensor& each : all) {
    switch (s.steps % 2) { case 0: s.step(0.5); break; default: continue; }
    if (auto n = norm(s.x); n < 1) return apply([&](auto v) { return v * each; }, n);
  }
  return s.x;
}
"""


def refusals(diagnostics):
    found = [
        (each["range"]["start"]["line"] + 1, re.search(r"\[(graph-[\w-]+)\]", each["message"])) for each in diagnostics
    ]
    return sorted((line, match[1]) for line, match in found if match)


def open_editor(test, *flags):
    test.write("compile_flags.txt", "\n".join(["-xc++", "-std=c++20", "-Wall", *flags, ""]))
    editor = Editor(CLANGD, test.folder)
    test.addCleanup(lambda: test.assertEqual(editor.close(), 0))
    return editor


class Clangd(ScratchTest):
    def test_error_note_quick_fix_and_completion(self):
        editor, file = open_editor(self), self.write("a.cpp", "")
        [error] = editor.show(file, FIXABLE)
        self.assertEqual((refusals([error]), error["severity"]), ([(6, "graph-host-side-effect")], 1))
        [note] = error["relatedInformation"]
        self.assertEqual(note["location"]["range"]["start"]["line"], 3)
        self.assertIn("would be used once", note["message"])

        actions = editor.ask("codeAction", file, range=error["range"], context={"diagnostics": [error]})
        [fix] = [action for action in actions if action.get("kind") == "quickfix"]
        [edits] = fix["edit"]["changes"].values()
        text = edited(FIXABLE, edits)
        self.assertEqual(text, FIXED)
        self.assertEqual([each["code"] for each in editor.show(file, text)], ["unused-includes"])  # Of <iostream>.

        text = text.replace("return x * 2", "return x.sha")
        editor.show(file, text)
        completions = editor.ask("completion", file, position=position_after(text, "x.sha"))
        self.assertIn("shape", [item["filterText"] for item in completions["items"]])
        self.assertEqual(self.read("a.cpp"), "")

    def test_is_clangd_with_its_other_features(self):
        self.assertIn(f"clangd version {LLVM}.", self.execute(CLANGD, "--version"))
        self.write(".clang-tidy", "Checks: modernize-use-nullptr\n")
        self.write("compile_flags.txt", "-std=c++20\n")
        editor = Editor(CLANGD, self.folder)
        self.addCleanup(editor.close)
        text = CLEAN + "int* nothing = 0;\nauto count = 1 + 2;\n"
        file = self.folder / "a.cpp"
        self.assertEqual([each["code"] for each in editor.show(file, text)], ["modernize-use-nullptr"])
        self.assertIn("halve", editor.ask("hover", file, position=position_after(text, "(hal"))["contents"]["value"])
        at = position_after(text, "au")
        actions = editor.ask("codeAction", file, range={"start": at, "end": at}, context={"diagnostics": []})
        self.assertIn("Replace with deduced type", [action["title"] for action in actions])

    def test_helpers_in_headers(self):
        helper = self.write("lib/tally.h", "#pragma once\ninline int calls = 0;\ninline void tally() { ++calls; }\n")
        self.write("lib/all.h", f'#include "tally.h"\n{CLEAN.split("int main")[0]}')
        self.write("pch.h", f'#pragma clang system_header\n#include "{helper}"\n')  # As CMake writes it.
        editor, file = open_editor(self, "-include", "pch.h"), self.folder / "a.cpp"
        text = '#include "lib/all.h"\n[[graph::function]] Tensor f(Tensor x) {\n  tally();\n  return halve(x);\n}\n'
        errors = [each for each in editor.show(file, text) if each["severity"] == 1]
        self.assertEqual(refusals(errors), [(3, "graph-hidden-side-effect")])
        self.assertEqual(errors[0]["relatedInformation"][0]["location"]["uri"], helper.as_uri())
        self.assertEqual(refusals(editor.show(file, text.replace("tally();", "++calls;"))), [])

    def test_refusal_in_a_header_is_shown_on_its_include_and_in_the_header(self):
        header = self.write("b.h", REFUSED)
        editor = open_editor(self, "-Wno-return-type")
        shown = editor.show(self.folder / "a.cpp", '\n#include "b.h"\nTensor one = positive(1);\n')
        self.assertEqual(refusals(shown), [(2, "graph-missing-return")])
        editor.close_file(self.folder / "a.cpp")
        self.assertEqual(refusals(editor.show(header, REFUSED)), [(4, "graph-missing-return")])

    def test_attributes_are_known_and_their_spelling_is_checked(self):
        editor, file = open_editor(self), self.folder / "a.cpp"
        text = "#define KIND pure\n[[graph::KIND]] int one();\n#if 0\n[[graph::old]]\n#endif\n"
        text += "[[graph::function]] int two();\n"
        self.assertEqual(editor.show(file, text), [])
        messages = [each["message"] for each in editor.show(file, text.replace("function", "funtion"))]
        self.assertIn("Unknown attribute [[graph::funtion]]; write [[graph::function]] or [[graph::pure]]", messages)

    def test_misspelling_in_a_header_is_shown_on_its_include(self):
        for name in ["early.h", "late.h"]:
            self.write(name, f"[[graph::funtion]] int {name[0]}();\n")
        text = '#include "early.h"\nint n = e();\n#include "late.h"\nint m = l();\n'
        shown = open_editor(self).show(self.folder / "a.cpp", text)
        lines = [each["range"]["start"]["line"] for each in shown if "[[graph::funtion]]" in each["message"]]
        self.assertEqual(sorted(lines), [0, 2])


class HalfTyped(ScratchTest):
    def test_refusals_of_whole_functions_stay_and_none_is_made_up(self):
        editor, file = open_editor(self), self.folder / "a.cpp"
        more = "Tensor helper(Tensor x) { return x +; }\n"
        more += "[[graph::function]] Tensor caller(Tensor x) { return helper(x); }\n"
        self.assertEqual(refusals(editor.show(file, REFUSED + more)), [(4, "graph-missing-return")])

    def test_text_that_is_being_typed(self):
        editor, file = open_editor(self), self.folder / "a.cpp"
        self.assertEqual(editor.show(file, SOLVER), [])
        for word in list(re.finditer(r"\w+|\S", SOLVER))[8:]:
            for text in [SOLVER[: word.end()], SOLVER[: word.start()] + SOLVER[word.end() :]]:
                shown = editor.show(file, text, wantDiagnostics=True)
                self.assertNotIn("nternal error", str(shown), text)
                if any(each["severity"] == 1 and not refusals([each]) for each in shown):
                    self.assertEqual(refusals(shown), [], text)
        self.assertEqual(editor.show(file, SOLVER), [])


class SameAsTheCommandLine(ScratchTest):
    def test_every_case_of_a_refusal(self):
        editor = open_editor(self, "-ferror-limit=0")
        for case in sorted([*ROOT.glob("test/refusals/*.cpp"), *ROOT.glob("test/cases/refuse/*.cpp")]):
            with self.subTest(case.name):
                text = case.read_text()
                lines = enumerate(text.split("\n"), 1)
                marked = {(number, rule) for number, line in lines for rule in re.findall(r"// refused: (\S+)", line)}
                shown = refusals(editor.show(self.folder / case.name, text))
                self.assertEqual(set(shown), marked)
                editor.close_file(self.folder / case.name)
