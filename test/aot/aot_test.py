"""`graphlift compile`: objects give what eager code gives, and bad input gets a clear error."""

import zlib
from pathlib import Path

from harness import BUILD, ScratchTest
from objects import EMULATED, HOST, NATIVE, ObjectTest

GRAPHS = BUILD / "test/aot/aot_graphs"
SOURCE = (Path(__file__).parent / "programs/graphs.cpp").read_text().splitlines()


def line_with(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


class Objects(ObjectTest):
    def check_all(self, machine):
        self.execute(GRAPHS, "saved")
        folders = sorted(path.parent for path in self.folder.glob("saved/*/f.graph"))
        self.assertEqual(len(folders), 10)
        self.link(folders, machine)
        for folder in folders:
            with self.subTest(folder.name):
                self.check(folder.name, sorted(folder.glob("[0-9]")), machine)

    def test_on_any_cpu_of_this_architecture(self):
        self.check_all(HOST)
        self.check("reversed", [self.folder / "saved/reversed/0"], HOST, IN_PLACE="1")
        for call, line, words in [
            ("factorisations/1", "linalg::lu_factor(a)", "lu_factor: the matrix of shape [2, 5, 5] is singular"),
            ("state/1", "unlucky", "Recorder::step threw an exception here"),
            ("state/3", "history[place]", "operator[]: index ? is out of range for axis 0 of shape [32, 16]"),
        ]:
            self.assertIn(f"graphs.cpp:{line_with(line)}: {words}", self.read(f"saved/{call}/status"))
        objects = sorted(self.folder.glob("out/*.o"))
        symbols = self.execute("nm", "--extern-only", "--just-symbols", *objects)
        self.assertNotRegex(symbols, "alloc|free|pthread|graphlift|_Z|__cxa")
        # So threads share nothing that they write.
        self.assertNotRegex(self.execute("objdump", "--section-headers", *objects), r"\.(bss|tbss|data)\s")
        self.assertNotRegex(self.execute("objdump", "--disassemble", *objects), "%[yz]mm")
        self.write(
            "user.cpp", '#include "out/graphs.h"\nint main() { return g_state_state_size() != G_STATE_STATE_SIZE; }\n'
        )
        self.execute("g++", "-fno-exceptions", "-Wall", "-Werror", "user.cpp", "out/g_state.o", "-o", "user")
        self.execute("./user")
        self.execute("gcc", "-shared", "-Wl,-z,defs,-z,text", *objects, "-lm", "-o", "plugin.so")

    def test_on_the_other_architecture(self):
        self.check_all(EMULATED)


class Workloads(ObjectTest):
    def test_each_gives_the_results_of_the_jit(self):
        self.execute(BUILD / "test/workloads/workloads", "save", "saved")
        folders = sorted((self.folder / "saved").iterdir())
        self.assertEqual(len(folders), 12)
        for machine in (NATIVE, EMULATED):
            if machine is EMULATED:
                # At its full width it takes minutes there.
                self.execute(BUILD / "test/workloads/workloads", "narrow", "saved", "dense")
            self.link(folders, machine)
            for folder in folders:
                with self.subTest(folder.name, compiler=machine.compiler):
                    self.check(folder.name, [folder], machine)


class BadInput(ScratchTest):
    def setUp(self):
        super().setUp()
        self.execute(GRAPHS, "saved")
        self.good = self.folder / "saved/reversed/f.graph"

    def test_a_refusal_names_the_op_and_its_line(self):
        refused = sorted((self.folder / "saved/refused").iterdir())
        self.assertEqual(len(refused), 5)
        for path in refused:
            printed = self.graphlift("compile", path, "-o", "out/f", status=1)
            line = line_with(f"// refused: {path.stem}")
            self.assertRegex(printed, rf"graphs.cpp:{line}: \w+ cannot be compiled ahead of time: .*{path.stem}")
        self.assertFalse((self.folder / "out").exists())

    def test_names_targets_and_cpus(self):
        for options, words in [
            (["-o", "my-filter"], "'my-filter' is no C identifier"),
            (["-o", "2d"], "'2d' is no C identifier"),
            (["-o", "f.o"], "'f.o' is no C identifier"),
            (["-o", "out/"], "'' is no C identifier"),
            (["-o", "f", "--target", "riscv64-linux-gnu"], "unknown target 'riscv64-linux-gnu'"),
            (["-o", "f", "--target", "aarch64-apple-darwin"], "unknown target"),
            (["-o", "f", "--cpu", "help"], "unknown CPU 'help'"),
            (["-o", "f", "--target", "x86_64-linux-gnu", "--cpu", "i386"], "unknown CPU 'i386'"),
            (["-o", "f", "--target", "aarch64-linux-gnu", "--cpu", "znver3"], "unknown CPU 'znver3'"),
            (["-o", "f", *EMULATED.options, "--cpu", "native"], "is this machine's"),
            ([], "--output is required"),
        ]:
            self.assertIn(words, self.graphlift("compile", self.good, *options, status=2))
        self.assertEqual(list(self.folder.glob("*.[oh]")), [])

    def test_outputs_are_written_whole_or_not_at_all(self):
        for kept, blocked in [("a.o", "a.h"), ("b.h", "b.o")]:
            self.write(f"out/{kept}", "old")
            (self.folder / "out" / blocked).mkdir()
            self.assertIn("not a regular file", self.graphlift("compile", self.good, "-o", f"out/{kept[0]}", status=1))
            self.assertEqual(self.read(f"out/{kept}"), "old")
        self.write("cut.graph", "").write_bytes(self.good.read_bytes()[:-3])
        self.assertIn("cut.graph", self.graphlift("compile", "cut.graph", "-o", "out/c", status=1))
        self.assertEqual(self.names("out"), ["a.o", "b.h"])
        self.good.rename(self.folder / "f.o")
        self.assertIn("is an input", self.graphlift("compile", "f.o", "-o", "f", status=1))

    def test_names_in_the_header_stay_text(self):
        data = (self.folder / "saved/state/f.graph").read_bytes()
        for old, new in [
            (b"Recorder::step", b'*/\n#error "??/'),
            (b"this.history", b"*/ int /* \\\n"),
            (b"place", b"union"),
        ]:
            self.assertIn(old, data)
            data = data.replace(old, new)
        self.write("odd.graph", "").write_bytes(data[:12] + zlib.crc32(data[24:]).to_bytes(4, "little") + data[16:])
        self.graphlift("compile", "odd.graph", "-o", "odd")
        for language in (["gcc", "-xc", "-std=c99"], ["g++", "-xc++"]):
            self.execute(*language, "-Wall", "-Werror", "-fsyntax-only", "odd.h")
        self.assertIn("const int32_t* union_", self.read("odd.h"))
