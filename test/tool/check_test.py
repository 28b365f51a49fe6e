from harness import CLEAN, LLVM, PLAIN, REFUSED, ScratchTest


class Usage(ScratchTest):
    def test_version(self):
        self.assertRegex(self.graphlift("--version"), rf"^graphlift \d+\.\d+\.\d+ \(Clang {LLVM}\.")

    def test_help_has_examples(self):
        self.assertIn("graphlift transpile solver.cpp -o", self.graphlift("--help"))
        self.assertIn("[LAUNCHER...] -- COMPILER", self.graphlift("launch", "--help"))

    def test_misuse_is_named(self):
        self.write("a.cpp", PLAIN)
        self.write("empty/notes.txt", "")
        self.write("bad/compile_commands.json", "[{]")
        for arguments, words in [
            ([], "Usage:"),
            (["chekc", "a.cpp"], "chekc"),
            (["check"], "name a file or folder, or a build with -p"),
            (["check", "a.cpp", "-j", "many"], "--jobs"),
            (["check", "a.cpp", "--format", "xml"], "xml not in {text,json,sarif}"),
            (["check", "a.cpp", "--exclude", "*.cpp"], "no C++ source in 'a.cpp' that is not excluded"),
            (["transpile", "-o", "out"], "PATH is required"),
            (["explain", "graph-slow"], "there is no refusal 'graph-slow'"),
            (["check", "--fast", "a.cpp"], "--fast"),
            (["check", "missing.cpp"], "cannot read 'missing.cpp': No such file"),
            (["check", "/dev/null"], "neither a file nor a folder"),
            (["check", "empty"], "no C++ source in 'empty'"),
            (["check", "a.cpp", "--", "-fbogus"], "unknown argument: '-fbogus'"),
            (["check", "a.cpp", "--", "-std=c++99"], "c++99"),
            (["check", "a.cpp", "--", "-I"], "'-I' needs a value"),
            (["check", "a.cpp", "--", "b.cpp"], "'b.cpp' belongs before '--'"),
            (["check", "a.cpp", "--", "@missing.rsp"], "missing.rsp"),
            (["check", "a.cpp", "-p", "empty"], "'empty/compile_commands.json' does not exist"),
            (["check", "a.cpp", "-p", "bad"], "cannot read 'bad/compile_commands.json'"),
            (["transpile", "a.cpp"], "--output is required"),
            (["launch", "g++"], "usage: graphlift launch"),
            (["launch", "--", "./no-compiler", "-c", "a.cpp"], "cannot run './no-compiler'"),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, self.graphlift(*arguments, status=2))


class Check(ScratchTest):
    def test_clean_file_is_silent(self):
        self.write("a.cpp", CLEAN)
        self.assertEqual(self.graphlift("check", "a.cpp"), "")
        self.assertEqual(self.names(), ["a.cpp"])

    def test_source_that_does_not_compile(self):
        self.write("a.cpp", "int main() { return missing; }\n")
        self.assertIn("a.cpp:1:21: error: use of undeclared", self.graphlift("check", "a.cpp", status=1))

    def test_default_is_cxx20_and_flags_override_it(self):
        self.write("a.cpp", "static_assert(__cplusplus == 202002L);\n")
        self.graphlift("check", "a.cpp")
        self.graphlift("check", "a.cpp", "--", "-std=c++23", status=1)

    def test_output_flags_write_nothing(self):
        self.write("a.cpp", PLAIN)
        self.graphlift("check", "a.cpp", "--", "-c", "-o", "a.o", "-MD", "-Wp,-MD,b.d", "-save-temps", "-ftime-trace")
        self.assertEqual(self.names(), ["a.cpp"])

    def test_tree_reports_every_source_and_skips_build_folders(self):
        self.write("src/a.cpp", "#error first\n")
        self.write("src/deep/b.cc", REFUSED)
        self.write("src/build/CMakeCache.txt", "")
        self.write("src/build/c.cpp", "#error skipped\n")
        self.write("src/.git/d.cpp", "#error skipped\n")
        (self.folder / "src/deep/loop").symlink_to("..")
        printed = self.graphlift("check", "src", status=1)
        self.assertIn("src/a.cpp:1:2: error: first", printed)
        self.assertRegex(printed, r"src/deep/b.cc:4:3: error: .*\[graph-missing-return\]")
        self.assertNotIn("skipped", printed)
        self.assertNotIn("loop/", printed)

    def test_header_in_a_tree_is_checked_once_with_or_without_a_source(self):
        self.write("src/a.h", REFUSED)
        self.assertEqual(self.graphlift("check", "src", status=1).count("[graph-missing-return]"), 1)
        self.write("src/b.cpp", '#include "a.h"\n')
        self.assertEqual(self.graphlift("check", "src", status=1).count("[graph-missing-return]"), 1)
