"""What a program says and reports, by its environment. These always use the stand-in."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from with_gpu import has_gpu

BUILD = Path(os.environ["GRAPHLIFT_BUILD"])
STAND_IN = BUILD / "test/cuda/stand_in/lib"
RESULTS = "10\n10000\ncuda\n8\n12\n176\n"


class Settings(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def output(self, program="routes", *arguments, **settings):
        usual = {
            "LD_LIBRARY_PATH": str(STAND_IN),
            "GRAPH_REPORT": str(self.scratch / "report.json"),
            "GRAPH_CACHE_DIR": str(BUILD / "test/cuda/cache"),
        }
        command = [BUILD / "test/cuda" / program, *arguments]
        return subprocess.run(command, env=os.environ | usual | settings, text=True, capture_output=True).stdout

    def routes(self, **settings):
        self.assertEqual(self.output(**settings), RESULTS)
        functions = json.loads((self.scratch / "report.json").read_text())["functions"]
        self.assertEqual({function["backend"] for function in functions}, {"cuda"})
        return [(function["route"], function["reason"]) for function in functions]

    def test_the_report_says_which_way_ran_and_why(self):
        small, large, observed, collected, sieved = self.routes()
        self.assertEqual(small, ("kernel", "all of its work fits one block"))
        self.assertEqual(large, ("grid", "some of its work is too large for one block"))
        self.assertEqual(observed, ("host", "host_call on line 17"))
        self.assertEqual(collected[0], "host")
        self.assertRegex(collected[1], "a size depends on values")
        self.assertEqual(sieved, ("cpu", collected[1]))

    def test_a_pointer_from_outside_is_refused_unless_the_gpu_is_only_the_default(self):
        self.assertRegex(self.output("routes", "pointer"), r"routes.cpp:\d+: a graph on CUDA cannot index a pointer")
        self.assertEqual(self.output("routes", "pointer", GRAPH_DEVICE="cuda"), RESULTS + "240000\n1.2e+06\n")

    def test_a_way_can_be_asked_for(self):
        for way in ["kernel", "grid", "graph", "host"]:
            routes = [route for route, _ in self.routes(GRAPH_CUDA_ROUTE=way)]
            self.assertEqual(routes, [way, way, "host", "host", "cpu"])

    def test_the_host_drives_loops_where_the_driver_cannot(self):
        _, large, *_ = self.routes(STAND_IN_LACKS="conditions", GRAPH_CUDA_ROUTE="graph")
        self.assertEqual(large, ("host", "the driver has no conditional nodes"))

    def test_a_graph_runs_loops_where_blocks_cannot_cooperate(self):
        self.assertEqual([route for route, _ in self.routes(STAND_IN_LACKS="cooperation")][:2], ["kernel", "graph"])

    def test_a_gpu_by_number_a_child_of_fork_and_a_call_at_exit(self):
        self.assertEqual(
            self.output("lifetime").splitlines(),
            [
                "cannot use cuda: there is no GPU 2 among the 2 that the driver lists",
                "cuda is GPU 1",
                "cuda_device: this process already uses GPU 1, and cannot also use GPU 0; "
                "choose it before the first tensor goes there",
                "2000",
                "cannot use cuda: a child of fork cannot reach its parent's GPU; move the tensor to the CPU first",
                "at exit 2000 1000 3",
            ],
        )

    @unittest.skipIf(has_gpu(), "the loader finds the real driver first")
    def test_nvidias_libraries_are_found_in_a_toolkit_or_an_environment_of_pip(self):
        for variable, folder in [
            ("CUDA_HOME", "lib64"),
            ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
        ]:
            prefix = self.scratch / f"[{variable}]"
            (prefix / folder).mkdir(parents=True)
            (prefix / folder / "libcuda.so.1").symlink_to(STAND_IN / "libcuda.so.1")
            settings = {"LD_LIBRARY_PATH": "", "STAND_IN_LACKS": "gpu", variable: str(prefix)}
            self.assertEqual(self.output(**settings), "cannot use cuda: the NVIDIA driver finds no GPU\n")

    def test_compiled_kernels_come_from_the_disk(self):
        self.routes()
        self.assertIn("NVRTC", self.output(STAND_IN_LACKS="compiler", GRAPH_CACHE_DIR=str(self.scratch)))
        self.assertEqual(self.output(STAND_IN_LACKS="compiler"), RESULTS)

    def test_the_message_says_what_is_missing(self):
        for lack, words in [("gpu", "finds no GPU"), ("driver", "the toolkit's stub"), ("cuda13", "for CUDA 12.4")]:
            self.assertRegex(self.output(STAND_IN_LACKS=lack), f"^cannot use cuda: .*{words}")
        if not has_gpu():
            self.assertRegex(self.output(LD_LIBRARY_PATH=""), "^cannot use cuda: .*driver")

    def test_a_build_without_the_module_says_so(self):
        shutil.copy(BUILD / "lib/libgraphlift.so", self.scratch)
        self.assertIn("built with the CUDA 13 toolkit", self.output(LD_LIBRARY_PATH=str(self.scratch)))

    def test_unknown_names_are_refused(self):
        self.assertEqual(self.output(GRAPH_DEVICE="gpu"), "GRAPH_DEVICE must be cpu or cuda, not 'gpu'\n")
        self.assertIn("GRAPH_CUDA_ROUTE must be kernel, grid, graph or host", self.output(GRAPH_CUDA_ROUTE="fast"))
