import json
import re

from harness import GRAPHLIFT, REFUSED, ScratchTest
from run_case import check_refuse

PRELUDE = "#include <graph/graph.hpp>\nusing graph::Tensor;\n"
FALLS_OFF = "(Tensor x) { if (x > 0) return x; }"


def errors(printed):
    """The line and text of each error."""
    return [(int(line), text) for line, text in re.findall(r":(\d+):\d+: error: (.*)", printed)]


def ids(printed):
    return [text.rsplit("[", 1)[1][:-1] for _, text in errors(printed)]


class Attributes(ScratchTest):
    def test_one_that_would_leave_a_function_eager_is_an_error(self):
        cases = [
            ("[[graph::funtion]] void a();", "unknown attribute [[graph::funtion]]"),
            ("[[grpah::function]] void b();", "unknown attribute [[grpah::function]]"),
            ("[[Graph::Function]] void c();", "unknown attribute [[Graph::Function]]"),
            ("[[function]] void d();", "unknown attribute [[function]]"),
            ("[[graph::function(1)]] void e();", "[[graph::function]] takes no arguments"),
            ("[[graph::function]] auto f = [] {};", "applies only to functions"),
            ("struct [[graph::pure]] G {};", "applies only to functions"),
            ("void h() { [[graph::function]] return; }", "applies only to functions"),
            ("void i() [[graph::function]];", "cannot be applied to types"),
        ]
        self.write("a.cpp", "\n".join(source for source, _ in cases))
        found = dict(errors(self.graphlift("check", "a.cpp", status=1)))
        for line, (source, words) in enumerate(cases, 1):
            self.assertIn(words, found.get(line, ""), source)

    def test_every_spelling_marks_a_function(self):
        lines = [
            f"[[using graph: function]] Tensor a{FALLS_OFF}",
            f"[[nodiscard, graph::function]] Tensor b{FALLS_OFF}",
            f"[[graph::function]] Tensor c(Tensor); Tensor c{FALLS_OFF}",
            f"struct D {{ [[graph::function]] friend Tensor d{FALLS_OFF} }};",
            f"auto e = [] [[graph::function]] {FALLS_OFF};",
            f"void f() {{ struct Local {{ [[graph::function]] Tensor f{FALLS_OFF} }}; }}",
            f"template <class T> struct G {{ [[graph::function]] T g{FALLS_OFF} }}; template struct G<Tensor>;",
            f"MARKED Tensor h{FALLS_OFF}",
        ]
        self.write("a.cpp", PRELUDE + "\n".join(lines))
        printed = self.graphlift("check", "a.cpp", "--", "-DMARKED=[[graph::function]]", status=1)
        self.assertEqual([line for line, _ in errors(printed)], list(range(3, 3 + len(lines))))
        self.assertEqual(set(ids(printed)), {"graph-missing-return"})

    def test_system_header_is_not_left_eager(self):
        self.write("system/library.h", REFUSED)
        self.write("a.cpp", "#include <library.h>\n")
        printed = self.graphlift("check", "a.cpp", "--", "-isystem", "system", status=1)
        self.assertEqual(ids(printed), ["graph-missing-return"])


class Order(ScratchTest):
    def test_warnings_as_errors_add_nothing(self):
        self.write("a.cpp", REFUSED + "void unused(int parameter) {}\n")
        for flags in (["-Wall", "-Wextra", "-Werror"], ["-Werror=return-type"]):
            printed = self.graphlift("check", "a.cpp", "--", *flags, status=1)
            self.assertEqual(ids(printed), ["graph-missing-return"])

    def test_compile_errors_come_alone(self):
        self.write("a.cpp", REFUSED + "int broken = nowhere;\n")
        printed = self.graphlift("check", "a.cpp", status=1)
        self.assertEqual(errors(printed), [(6, "use of undeclared identifier 'nowhere'")])


