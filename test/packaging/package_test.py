import json
import shlex
import shutil

from harness import CLANG, CLEAN, REFUSED, ROOT, ScratchTest
from project import APP, FIND, HEAD, ProjectTest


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
        self.check_rebuilds(CLANG, "Ninja", failure=1)


class Misuse(ProjectTest):
    def test_targets_that_cannot_be_transpiled(self):
        for target, words in [("missing", "there is no target 'missing'"), ("headers", "'headers' compiles nothing")]:
            project = f"add_library(headers INTERFACE)\ngraphlift_transpile({target})\n"
            self.write("src/CMakeLists.txt", HEAD + FIND + project)
            self.assertIn(words, self.configure(status=1))


class WithoutCMake(ProjectTest):
    def test_mirrored_tree_builds_with_pkg_config_alone(self):
        shutil.copytree(ROOT / "samples/conjugate_gradient", self.folder / "src/solver")
        function, main = CLEAN.split("int main")
        self.write("src/lib/halve.h", '#pragma once\n#include "start.h"\n' + function)
        self.write("src/lib/start.h", "#define START 12.0\n")
        self.write("src/app/a.cpp", '#include "../lib/halve.h"\nint main' + main.replace("12.0", "START"))
        self.execute(self.prefix / "bin/graphlift", "transpile", "src", "-o", "out")
        shutil.rmtree(self.folder / "src")
        (self.folder / "link").symlink_to(self.prefix)
        flags = self.execute("pkg-config", "--cflags", "--libs", "graphlift", PKG_CONFIG_PATH="link/lib/pkgconfig")
        self.execute("g++", "out/app/a.cpp", "-o", "a", *shlex.split(flags))
        self.assertEqual(self.run_as_graph("a"), "0.75\n")
        self.execute(CLANG, "out/solver/main.cpp", "out/solver/solver.cpp", "-o", "solver", *shlex.split(flags))
        self.assertIn("steps: 8", self.run_as_graph("solver"))

    def test_forced_include_cannot_hide_its_rewritten_copy(self):
        function, main = CLEAN.split("int main")
        self.write("halve.h", f"#ifndef HALVE\n#define HALVE\n{function}#endif\n")
        self.write("a.cpp", "int main" + main)
        self.execute(self.prefix / "bin/graphlift", "transpile", "a.cpp", "-o", "out.cpp", "--", "-include", "halve.h")
        printed = self.execute(
            "g++",
            "-std=c++20",
            f"-I{self.prefix}/include",
            "-include",
            "halve.h",
            "-E",
            "out.cpp",
            "-o",
            "out.ii",
            status=1,
        )
        self.assertIn("compile it without that flag", printed)

    def test_runtime_links_neither_llvm_nor_clang(self):
        libraries = self.execute("ldd", self.prefix / "lib/libgraphlift.so")
        self.assertIn("libstdc++", libraries)
        self.assertNotRegex(libraries, "libLLVM|libclang")

    def test_jit_keeps_its_llvm_to_itself(self):
        module = self.prefix / "lib/graphlift/libgraphlift_jit.so"
        exported = self.execute("nm", "--dynamic", "--defined-only", "--format=just-symbols", module)
        self.assertEqual(exported.split(), ["graphlift_backend"])


class Subdirectory(ScratchTest):
    """These read the commands that a build would run. `from_source_test.py` runs them, which takes minutes."""

    def commands(self, project, *options):
        self.write("src/CMakeLists.txt", f'{HEAD}add_subdirectory("{ROOT}" graphlift EXCLUDE_FROM_ALL)\n{project}')
        self.write("src/main.cpp", CLEAN)
        self.execute("cmake", "-GNinja", "-S", "src", "-B", "build", *options)
        return self.execute("ninja", "-C", "build", "-t", "commands", "app")

    def test_the_transpiler_and_the_jit_are_built_first(self):
        commands = self.commands(APP)
        self.assertRegex(commands, r"(?s)-o graphlift/bin/graphlift .*/graphlift-launch\"? -- [^\n]*main.cpp")
        self.assertIn("graphlift_jit", commands)
        self.assertNotIn("-Werror", commands)

    def test_the_runtime_alone_needs_no_llvm(self):
        options = ["-DGRAPHLIFT_JIT=OFF", "-DGRAPHLIFT_TOOL=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON"]
        commands = self.commands(APP.replace("graphlift_transpile(app)", ""), *options)
        self.assertIn("libgraphlift.so", commands)
        self.assertNotIn("llvm", commands.lower())
