import json
import shlex

from harness import CLEAN, REFUSED, ROOT, ScratchTest
from project import HEAD, ProjectTest

APP = """add_executable(app main.cpp)
target_link_libraries(app PRIVATE GraphLift::runtime)
graphlift_transpile(app)
"""
FIND = "find_package(GraphLift 0.1 REQUIRED)\n"


class Rebuilds(ProjectTest):
    def check_rebuilds(self, compiler, generator, failure):
        # The launcher is set after graphlift_transpile, and must neither replace it nor be lost.
        settings = """target_compile_options(app PRIVATE -Wall -Wextra -Werror)
set_target_properties(app PROPERTIES CXX_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/count)
"""
        self.write("src/CMakeLists.txt", HEAD + FIND + APP + settings)
        self.write("src/count", '#!/bin/sh\nprintf x >> "$0.txt"\nexec "$@"\n').chmod(0o755)
        self.write("src/start.h", "#define START 12.0\n")
        source = self.write(
            "src/main.cpp", '#include "start.h"\n' + CLEAN.replace("halve(12.0)", "halve(START), __FILE__")
        )
        self.configure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", compiler=compiler, generator=generator)
        self.assertEqual(
            [entry["file"] for entry in json.loads(self.read("build/compile_commands.json"))], [str(source)]
        )

        def compilations_after_build():
            self.build()
            return len(self.read("src/count.txt"))

        self.assertEqual(compilations_after_build(), 1)
        self.assertEqual(self.run_as_graph("build/app"), f"0.75 {source}\n")
        self.assertEqual(compilations_after_build(), 1)
        self.write("src/start.h", "#define START 10.0\n")
        self.assertEqual(compilations_after_build(), 2)
        self.assertEqual(self.run_as_graph("build/app"), f"0.625 {source}\n")
        (self.prefix / "bin/graphlift").touch()
        self.assertEqual(compilations_after_build(), 3)

        self.write("src/main.cpp", REFUSED)
        self.assertRegex(self.build(status=failure), r"src/main.cpp:4:3: error: .*\[graph-missing-return\]")

    def test_gcc_and_make(self):
        self.check_rebuilds("g++", "Unix Makefiles", failure=2)

    def test_clang_and_ninja(self):
        self.check_rebuilds("clang++-19", "Ninja", failure=1)


class Libraries(ProjectTest):
    def test_shared_library_with_a_precompiled_header_in_a_unity_build(self):
        project = """add_subdirectory(part)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE user::part)
graphlift_transpile(user::part user::part)
"""
        part = """add_library(part SHARED part.cpp)
add_library(user::part ALIAS part)
target_link_libraries(part PRIVATE GraphLift::runtime)
target_precompile_headers(part PRIVATE <graph/graph.hpp>)
"""
        self.write("src/CMakeLists.txt", HEAD + FIND + project)
        self.write("src/part/CMakeLists.txt", part)
        self.write("src/part/part.cpp", CLEAN.replace("int main", "void show").replace("#include", "// #include"))
        self.write("src/main.cpp", "void show();\nint main() { show(); }\n")
        self.configure("-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON")
        self.build()
        self.assertEqual(self.run_as_graph("build/app"), "0.75\n")

    def test_targets_that_cannot_be_transpiled(self):
        for target, words in [("missing", "there is no target 'missing'"), ("headers", "'headers' compiles nothing")]:
            project = f"add_library(headers INTERFACE)\ngraphlift_transpile({target})\n"
            self.write("src/CMakeLists.txt", HEAD + FIND + project)
            self.assertIn(words, self.configure(status=1))


class WithoutCMake(ProjectTest):
    def test_transpile_and_pkg_config(self):
        self.write("a.cpp", CLEAN)
        self.execute(self.prefix / "bin/graphlift", "transpile", "a.cpp", "-o", "out.cpp")
        (self.folder / "link").symlink_to(self.prefix)
        flags = self.execute("pkg-config", "--cflags", "--libs", "graphlift", PKG_CONFIG_PATH="link/lib/pkgconfig")
        self.execute("g++", "out.cpp", "-o", "a", *shlex.split(flags))
        self.assertEqual(self.run_as_graph("a"), "0.75\n")

    def test_runtime_links_neither_llvm_nor_clang(self):
        libraries = self.execute("ldd", self.prefix / "lib/libgraphlift.so")
        self.assertIn("libstdc++", libraries)
        self.assertNotRegex(libraries, "libLLVM|libclang")


class Subdirectory(ScratchTest):
    """Building GraphLift a second time would take minutes, so these read the commands that a build would run."""

    def commands(self, project, *options):
        self.write("src/CMakeLists.txt", f'{HEAD}add_subdirectory("{ROOT}" graphlift EXCLUDE_FROM_ALL)\n{project}')
        self.write("src/main.cpp", CLEAN)
        self.execute("cmake", "-GNinja", "-S", "src", "-B", "build", *options)
        return self.execute("ninja", "-C", "build", "-t", "commands", "app")

    def test_the_transpiler_and_the_jit_are_built_first(self):
        commands = self.commands(APP)
        self.assertRegex(commands, r"(?s)-o graphlift/bin/graphlift .*bin/graphlift\"? launch -- [^\n]*main.cpp")
        self.assertIn("graphlift_jit", commands)
        self.assertNotIn("-Werror", commands)

    def test_the_runtime_alone_needs_no_llvm(self):
        options = ["-DGRAPHLIFT_JIT=OFF", "-DGRAPHLIFT_TOOL=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON"]
        commands = self.commands(APP.replace("graphlift_transpile(app)", ""), *options)
        self.assertIn("libgraphlift.so", commands)
        self.assertNotIn("llvm", commands.lower())
