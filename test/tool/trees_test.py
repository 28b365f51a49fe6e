import contextlib
import os
import pty
import subprocess

from harness import CLEAN, FIXABLE, GRAPHLIFT, PLAIN, REFUSED, ScratchTest

COLOUR = "\x1b[0;1;31m"


class Trees(ScratchTest):
    def test_refusal_in_a_shared_header_is_reported_once(self):
        self.write("src/shared.h", FIXABLE)
        self.write("src/a.cpp", '#include "shared.h"\n')
        self.write("src/deep/b.cpp", '#include "../shared.h"\n')
        self.write("src/plain.cpp", PLAIN)
        printed = self.graphlift("check", "src", status=1)
        self.assertEqual(printed.count("error:"), 1)
        self.assertTrue(printed.endswith("3 files checked, 2 with graph functions; 1 refusal; --fix can mend 1\n"))
        self.assertEqual(self.graphlift("transpile", "src", "-o", "out", status=1).count("error:"), 1)
        self.assertEqual(self.names("out"), ["plain.cpp"])

    def test_output_does_not_depend_on_the_jobs(self):
        self.write("src/a_slow.cpp", REFUSED)
        for index in range(6):
            self.write(f"src/quick_{index}.cpp", f"#error number {index}\n")
        alone = self.graphlift("check", "src", "-j1", status=1)
        self.assertEqual(self.graphlift("check", "-j", "7", "src", status=1), alone)
        self.assertIn("1 refusal, 6 compiler errors", alone)

    def test_transpile_counts_what_it_wrote(self):
        self.write("src/a.cpp", CLEAN)
        self.write("src/notes.txt", "one")
        self.assertIn("2 files written, 0 unchanged", self.graphlift("transpile", "src", "-o", "out"))
        self.write("src/notes.txt", "two")
        self.assertIn("1 file written, 1 unchanged", self.graphlift("transpile", "src", "-o", "out"))


class Exclusions(ScratchTest):
    NAMES = ["a.cpp", "gen/b.cpp", "lib/c_test.cpp", "lib/gen/d.cpp"]

    def setUp(self):
        super().setUp()
        for name in self.NAMES:
            self.write(f"src/{name}", f"#error <{name}>\n")

    def left_out(self, *flags):
        printed = self.graphlift("check", *flags, "src", status=1)
        return [name for name in self.NAMES if f"<{name}>" not in printed]

    def test_patterns(self):
        for pattern, names in [
            ("gen", ["gen/b.cpp", "lib/gen/d.cpp"]),
            ("**/gen/**", ["gen/b.cpp", "lib/gen/d.cpp"]),
            ("*/gen/*", ["gen/b.cpp", "lib/gen/d.cpp"]),
            ("*_test.cpp", ["lib/c_test.cpp"]),
            ("lib/gen/", ["lib/gen/d.cpp"]),
            ("./src/gen", ["gen/b.cpp"]),
            (f"{self.folder}/src/lib", ["lib/c_test.cpp", "lib/gen/d.cpp"]),
            ("ge", []),
        ]:
            with self.subTest(pattern):
                self.assertEqual(self.left_out("--exclude", pattern), names)
        self.assertEqual(self.left_out("--exclude", "a.cpp", "--exclude=b.*"), ["a.cpp", "gen/b.cpp"])

    def test_ignore_file(self):
        self.write("src/lib/.graphliftignore", "\ufeff# Generated\r\n\r\ngen\r\n")
        self.assertEqual(self.left_out(), ["lib/gen/d.cpp"])

    def test_excluded_files_are_not_mirrored(self):
        self.write("src/a.cpp", PLAIN)
        self.graphlift("transpile", "src", "-o", "out", "--exclude", "gen", "--exclude", "lib")
        self.assertEqual(self.names("out"), ["a.cpp"])


class Terminal(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("src/a.cpp", "#error first\n")
        self.write("src/b.cpp", PLAIN)

    def on_terminal(self, *flags, **settings):
        ours, theirs = pty.openpty()
        environment = {"TERM": "xterm", **settings}
        with subprocess.Popen([GRAPHLIFT, "check", "src", *flags], cwd=self.folder, env=environment, stderr=theirs):
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):
                while part := os.read(ours, 4096):
                    shown += part
        os.close(ours)
        return shown.decode()

    def test_progress_is_shown_and_wiped(self):
        shown = self.on_terminal()
        self.assertIn("\r[2/2] src/b.cpp\x1b[K\r\x1b[Kgraphlift: 2 files", shown)
        self.assertNotIn("[2/2]", self.on_terminal(TERM="dumb"))

    def test_colour(self):
        self.assertIn(COLOUR, self.on_terminal())
        self.assertIn(COLOUR, self.on_terminal(NO_COLOR=""))
        self.assertNotIn(COLOUR, self.on_terminal(NO_COLOR="1"))
        self.assertNotIn(COLOUR, self.on_terminal("--color", "never"))
        self.assertIn(COLOUR, self.graphlift("check", "src", "--color=always", status=1))
        self.assertNotIn("\x1b", self.graphlift("check", "src", status=1))
