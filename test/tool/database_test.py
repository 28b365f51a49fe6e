import json
import sysconfig

from harness import BUILD, CLEAN, PLAIN, REFUSED, ROOT, ScratchTest


class Database(ScratchTest):
    def describe_build(self, *entries):
        """Each entry is a source under `src` and the command before `-c`."""
        listed = [
            {"directory": str(self.folder / "build"), "file": f"../src/{name}", "command": f"{start} -c ../src/{name}"}
            for name, start in entries
        ]
        return self.write("build/compile_commands.json", json.dumps(listed))

    def test_flags_come_from_the_build(self):
        self.write("src/a.cpp", '#include "size.h"\nstatic_assert(SIZE == WANTED);\n' + CLEAN)
        self.write("include/size.h", "#define SIZE 3\n")
        self.write("build/flags.rsp", "-I../include -DWANTED=3")
        self.describe_build(("a.cpp", "/usr/bin/g++ @flags.rsp -fconcepts-diagnostics-depth=2 -Werror -o a.o"))
        self.graphlift("check", "src", status=1)
        self.graphlift("check", "src", "-p", "build")
        self.graphlift("check", "src", "-p", "build", "--", "-UWANTED", "-DWANTED=4", status=1)

    def test_module_maps_that_the_build_has_not_written_yet(self):
        self.write("src/a.cpp", f"#ifndef __clang__\n{REFUSED}#endif\n")
        self.write("src/b.cpp", CLEAN)
        gcc = "-fmodules-ts -fmodule-mapper=a.o.modmap -MD -fdeps-format=p1689r5 -x c++"
        start = f"-std=c++20 -I{BUILD}/include"
        self.describe_build(("a.cpp", f"g++ {start} {gcc}"), ("b.cpp", f"clang++ {start} @b.o.modmap"))
        self.graphlift("check", "src/b.cpp", "-p", "build")
        self.assertIn("graph-missing-return", self.graphlift("check", "src/a.cpp", "-p", "build", status=1))

    def test_without_a_path_each_way_that_each_source_is_built_is_checked(self):
        self.write("src/a.cpp", f"#if defined(SECOND) && !defined(__clang__)\n{REFUSED}#endif\n")
        self.write("src/b.cpp", PLAIN)
        self.write("src/outside.cpp", REFUSED)
        database = self.describe_build(("a.cpp", "g++"), ("a.cpp", "ccache g++ -DSECOND"), ("b.cpp", "g++"))
        database.write_bytes(b"\xef\xbb\xbf" + database.read_bytes())
        printed = self.graphlift("check", "-p", "build", status=1)
        self.assertIn(f"{self.folder}/src/a.cpp:5:3: error:", printed)
        self.assertIn("2 files checked, 1 with graph functions; 1 refusal\n", printed)

    def test_sources_without_graph_functions_need_not_suit_clang_unless_named(self):
        self.write("src/gcc.cpp", "int copied = __builtin_has_attribute(int, aligned);\n")
        self.write("src/windows.cpp", "#include <windows.h>\n")
        self.describe_build(("gcc.cpp", "g++"))
        self.graphlift("check", "src", "-p", "build")
        self.graphlift("check", "src/gcc.cpp", "-p", "build", status=1)

    def test_what_could_hide_a_graph_function_is_not_passed_over(self):
        self.write("src/a.cpp", '#include "not_generated_yet.h"\n')
        self.write("src/new.cpp", '#include "new.h"\n')
        self.write("src/new.h", REFUSED)
        self.describe_build(("a.cpp", "g++"))
        printed = self.graphlift("check", "src", "-p", "build", status=1)
        self.assertIn("'not_generated_yet.h' file not found", printed)
        self.assertIn("new.h:4:3: error:", printed)

    def test_entries_in_other_forms(self):
        for name in ["a.cpp", "b.tpp"]:
            self.write(name, f"#ifdef FEATURE\n{REFUSED}#endif\n")
        self.write("c.c", "int class;\n")
        c = {"directory": ".", "file": "c.c", "command": "gcc -std=c11 -c c.c"}
        for file, start in [("a.cpp", "graphlift launch ccache -- g++"), ("a.cpp", "g++"), ("b.tpp", "g++ -x c++")]:
            entry = {"directory": ".", "file": file, "command": f"{start} -DFEATURE -c {file}"}
            self.write("compile_commands.json", json.dumps([entry, c]))
            self.assertIn(f"{file}:5:3: error:", self.graphlift("check", "-p", ".", status=1))
        self.graphlift("check", "c.c", "-p", ".")
        self.write("compile_commands.json", json.dumps([{**entry, "command": "g++ @gone -x c++ -c b.tpp"}]))
        self.assertRegex(self.graphlift("check", "-p", ".", status=2), "b.tpp.*gone")

    def test_only_a_compiler_is_run(self):
        self.write("src/a.cpp", PLAIN)
        self.write("build/deploy", "#!/bin/sh\ntouch ran\n").chmod(0o755)
        self.describe_build(("a.cpp", "./deploy"))
        self.graphlift("check", "src/a.cpp", "-p", "build")
        self.assertEqual(self.names("build"), ["compile_commands.json", "deploy"])


class OwnTree(ScratchTest):
    def test_is_clean(self):
        """The whole-program cases are left out for their time: building them has checked them."""
        for_samples = ["-isystem", "/usr/include/eigen3"]  # They are not in the database.
        for_samples += self.execute("mpicc", "--showme:compile").split()
        for_samples += ["-isystem", sysconfig.get_path("include")]
        printed = self.graphlift("check", ROOT, "-p", BUILD, "--exclude", "test/cases", "--", *for_samples)
        self.assertRegex(printed, r"^graphlift: \d{3} files checked, [1-9]\d* with graph functions; 0 refusals\n$")
