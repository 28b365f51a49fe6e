import fnmatch
import json
import re
import unittest

from harness import CLANG, FLAGS, LINK, ROOT, ScratchTest
from matrix import FIRST_LINE, all_cells, outputs, program
from rows import ROWS
from run_case import same_text

TABLE = (ROOT / "rewrite_rules/analysis/library/library.def").read_text()
ENTRIES = re.findall(r'^GRAPHLIFT_LIBRARY\((\w+), (\w+), \w+, \w+,\s*((?:"[^"]*"\s*)+)\)', TABLE, re.MULTILINE)
INCLUDE = [f"-I{ROOT}/test/library", "-isystem", "/usr/include/eigen3"]


def has_row(scope, name):
    """Whether a row names the function, the class, or both a class and its member."""
    owner, _, member = name.partition("::")
    prefixes = {"api": r"graph::(?:\w+::)?", "api_members": r"graph::(?:nn::)?", "function": "std::|__builtin_| ::"}
    for row in ROWS:
        named = re.findall(rf"(?:{prefixes.get(scope, 'std::')})(\w+)", row.code)
        if fnmatch.filter(named, owner) and member in row.code:
            return True
    return False


def functions_of(scope, name):
    if scope != "api_header":
        return [(scope, name)]
    text = (ROOT / "runtime/include/graph" / name).read_text()
    public = re.sub(r"namespace detail \{.*?// namespace detail", "", text, flags=re.DOTALL)
    return [("api", each) for each in re.findall(r"^(?:Tensor|std::\w+<.*>) (\w+)\(", public, re.MULTILINE)]


class Table(unittest.TestCase):
    def test_every_entry_is_read(self):
        self.assertEqual(len(ENTRIES), TABLE.count("\nGRAPHLIFT_LIBRARY("))

    def test_every_pure_entry_has_a_row(self):
        names = [
            (scope, re.sub(r"=\w+$", "", name))
            for scope, behaviour, literals in ENTRIES
            if behaviour == "pure"
            for name in "".join(re.findall(r'"([^"]*)"', literals)).split()
        ]
        names = [each for scope, name in names for each in functions_of(scope, name)]
        self.assertIn(("api", "matmul"), names)
        self.assertEqual([each for each in names if not has_row(*each)], [])


class Matrix(ScratchTest):
    def test_every_cell_equals_eager_or_is_refused(self):
        cells = all_cells()
        self.write("all.cpp", program(cells))
        printed = self.graphlift("check", "all.cpp", "--", *INCLUDE, status=1)
        errors = re.findall(r"(?m)^(.*?):(\d+):\d+: (?:fatal )?error: (.*)$", printed)
        self.assertEqual([each for each in errors if each[0] != "all.cpp" or not each[2].endswith("]")], [])
        refused = {cells[int(line) - FIRST_LINE]: text for _, line, text in errors}

        accepted = [cell for cell in cells if cell not in refused]
        self.write("cells.cpp", program(accepted))
        self.graphlift("launch", "--", CLANG, *FLAGS, *INCLUDE, "-w", "cells.cpp", "-o", "cells", *LINK)
        eager = outputs(self.execute("./cells", GRAPH_EAGER="1"))
        graph = outputs(self.execute("./cells", GRAPH_BACKEND="interpreter", GRAPH_REPORT="report.json"))
        traced = {each["name"] for each in json.loads(self.read("report.json"))["functions"]}

        faults = []
        for line, cell in enumerate(accepted, FIRST_LINE):
            got, want = graph[cell.number], eager[cell.number]
            if error := re.search(rf"(?m)^error .*(?:\n.*)*?cells\.cpp:{line}\b.*", got):
                refused[cell] = error[0]
            elif not same_text(got, want) or f"cell{cell.number}::run" not in traced:
                faults.append(f"{cell}\n  eager: {want!r}\n  graph: {got!r}")
        faults += [f"{cell}\n  refused: {why}" for cell, why in refused.items() if cell.column in cell.row.works]
        self.assertFalse(faults, "\n" + "\n".join(faults))
