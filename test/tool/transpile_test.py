import os

from harness import CLEAN, PLAIN, REFUSED, ScratchTest


class TranspileFile(ScratchTest):
    def test_rewritten_text_names_the_source(self):
        self.write("a.cpp", CLEAN)
        self.graphlift("transpile", "a.cpp", "-o", "out.cpp")
        self.assertIn("#include <graph/staging.hpp>", self.read("out.cpp"))
        self.assertIn('#line 1 "a.cpp"', self.read("out.cpp"))
        self.assertEqual(self.graphlift("transpile", "a.cpp", "-o", "-"), self.read("out.cpp"))
        self.assertEqual(self.names(), ["a.cpp", "out.cpp"])

    def test_file_without_graph_functions_keeps_its_bytes(self):
        text = b"\xef\xbb\xbf// caf\xe9\r\nint main() {}"
        self.write("a.cpp", "").write_bytes(text)
        self.graphlift("transpile", "a.cpp", "-o", "new folder/")
        self.assertEqual((self.folder / "new folder/a.cpp").read_bytes(), text)

    def test_failure_leaves_the_output_as_it_was(self):
        self.write("out.cpp", "kept")
        for text in [REFUSED, "int main( {}\n"]:
            self.write("a.cpp", text)
            self.graphlift("transpile", "a.cpp", "-o", "out.cpp", status=1)
            self.graphlift("transpile", "a.cpp", "-o", "new.cpp", status=1)
            self.assertEqual(self.read("out.cpp"), "kept")
            self.assertEqual(self.names(), ["a.cpp", "out.cpp"])

    def test_unwritable_output(self):
        self.write("a.cpp", PLAIN)
        for output, reason in [("missing/out.cpp", "No such file"), ("a.cpp/out.cpp", "Not a directory")]:
            printed = self.graphlift("transpile", "a.cpp", "-o", output, status=2)
            self.assertIn(f"cannot write '{output}': {reason}", printed)
        self.assertEqual(self.names(), ["a.cpp"])

    def test_never_writes_over_an_input(self):
        text = '#include "a.h"\n' + PLAIN
        source = self.write("a.cpp", text)
        self.write("a.h", "// header\n")
        (self.folder / "soft.cpp").symlink_to("a.cpp")
        (self.folder / "here").symlink_to(".")
        os.link(source, self.folder / "hard.cpp")
        for output in ["a.cpp", "./a.cpp", source, "soft.cpp", "hard.cpp", "here/a.cpp", ".", "new/../", "a.h"]:
            with self.subTest(output):
                self.assertIn("would overwrite the input", self.graphlift("transpile", "a.cpp", "-o", output, status=2))
        self.assertEqual((self.read("a.cpp"), self.read("a.h")), (text, "// header\n"))

    def test_writes_through_a_link(self):
        self.write("a.cpp", PLAIN)
        self.write("target.cpp", "old")
        (self.folder / "link.cpp").symlink_to("target.cpp")
        self.graphlift("transpile", "a.cpp", "-o", "link.cpp")
        self.assertTrue((self.folder / "link.cpp").is_symlink())
        self.assertEqual(self.read("target.cpp"), PLAIN)


class TranspileTree(ScratchTest):
    def test_mirrors_all_but_refused_files(self):
        self.write("src/a.cpp", CLEAN)
        self.write("src/refused.cpp", REFUSED)
        self.write("src/deep/b.cpp", PLAIN)
        self.write("src/deep/run.sh", "#!/bin/sh\n").chmod(0o755)
        self.graphlift("transpile", "src", "-o", "out/100%", status=1)
        self.assertEqual(self.names("out/100%"), ["a.cpp", "deep/b.cpp", "deep/run.sh"])
        self.assertIn("graph/staging.hpp", self.read("out/100%/a.cpp"))
        self.assertEqual(self.read("out/100%/deep/b.cpp"), PLAIN)
        self.assertTrue(os.access(self.folder / "out/100%/deep/run.sh", os.X_OK))

    def test_unchanged_outputs_are_left_untouched(self):
        self.write("src/a.cpp", PLAIN)
        os.utime(self.write("out/a.cpp", PLAIN), (0, 0))
        self.graphlift("transpile", "src", "-o", "out")
        self.assertEqual((self.folder / "out/a.cpp").stat().st_mtime, 0)

    def test_several_paths_keep_their_names(self):
        for name in ["one/a.cpp", "two/a.cpp", "b.cpp"]:
            self.write(name, PLAIN)
        self.graphlift("transpile", "one", "two/", "b.cpp", "-o", "out")
        self.assertEqual(self.names("out"), ["b.cpp", "one/a.cpp", "two/a.cpp"])
        self.write("lib/include/z.h", "")
        self.graphlift("transpile", "one/a.cpp", "lib/include", "-o", "deep")
        self.assertEqual(self.names("deep"), ["lib/include/z.h", "one/a.cpp"])
        printed = self.graphlift("transpile", "one", "one/a.cpp", "-o", "out", status=2)
        self.assertIn("would both be written to 'out/a.cpp'", printed)

    def test_never_replaces_the_users_files_around_the_tree(self):
        for name in ["src/a.cpp", "src/README.md", "README.md", "src/lib/a.cpp"]:
            self.write(name, f"// {name}\n")
        self.assertIn("README.md", self.graphlift("transpile", "src", "-o", ".", status=2))
        self.assertIn("lib/a.cpp", self.graphlift("transpile", "src", "-o", "src/lib", "--exclude", "lib", status=2))
        self.assertEqual((self.read("README.md"), self.read("src/lib/a.cpp")), ("// README.md\n", "// src/lib/a.cpp\n"))

    def test_header_that_no_source_includes_is_copied_with_a_warning(self):
        self.write("src/a.h", CLEAN)
        self.assertIn("a.h: warning: no source here includes", self.graphlift("transpile", "src", "-o", "out"))
        self.assertEqual(self.read("out/a.h"), CLEAN)

    def test_output_inside_the_tree_is_not_mirrored_again(self):
        self.write("a.cpp", PLAIN)
        for _ in range(2):
            self.graphlift("transpile", ".", "-o", "out")
            self.assertEqual(self.names(), ["a.cpp", "out/.graphlift-output", "out/a.cpp"])

    def test_never_writes_over_an_input(self):
        self.write("src/a.cpp", PLAIN)
        self.write("src/sub/a.cpp", "// another\n")
        for output in ["src", "./src/", "src/sub"]:
            self.assertIn("would overwrite the input", self.graphlift("transpile", "src", "-o", output, status=2))
        self.assertIn("is not a folder", self.graphlift("transpile", "src", "-o", "src/a.cpp", status=2))
        self.assertEqual(self.names("src"), ["a.cpp", "sub/a.cpp"])
        self.assertEqual(self.read("src/sub/a.cpp"), "// another\n")
