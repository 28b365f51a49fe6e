"""The ways in which real projects are built."""

import re
import shutil

from harness import CLANG, CLEAN, ROOT
from project import APP, FIND, HEAD, STRICT, ProjectTest

FUNCTION = CLEAN.split("int main")[0]


class Libraries(ProjectTest):
    def test_static_shared_and_object_libraries_in_several_configurations(self):
        project = HEAD + FIND + "add_subdirectory(parts)\n" + APP
        project += "target_link_libraries(app PRIVATE user::STATIC user::SHARED user::OBJECT)\n"
        project += "graphlift_transpile(user::STATIC user::SHARED user::OBJECT user::OBJECT)\n"
        self.write("src/CMakeLists.txt", project)
        parts = """foreach(kind STATIC SHARED OBJECT)
  add_library(${kind}_part part.cpp)
  add_library(user::${kind} ALIAS ${kind}_part)
  target_compile_definitions(${kind}_part PRIVATE halve=halve_${kind})
  target_link_libraries(${kind}_part PUBLIC GraphLift::runtime)
endforeach()
"""
        self.write("src/parts/CMakeLists.txt", parts)
        self.write("src/parts/part.cpp", FUNCTION)
        main = """#include <graph/graph.hpp>
using graph::Tensor;
[[graph::function]] Tensor halve_STATIC(Tensor x), halve_SHARED(Tensor x), halve_OBJECT(Tensor x);
[[graph::function]] Tensor all(Tensor x) { return halve_STATIC(x) + halve_SHARED(x + 2) + halve_OBJECT(x - 2); }
int main() { graph::print(all(12.0), CMAKE_INTDIR); }
"""
        self.write("src/main.cpp", main)
        self.configure(STRICT, "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON", compiler=CLANG, generator="Ninja Multi-Config")
        for configuration in ["Debug", "Release"]:
            self.build("--config", configuration)
            self.assertEqual(self.run_as_graph(f"build/{configuration}/app"), f"2.25 {configuration}\n")
        self.assertIn("no work to do", self.build("--config", "Debug"))


class PrecompiledHeaders(ProjectTest):
    def check_headers(self, compiler, generator):
        """The precompiled header holds a graph function, and a helper with private state. One source has neither."""
        project = """target_sources(app PRIVATE plain.cpp)
target_precompile_headers(app PRIVATE <graph/graph.hpp> tally.h halve.h)
add_executable(other other.cpp)
target_link_libraries(other PRIVATE GraphLift::runtime)
target_precompile_headers(other PRIVATE <graph/graph.hpp>)
graphlift_transpile(other)
"""
        self.write("src/CMakeLists.txt", HEAD + FIND + APP + project)
        tally = "#pragma once\nclass Tally {\n  int n_ = %d;\n public:\n  int next() { return ++n_; }\n};\n"
        self.write("src/tally.h", tally % 0)
        halve = "[[graph::function]] inline Tensor halve(Tensor x, Tally& t) {\n"
        halve += "  while (x > 1) x /= 2, t.next();\n  return x;\n}\n"
        self.write("src/halve.h", '#pragma once\n#include "tally.h"\nusing graph::Tensor;\n' + halve)
        main = "int main() {\n  Tally t;\n  const Tensor x = halve(12.0, t);\n  graph::print(x, t.next());\n}\n"
        self.write("src/main.cpp", '#include "halve.h"\n' + main)
        self.write("src/plain.cpp", "int unused() { return 1; }\n")
        self.write("src/other.cpp", CLEAN.replace("#include", "// #include"))
        self.configure(STRICT, compiler=compiler, generator=generator)
        self.build()
        self.assertEqual((self.run_as_graph("build/app"), self.run_as_graph("build/other")), ("0.75 5\n", "0.75\n"))
        self.assertNotIn("Building", self.build())
        self.write("src/tally.h", tally % 10)
        self.build()
        self.assertEqual(self.run_as_graph("build/app"), "0.75 15\n")

    def test_gcc(self):
        self.check_headers("g++", "Unix Makefiles")

    def test_clang(self):
        self.check_headers(CLANG, "Ninja")


