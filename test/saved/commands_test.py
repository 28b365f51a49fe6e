import json
import re
import shutil
import struct
from xml.etree import ElementTree

from harness import BUILD, CLANG, FLAGS, ROOT, ScratchTest

EXAMPLE = ROOT / "test/saved/examples/version1.graph"


class Show(ScratchTest):
    def test_text_names_the_inputs_and_variables(self):
        text = self.graphlift("show", EXAMPLE)
        self.assertRegex(text, r"input x\n.*input limit\n.*variable .*calls")
        self.assertIn("matmul", text)

    def test_svg_is_xml_with_source_lines(self):
        self.graphlift("show", EXAMPLE, "-o", "f.svg")
        text = " ".join(ElementTree.parse(self.folder / "f.svg").getroot().itertext())
        self.assertRegex(text, r"(?s)loop.*matmul")
        self.assertRegex(text, r"walk\.cpp:\d+")

    def test_dot_nests_the_branch_in_the_loop(self):
        text = self.graphlift("show", EXAMPLE, "--format", "dot")
        self.assertRegex(text, r"(?s)^digraph.*subgraph cluster[^}]*subgraph cluster")


class Deployed(ScratchTest):
    def test_the_runtime_library_alone_runs_a_saved_graph(self):
        for library in (BUILD / "lib").glob("libgraphlift.so*"):
            shutil.copy(library, self.folder)
        source = """#include <graph/graph.hpp>
int main(int, char** argv) try {
  graph::print(graph::load(argv[1])({graph::tensor({-8.0, 0.0}), 3.0})[0]);
} catch (const graph::Error&) {
  return 1;
}
"""
        self.execute(CLANG, *FLAGS, self.write("app.cpp", source), "-o", "app", "-L.", "-lgraphlift")
        self.assertEqual(self.execute("./app", EXAMPLE, LD_LIBRARY_PATH="."), "[1, 1.5]\n")
        # The JIT is indeed out of its reach.
        self.execute("./app", EXAMPLE, LD_LIBRARY_PATH=".", GRAPH_BACKEND="jit", status=1)


class Run(ScratchTest):
    def write_array(self, name, dtype, shape, elements):
        header = f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
        (self.folder / name).write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + elements)

    def test_a_python_number_yields_to_the_dtype_of_its_input(self):
        self.write_array("x.npy", "<f8", (2,), struct.pack("<2d", -8, 0))
        self.write_array("limit.npy", "<i8", (), struct.pack("<q", 3))
        self.graphlift("run", EXAMPLE, "x.npy", "limit.npy", "-o", "out")
        self.assertEqual(struct.unpack("<2d", (self.folder / "out/out0.npy").read_bytes()[-16:]), (1, 1.5))


class BadInput(ScratchTest):
    def test_a_file_of_another_kind_is_named(self):
        self.write("notes.txt", "These are not the bytes of a graph or of a profile.")
        for command in (["show"], ["run", "-o", "out"], ["export", "-o", "f.onnx"], ["advise"]):
            self.assertRegex(self.graphlift(*command, "notes.txt", status=1), r"^graphlift: error: .*notes\.txt")
        self.assertEqual(self.names(), ["notes.txt"])

    def test_an_input_is_never_overwritten(self):
        shutil.copy(EXAMPLE, self.folder / "f.graph")
        self.assertIn("would be overwritten", self.graphlift("export", "f.graph", "-o", "./f.graph", status=1))
        self.assertEqual((self.folder / "f.graph").read_bytes(), EXAMPLE.read_bytes())

    def test_missing_inputs_are_counted(self):
        self.assertRegex(self.graphlift("run", EXAMPLE, "-o", "out", status=1), r"2 inputs")

    def test_a_picture_that_it_cannot_draw_is_refused(self):
        self.assertIn("write .svg", self.graphlift("show", EXAMPLE, "-o", "f.png", status=1))
        self.assertEqual(self.names(), [])

    def test_a_missing_flag_is_misuse(self):
        self.graphlift("export", EXAMPLE, status=2)


class Advise(ScratchTest):
    def test_a_profile_has_every_call_once_and_keeps_names_as_text(self):
        self.assertIn("2000 solves", self.execute(BUILD / "test/saved/profiled", GRAPH_PROFILE="profile.json"))
        advice = self.graphlift("advise", "profile.json", "--html", "page.html")
        calls = re.findall(r"(?ms)^(\w+) \(.*?^  calls +(\d+)", advice)
        self.assertEqual(
            calls, [("hot_solver", "2000"), ("called_once", "1"), ("large_product", "8"), ("retraces", "20")]
        )
        self.assertRegex(advice, r"retraces .*: mend the retracing\n.*'label'")
        self.assertRegex(advice, r"called_once .*: remove it\n.*too rarely")
        self.assertNotIn("</script><b>", self.read("page.html"))

        whole = self.read("profile.json")
        self.write("cut.json", whole[: len(whole) // 2])
        self.assertIn("cut.json", self.graphlift("advise", "cut.json", status=1))
        self.write("newer.json", json.dumps(json.loads(whole) | {"graphlift_profile": 2}))
        self.assertIn("version", self.graphlift("advise", "newer.json", status=1))

        # A long call as a graph and a brief eager one say nothing of each other.
        profile = json.loads(whole)
        solver = profile["functions"][0]
        solver["graph"] = {"calls": 1, "ns": 10**9, "samples_ns": [10**9]}
        solver["eager"] = {"calls": 1, "ns": 1000, "samples_ns": [1000]}
        solver["rehearsal"]["ns"] = 8 * 10**9
        self.write("unlike.json", json.dumps(profile))
        self.assertRegex(self.graphlift("advise", "unlike.json"), r"hot_solver .*: keep it\n.* 8 times as fast")