class FixIts(ScratchTest):
    HEAD = (
        PRELUDE + "#include <cstdio>\n#include <iostream>\n#include <optional>\n"
        "std::optional<graph::Variable> v;\n#define SHOW(x) std::cout << x << '\\n'\n"
    )

    def fixed(self, statement, place="[[graph::function]] void f(Tensor x) {{\n{}\n}}"):
        """The statement after its fix-its, which must leave no refusal of that kind. None if there are none."""
        self.write("a.cpp", self.HEAD + place.format(statement))
        printed = self.graphlift("check", "a.cpp", "--", "-fdiagnostics-parseable-fixits", status=1)
        edits = re.findall(r'^fix-it:"a.cpp":{\d+:(\d+)-\d+:(\d+)}:(".*")$', printed, re.MULTILINE)
        if not edits:
            return None
        [(begin, end, text)] = edits
        self.assertIn(json.loads(text).strip(), printed.split("fix-it:")[0])
        statement = statement[: int(begin) - 1] + json.loads(text) + statement[int(end) - 1 :]
        self.write("a.cpp", self.HEAD + place.format(statement))
        check_refuse(self.folder / "a.cpp", GRAPHLIFT)
        return statement

    def test_variable_is_made_once(self):
        self.assertEqual(self.fixed("const graph::Variable w(1);"), "static const graph::Variable w(1);")
        self.assertEqual(self.fixed("v.emplace(x);"), "if (!v) v.emplace(x);")
        self.assertEqual(self.fixed("v = graph::Variable(x);"), "if (!v) v = graph::Variable(x);")

    def test_stream_becomes_print(self):
        cases = [
            ('std::cout << "x is " << x << " " << sum(x) << std::endl;', 'graph::print("x is", x, sum(x));'),
            ('if (x) std::cout << 1 + 2 << " done\\n";', 'if (x) graph::print(1 + 2, "done");'),
            ('std::puts("here");', 'graph::print("here");'),
        ]
        for before, after in cases:
            self.assertEqual(self.fixed(before), after)

    def test_note_carries_the_fix_for_a_helper(self):
        place = "void helper() {{\n{}\n}}\n[[graph::function]] void f() {{ helper(); }}"
        self.assertEqual(self.fixed('std::printf("here\\n");', place), 'graph::print("here");')

    def test_none_where_the_text_would_differ(self):
        for statement in ['std::cout << "x=" << x << "\\n";', "std::cout << true << '\\n';", "SHOW(x);"]:
            self.assertIsNone(self.fixed(statement), statement)

    def test_none_where_there_is_a_choice(self):
        method = "struct S {{ [[graph::function]] void f() {{\n{}\n}} }};"
        self.assertIsNone(self.fixed("graph::Variable w(1);", method))


class LargeSources(ScratchTest):
    """Each would take hours if the analysis followed every path."""

    def refusals(self, helpers, body):
        self.write("a.cpp", f"{PRELUDE}{helpers}\n[[graph::function]] void f(Tensor x) {{\n{body}\n}}\n")
        return self.graphlift("check", "a.cpp", status=1)

    def test_long_function(self):
        body = "".join(f"int n{i + 1} = n{i};\nif (x > {i}) ++n{i + 1};\n" for i in range(2500))
        printed = self.refusals("", f"int n0 = 0;\n{body}graph::eye(n2500);")
        self.assertEqual(ids(printed), ["graph-host-use"])

    def test_long_else_if(self):
        arms = " else ".join(f"if (x == {i}) y = {i};\n" for i in range(500))
        self.assertEqual(ids(self.refusals("", f"Tensor y;\n{arms}graph::print(y);")), ["graph-undefined-value"])

    def test_long_else_if_of_many_variables(self):
        numbers = "".join(f"int n{i} = 0;\n" for i in range(500))
        arms = " else ".join(f"if (x == {i}) n{i} = 1;\n" for i in range(500))
        printed = self.refusals("", f"{numbers}{arms}graph::eye(n0);\ngraph::eye(n499);")
        self.assertEqual(ids(printed), ["graph-host-use"] * 2)

    def test_many_early_returns(self):
        exits = "".join(f"int m{i} = x.item<int>();\nif (m{i} == {i}) return;\nn = {i};\n" for i in range(500))
        printed = self.refusals(f"void h(Tensor x, int& n) {{\n{exits}}}", "int n = 0;\nh(x, n);\ngraph::eye(n);")
        self.assertEqual(ids(printed), ["graph-host-use"])

    def test_nested_loops(self):
        loops = "".join(f"for (int i{i} = 0; i{i} < x; ++i{i}) " for i in range(30))
        self.assertEqual(ids(self.refusals("", f"int n = 0;\n{loops}++n;\ngraph::eye(n);")), ["graph-host-use"])

    def test_deep_chain_of_diamonds(self):
        helpers = "int count;\nvoid h0(int n) { ++count; graph::eye(n); }\n"
        helpers += "".join(f"void h{i + 1}(int n) {{ h{i}(n); h{i}(n + 1); }}\n" for i in range(200))
        printed = self.refusals(helpers, "h200(x.item<int>());")
        self.assertEqual(sorted(ids(printed)), ["graph-hidden-side-effect", "graph-host-use"])
        self.assertEqual(printed.count("' calls 'h"), 2 * 200)