class Variations(ProjectTest):
    def test_unity_build(self):
        shutil.copytree(ROOT / "samples/conjugate_gradient", self.folder / "src")
        self.configure(STRICT, "-DCMAKE_UNITY_BUILD=ON")
        self.assertEqual(re.findall(r"Building CXX object .*/(.*)\.o", self.build()), ["unity_0_cxx.cxx"])
        self.assertIn("steps: 8", self.run_as_graph("build/conjugate_gradient"))
        self.assertIn("no work to do", self.build())
        (self.folder / "src/solver.cpp").touch()
        self.assertIn("unity_0_cxx", self.build("--", "-n"))

    def test_ccache_hits_on_a_rebuild_and_misses_after_an_edit(self):
        self.write("src/CMakeLists.txt", HEAD + FIND + APP + "target_sources(app PRIVATE plain.cpp)\n")
        self.write("src/halve.h", FUNCTION)
        self.write("src/main.cpp", '#include "halve.h"\nint main() { graph::print(halve(12.0)); }\n')
        self.write("src/plain.cpp", "int unused() { return 1; }\n")
        self.configure("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
        cache = {"CCACHE_DIR": str(self.folder / "ccache")}

        def hits_after_build(*options):
            self.execute("ccache", "--zero-stats", **cache)
            self.build(*options, **cache)
            return sum(map(int, re.findall(r"_cache_hit\t(\d+)", self.execute("ccache", "--print-stats", **cache))))

        self.assertEqual(hits_after_build(), 0)
        self.assertEqual(hits_after_build("--clean-first"), 2)
        self.assertEqual(self.run_as_graph("build/app"), "0.75\n")
        self.write("src/halve.h", FUNCTION.replace("/= 2", "/= 4"))
        self.assertEqual(hits_after_build(), 0)
        self.write("src/halve.h", FUNCTION.replace("/= 2", "/= 5"))
        self.assertEqual(hits_after_build(), 0)
        self.assertEqual(self.run_as_graph("build/app"), "0.48\n")

    def test_generated_header_and_response_file_with_gcc_flags(self):
        project = """add_custom_command(OUTPUT halve.h
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/halve.in halve.h
                   DEPENDS halve.in VERBATIM)
target_sources(app PRIVATE halve.h)
target_include_directories(app PRIVATE ${PROJECT_BINARY_DIR})
target_compile_options(app PRIVATE "@${PROJECT_SOURCE_DIR}/flags.rsp" -fno-tree-pre -Wlogical-op)
"""
        self.write("src/CMakeLists.txt", HEAD + FIND + APP + project)
        self.write(
            "src/flags.rsp", "-DSTART=12.0 -fipa-pta -fconcepts-diagnostics-depth=2 --param=max-unroll-times=2\n"
        )
        self.write("src/halve.in", FUNCTION)
        self.write("src/main.cpp", '#include "halve.h"\nint main() { graph::print(halve(START)); }\n')
        self.configure(STRICT)
        self.build()
        self.assertEqual(self.run_as_graph("build/app"), "0.75\n")
        self.write("src/halve.in", FUNCTION.replace("/= 2", "/= 5"))
        self.build()
        self.assertEqual(self.run_as_graph("build/app"), "0.48\n")
        self.write("src/halve.in", FUNCTION.replace("/= 2", "/= missing"))
        self.assertRegex(self.build(status=1), r"build/halve.h:4:22: error: .missing. was not declared")


class Eigen(ProjectTest):
    def test_native_vectors_beside_a_graph_function(self):
        project = """find_package(Eigen3 REQUIRED NO_MODULE)
target_include_directories(app PRIVATE ${EIGEN3_INCLUDE_DIR})
target_compile_options(app PRIVATE -march=native)
"""
        self.write("src/CMakeLists.txt", HEAD + FIND + APP + project)
        main = """int main() {
  const Eigen::MatrixXd a = Eigen::MatrixXd::Constant(12, 12, 1);
  const Tensor ones = graph::ones({12, 12}, graph::f64);
  graph::print(halve((a * a)(3, 4)), sum(matmul(ones, ones)));
}
"""
        self.write("src/main.cpp", "#include <Eigen/Core>\n" + FUNCTION + main)
        self.configure()
        self.build()
        self.assertEqual(self.run_as_graph("build/app"), "0.75 1728\n")


class Untranspiled(ProjectTest):
    def test_target_is_told_unless_it_asks_to_be_eager(self):
        project = (
            HEAD
            + FIND
            + """add_library(base INTERFACE)
target_link_libraries(base INTERFACE $<BUILD_INTERFACE:GraphLift::runtime>)
add_library(caller STATIC caller.cpp)
add_executable(app main.cpp)
target_link_libraries(caller PRIVATE base)
target_link_libraries(app PRIVATE base)
"""
        )
        self.write("src/CMakeLists.txt", project)
        self.write(
            "src/caller.cpp", "#include <graph/graph.hpp>\n[[graph::function]] void run();\nvoid go() { run(); }\n"
        )
        source = self.write("src/main.cpp", CLEAN)
        self.configure(generator="Unix Makefiles")
        [warning] = re.findall(".*warning.*", self.build())
        self.assertTrue(warning.startswith(f"{source}:3:28: warning: this graph function will run eagerly"), warning)
        self.assertIn("add graphlift_transpile(app) to its CMakeLists.txt, or graphlift_eager(app)", warning)
        self.assertEqual(self.execute("build/app"), "0.75\n")

        self.write("src/CMakeLists.txt", project + "graphlift_transpile(app)\n")
        self.build()
        self.assertEqual(self.run_as_graph("build/app"), "0.75\n")

        self.write("src/CMakeLists.txt", project + "target_compile_options(app PRIVATE -Werror)\n")
        self.assertIn(":3:28: error: this graph function will run eagerly", self.build(status=2))
        self.write("src/CMakeLists.txt", project + "graphlift_eager(app)\n")
        self.assertNotIn("eagerly", self.build())
        self.write("src/CMakeLists.txt", project + "graphlift_eager(app)\ngraphlift_transpile(app)\n")
        self.assertIn("graphlift_eager has already been called", self.configure(generator="Unix Makefiles", status=1))
