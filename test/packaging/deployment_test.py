"""Graphs that are shipped in a C program or in a Python module."""

import shutil

from harness import BUILD, CLANG, ROOT
from project import FIND, ProjectTest

# Debian's, which sees its NumPy and pybind11.
PYTHON = "/usr/bin/python3"


class Kalman(ProjectTest):
    def test_the_sample_links_only_c_and_follows_its_source(self):
        shutil.copytree(self.prefix / "share/doc/graphlift/samples/kalman", self.folder / "src")
        self.configure("-DCMAKE_C_FLAGS=-Wall -Wextra -Wpedantic -Werror", compiler=CLANG)
        self.build()
        failure, rates = self.execute("build/kalman").splitlines()
        self.assertRegex(failure, r"^tick 1001: .*filter.hpp:\d+: .*the reading is not finite")
        for got, expected in zip(rates.split()[1:], [1, -2, 0.5, 0.1, 0, -0.3], strict=True):
            self.assertAlmostEqual(float(got), expected, delta=0.03)
        self.assertNotRegex(self.execute("ldd", "build/kalman"), "graphlift|stdc|gcc")
        compiled = self.folder / "build/filter.graphlift/filter.o"
        self.assertLess(compiled.stat().st_size, 64_000)
        self.assertLessEqual(set(self.execute("nm", "-uj", compiled).split()), {"memcpy", "memmove", "memset"})
        self.assertIn("usage:", self.execute("build/kalman", "many", status=2))

        self.assertIn("no work to do", self.build())
        self.write("src/filter.hpp", self.read("src/filter.hpp").replace("kStep = 0.01", "kStep = 0.02"))
        self.build()
        self.assertAlmostEqual(float(self.execute("build/kalman").split()[-5]), -1, delta=0.03)

    def test_a_c_project_compiles_a_file_with_make(self):
        self.execute(BUILD / "test/aot/aot_graphs", "saved")
        head = f"cmake_minimum_required(VERSION 3.20)\nproject(user C)\n{FIND}"
        app = "add_executable(app main.c)\ntarget_link_libraries(app PRIVATE f)\n"
        self.write("src/CMakeLists.txt", f"{head}graphlift_compile(f GRAPH f.graph CPU native)\n{app}")
        self.write("src/main.c", '#include <stdio.h>\n#include "f.h"\nint main(void) { puts(f_error(3)); }\n')
        shutil.copy(self.folder / "saved/reversed/f.graph", self.folder / "src")
        self.configure(generator="Unix Makefiles")
        self.build()
        self.assertEqual(self.execute("build/app"), "unknown status\n")
        shutil.copy(self.folder / "saved/state/f.graph", self.folder / "src")
        self.build()
        self.assertIn("threw an exception", self.execute("build/app"))
        shutil.copy(self.folder / "saved/refused/print.graph", self.folder / "src/f.graph")
        self.assertIn("cannot be compiled ahead of time: print", self.build(status=2))

        for call, words in [("my-filter GRAPH f.graph", "is no C identifier"), ("f", "takes NAME, then GRAPH")]:
            self.write("src/CMakeLists.txt", f"{head}graphlift_compile({call})\n")
            self.assertIn(words, self.configure(generator="Unix Makefiles", status=1))


class Python(ProjectTest):
    def test_the_sample_and_the_conversions(self):
        shutil.copytree(self.prefix / "share/doc/graphlift/samples/python", self.folder / "src")
        echo = '  module.def("echo", [](const Tensor& x) { return x; });\n'
        echo += '  module.def("add", [](const Tensor& a, const Tensor& b) { return a + b; });\n}\n'
        self.write("src/solvers.cpp", self.read("src/solvers.cpp").removesuffix("}\n") + echo)
        self.configure(f"-DPython_EXECUTABLE={PYTHON}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
        self.build()
        self.execute("cmake", "--install", "build", "--prefix", "site", "--component", "python")
        shutil.rmtree(self.prefix)
        self.execute(PYTHON, "-B", ROOT / "test/packaging/programs/conversions.py", PYTHONPATH="site")
        printed = self.execute(PYTHON, "src/example.py", PYTHONPATH="site", GRAPH_BACKEND="jit")
        self.assertRegex(printed, r"\[3.5 6.  7.5 8.  7.5 6.  3.5\] in 4 steps\n\[2. 4.\]\n.*solvers.cpp:\d+: matmul")
