"""The tester's own parts: that it generates what it should, sees each way to fail, and shrinks."""

import re
import unittest

import csmith
from compare import failures
from harness import BUILD, ScratchTest
from parentheses import minimal
from programs import PRELUDE, generate, spell
from shrink import shrink
from toolchain import Toolchain
from tree import render

SOUND = """[[graph::function]] Tensor subject(Tensor x) { return x + 1; }
void run() { driver::show("result", subject(1)); }
"""


class Generator(unittest.TestCase):
    def test_a_seed_gives_one_program(self):
        self.assertEqual(render(generate(7), {}), render(generate(7), {}))
        self.assertNotEqual(render(generate(7), {}), render(generate(8), {}))

    def test_the_short_run_has_every_construct(self):
        source = "".join(render(generate(seed), {}) for seed in range(60))
        words = ["else if", "switch", "do {", "while", "graph::range", "break;", "continue;", "throw", " ? ", "&&"]
        words += [".item<", "helper_", "lambda_", "Nest", "& r_", "* r_", "call >=", "std::swap", "graph::print"]
        words += ["struct Model", "template", "Tally", ".value()", "uniform(", "host_call"]
        words += ["push_back", "pop_back", "stack(", "grad(", "open_size"]
        words += ["...)", "sizeof", "5000000000", "sqrt(", ".reserve(", ".swap(", "std::move(", "std::optional<"]
        words += ["std::fill(", "std::accumulate(", "Rank", ".twice(", "noted(", "stepped(", "std::string t"]
        self.assertEqual([word for word in words if word not in source], [])

    def test_windows_and_matrices_have_their_constructs(self):
        source = "".join(render(generate(seed, ["windows", "matrices"]), {}) for seed in range(40))
        words = ["slice(", "narrow(", "graph::concat(", "host_value(", "ByRows", "AnyColumn", ".transpose()"]
        self.assertEqual([word for word in words if word not in source], [])

    def test_strings_null_pointers_and_bitsets_have_their_constructs(self):
        source = "".join(render(generate(seed, ["strings", "arrays", "types"]), {}) for seed in range(80))
        words = [".substr(", ".replace(", ".find(", "std::to_string(", "nullptr", "std::bitset<"]
        self.assertEqual([word for word in words if word not in source], [])

    def test_only_redundant_parentheses_go(self):
        for source, expected in [
            ("x = ((a * b) + (c - d));", "x = a * b + (c - d);"),
            ("x = ((a - b) - (c - d));", "x = a - b - (c - d);"),
            ("(x = (c ? (a = b) : (d ? a : b)));", "(x = c ? a = b : d ? a : b);"),
            ("f(((c ? a : b) ? a : b), (a, b));", "f((c ? a : b) ? a : b, (a, b));"),
            ("x = (((xs * 2) + ...) / (-n));", "x = ((xs * 2) + ...) / -n;"),
            ("x = (-(a + b) * (a | b).size() + (int)(a + b));", "x = -(a + b) * (a | b).size() + (int)(a + b);"),
            ("if ((a < b) < (c << 1)) void((*p));", "if ((a < b) < c << 1) void((*p));"),
        ]:
            self.assertEqual(minimal(source, keep=lambda _: False), expected)

    def test_shrinking_keeps_the_failure_and_little_else(self):
        def still_fail(programs):
            return [bool(re.search(r"switch [^#]*continue;", program)) for program in programs]

        program = next(each for each in map(generate, range(500)) if still_fail([spell(each, {})])[0])
        shrunk = shrink(program, still_fail, seconds=60)
        self.assertEqual(still_fail([shrunk]), [True])
        self.assertLess(shrunk.partition("void run")[0].count("\n"), 15, shrunk)


class Comparison(ScratchTest):
    def test_each_failure_is_laid_to_its_own_program(self):
        def on_the_jit(statement):
            test = "const char* name = std::getenv(\"GRAPH_BACKEND\"); name && *name == 'j'"
            return SOUND.replace("void run() {", f"void run() {{ if ({test}) {statement};")

        programs = [
            SOUND,
            SOUND.replace("return", "if (x > 0) return"),
            on_the_jit("std::abort()"),
            on_the_jit("graph::print(1)"),
            SOUND.replace("[[graph::function]]", ""),
            SOUND,
        ]
        found = failures(Toolchain(BUILD, "clang++-19", self.folder, PRELUDE), programs)
        self.assertEqual(
            [each and each.stage for each in found], [None, "transpiling", "jit", "jit", "interpreter", None]
        )
        self.assertIn("graph-missing-return", found[1].message)
        self.assertEqual(
            [each.message for each in found[2:5]], ["crashed: ended by signal 6", "differs", "no graph ran"]
        )


class Csmith(ScratchTest):
    def test_programs_agree_and_what_does_not_count_is_told_apart(self):
        sound = [csmith.generate(seed) for seed in range(10, 14)]
        self.assertEqual(set(re.findall(r"^(\S+) .* func_\d+\(.*\)$", "".join(sound), re.M)), {"[[graph::function]]"})

        def starting_with(statement):
            run = "void run() { driver::run_csmith([] { return graph::print(subject(0)), 0; }); }"
            return f"[[graph::function]] Tensor subject(Tensor zero) {{ {statement}; return zero; }}\n{run}\n"

        programs = [*sound, starting_with("while (zero == 0) zero *= 2"), starting_with("goto end; end:")]
        programs += [starting_with("graph::trace_time([] { std::abort(); })")]
        found = failures(Toolchain(BUILD, "clang++-19", self.folder, csmith.PRELUDE), programs)
        self.assertEqual(found[:4], [None] * 4)
        self.assertEqual([csmith.excuse(each) for each in found[4:]], ["endless", "refused", None])
