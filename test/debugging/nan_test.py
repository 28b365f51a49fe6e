"""GRAPH_CHECK_NAN=1 throws at the first op that makes a NaN."""

import re
from pathlib import Path

from harness import BUILD, ScratchTest

PROGRAM = BUILD / "test/debugging/nans"
SOURCE = (Path(__file__).parent / "programs/nans.cpp").read_text().splitlines()
MAKERS = [(number, op) for number, line in enumerate(SOURCE, 1) for op in re.findall(r"// makes: (\w+)", line)]
FAULT = "the result has a NaN, but no operand has one (GRAPH_CHECK_NAN)"


class CheckNan(ScratchTest):
    def lines(self, program=PROGRAM, **settings):
        return [re.sub(r"^.*/nans.cpp:", "", line) for line in self.execute(program, **settings).splitlines()]

    def test_the_error_names_the_op_and_its_line(self):
        expected = [f"{number}: {op}: {FAULT}" for number, op in MAKERS]
        for mode in ({"GRAPH_EAGER": "1"}, {"GRAPH_BACKEND": "interpreter"}, {"GRAPH_BACKEND": "jit"}):
            self.assertEqual(self.lines(GRAPH_CHECK_NAN="1", **mode), [*expected, "fine", "fine"])

    def test_eager_code_says_what_its_line_needs(self):
        expected = [f"{op}: {FAULT}; to see its line, build with -g and install addr2line" for _, op in MAKERS]
        self.execute("strip", "--strip-debug", PROGRAM, "-o", "stripped")
        for lack in ({"program": "./stripped"}, {"PATH": str(self.folder)}):
            self.assertEqual(self.lines(GRAPH_CHECK_NAN="1", GRAPH_EAGER="1", **lack), [*expected, "fine", "fine"])

    def test_it_is_off_by_default_and_refuses_another_value(self):
        self.assertEqual(self.lines(), ["fine"] * 13)
        self.assertEqual(self.lines(GRAPH_CHECK_NAN="0"), ["fine"] * 13)
        self.assertIn("must be 0 or 1, not 'yes'", self.execute(PROGRAM, status=-6, GRAPH_CHECK_NAN="yes"))
