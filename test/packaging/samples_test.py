import re
import shutil
import struct
import sys
from xml.etree import ElementTree

from harness import CLANG, ROOT
from launcher import mpirun
from project import HEAD, ProjectTest


def numbers(printed, label):
    return [float(word) for word in re.findall(r"-?\d[\d.e+-]*", re.search(f"^{label}: (.*)", printed, re.M)[1])]


class Samples(ProjectTest):
    def build_sample(self, name, compiler="g++"):
        shutil.copytree(ROOT / "samples" / name, self.folder / "src")
        self.configure("-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", compiler=compiler)
        self.build()
        return f"build/{name}"

    def save(self, name, shape, values):
        header = repr({"descr": "<f8", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
        body = struct.pack(f"<{len(values)}d", *values)
        (self.folder / name).write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + body)

    def assert_close(self, got, want, delta):
        for a, b in zip(got, want, strict=True):
            self.assertAlmostEqual(a, b, delta=delta)

    def test_poisson(self):
        program = self.build_sample("poisson", CLANG)

        def solution(*launcher):
            printed = self.execute(*launcher, program, "30", "u.npy")
            self.assertLess(float(re.search("largest error (.*)", printed)[1]), 1e-4)
            return struct.unpack("<900d", (self.folder / "u.npy").read_bytes()[-7200:])

        alone = solution()
        for ranks in (1, 2, 3, 4):
            self.assert_close(solution(*mpirun(ranks)), alone, 1e-10)
        self.assertIn("usage:", self.execute(program, "many", status=2))

    def test_conjugate_gradient(self):
        program = self.build_sample("conjugate_gradient")
        # Evenly heated, the rod's temperature is a parabola.
        self.assert_close(numbers(self.run_as_graph(program), "x"), [i * (16 - i) / 2 for i in range(1, 16)], 1e-4)

        self.save("a.npy", (2, 2), [4, 1, 1, 3])
        self.save("b.npy", (2, 1), [1, 2])
        self.assertEqual(numbers(self.run_as_graph(program, "a.npy", "b.npy", "x.npy"), "steps"), [2])
        self.assert_close(struct.unpack("<2d", (self.folder / "x.npy").read_bytes()[-16:]), [1 / 11, 7 / 11], 1e-12)

        self.save("long.npy", (3,), [1, 2, 3])
        self.save("lopsided.npy", (2, 2), [4, 1, 2, 3])
        self.save("negative.npy", (2, 2), [-4, 1, 1, -3])
        self.save("nan.npy", (2,), [1, float("nan")])
        for arguments, words in [
            (["missing.npy", "b.npy"], "missing.npy"),
            (["long.npy", "b.npy"], "long.npy must be a square matrix, but its shape is [3]"),
            (["a.npy", "long.npy"], "long.npy must have the matrix's 2 rows"),
            (["lopsided.npy", "b.npy"], "lopsided.npy is not symmetric"),
            (["negative.npy", "b.npy"], "not positive definite"),
            (["a.npy", "nan.npy"], "nan.npy holds NaN"),
            (["a.npy", "b.npy", "./b.npy"], "./b.npy is an input"),
        ]:
            self.assertIn(words, self.execute(program, *arguments, status=1))
        self.assertIn("usage:", self.execute(program, "a.npy", status=2))

    def test_ode_solver(self):
        program = self.build_sample("ode_solver", compiler=CLANG)
        comet, circle = self.run_as_graph(program), self.run_as_graph(program, "0")
        self.assert_close(numbers(comet, "finish"), [0.1, 0, 0, 19**0.5], 1e-4)
        self.assert_close(numbers(circle, "finish"), [1, 0, 0, 1], 1e-6)
        self.assertGreater(numbers(comet, "accepted"), numbers(circle, "accepted"))
        self.assertGreater(numbers(comet, "rejected"), [0])
        self.assertIn("usage:", self.execute(program, "round", status=2))

    def test_mpc(self):
        program = self.build_sample("mpc", compiler=CLANG)
        output = self.run_as_graph(program)
        self.assert_close(numbers(output, "balanced"), [0, 0, 0, 0], 0.01)
        self.assert_close(numbers(output, "moved"), [2, 0, 0, 0], 0.01)
        self.assert_close(numbers(output, "cruising")[1:], [0, -0.5, 0], 0.01)
        self.assertIn("usage:", self.execute(program, "1", status=2))

    def test_ensemble(self):
        program = self.build_sample("ensemble", compiler=CLANG)
        output = self.run_as_graph(program, "plot.svg", "40")
        # SciPy's Radau at 1e5 s, with a tolerance of 1e-10.
        self.assert_close(numbers(output, "first system"), [0.0178659, 7.27475e-08, 0.982134], 5e-5)
        self.assertLess(*numbers(output, "fewest and most steps"))
        curves = ElementTree.parse(self.folder / "plot.svg").findall(".//{*}polyline")
        self.assertEqual(len({curve.get("points") for curve in curves}), 120)
        self.assertIn("usage:", self.execute(program, "plot.svg", "0", status=2))
        self.assertIn("cannot write", self.execute(program, "missing/plot.svg", "1", status=1))

    def test_greedy_decoder(self):
        program = self.build_sample("greedy_decoder")
        self.assertEqual(self.run_as_graph(program), "a graph holds the whole loop and its branches.\n")
        self.assertEqual(self.run_as_graph(program, "the loop st"), "the loop stops when it meets a full stop.\n")

    def test_classifier(self):
        program = self.build_sample("classifier", compiler=CLANG)
        spirals = self.run_as_graph(program)
        self.assertGreater(numbers(spirals, "accuracy"), [0.95])
        self.assertLess(numbers(spirals, "least loss")[0], numbers(spirals, "first loss")[0] / 5)
        self.assertTrue(20 < numbers(spirals, "epochs")[0] < 1000)

        self.save("x.npy", (60, 2), [value for row in range(60) for value in (row % 2 * 10 + row % 3, 7)])
        self.save("y.npy", (60, 1), [row % 2 for row in range(60)])
        self.assertEqual(numbers(self.run_as_graph(program, "x.npy", "y.npy"), "accuracy"), [1])

        self.save("few.npy", (3,), [0, 1, 0])
        self.save("halves.npy", (60,), [0.5] * 60)
        self.save("nan.npy", (60,), [float("nan")] * 60)
        for arguments, words in [
            (["missing.npy", "y.npy"], "missing.npy"),
            (["few.npy", "few.npy"], "few.npy must have at least 5 rows"),
            (["x.npy", "few.npy"], "few.npy must have one label for each of the 60 rows"),
            (["x.npy", "halves.npy"], "halves.npy must hold whole numbers"),
            (["nan.npy", "y.npy"], "nan.npy holds NaN"),
        ]:
            self.assertIn(words, self.execute(program, *arguments, status=1))
        self.assertIn("usage:", self.execute(program, "x.npy", status=2))

    def test_ode_fit(self):
        program = self.build_sample("ode_fit")
        self.assert_close(numbers(self.run_as_graph(program), "friction"), [0.3], 1e-5)
        self.assert_close(numbers(self.run_as_graph(program, "1.7"), "friction"), [1.7], 1e-5)
        self.assertIn("usage:", self.execute(program, "-1", status=2))

    def test_beam_search(self):
        program = self.build_sample("beam_search")
        wide, greedy = self.run_as_graph(program), self.run_as_graph(program, "1")
        self.assertEqual([each.splitlines()[0] for each in (wide, greedy)], ["graphs run fast .", "the cat sleeps ."])
        self.assert_close(numbers(wide, "probability") + numbers(greedy, "probability"), [3 / 7, 1 / 7], 1e-5)
        self.assertIn("usage:", self.execute(program, "0", status=2))


class Demo(ProjectTest):
    def test_tour_fits_narrow_and_wide_terminals(self):
        self.write("src/CMakeLists.txt", f'{HEAD}add_subdirectory("{ROOT}/tool/dev/demo" demo)\n')
        self.configure(compiler=CLANG)
        self.build()
        for columns in [80, 160]:
            tour = [
                sys.executable,
                "-B",
                ROOT / "tool/dev/demo/show.py",
                self.prefix / "bin/graphlift",
                self.folder / "build/demo/demo",
            ]
            printed = self.execute(*tour, COLUMNS=str(columns))
            for words in ["while (rr > goal) {", "loop @", "results agree", "[graph-missing-return]"]:
                self.assertIn(words, printed)
            self.assertLessEqual(max(map(len, printed.splitlines())), columns, printed)
