"""The debugger sees the user's own lines and variables in a transpiled program."""

import re

from harness import BUILD, GRAPHLIFT, ScratchTest

HEADER = """#include <graph/graph.hpp>
[[graph::function]] inline graph::Tensor doubled(graph::Tensor x, int times) {
  for (int turn = 0; turn < times; ++turn) {
    x *= 2;
  }
  return x;
}
"""
SOURCE = """#include "doubled.h"
using graph::Tensor;

Tensor halve(Tensor x, int& steps) {
  ++steps;
  return x / 2;
}

[[graph::function]] Tensor reduce(Tensor x) {
  int steps = 0;
  while (x > 1) {
    x = halve(x, steps);
  }
  return doubled(x, steps);
}

int main() { graph::print("result", reduce(4.0)); }
"""
# Each place, and the variable to show there.
BREAKPOINTS = {"main.cpp:12": "steps", "main.cpp:6": "steps", "doubled.h:4": "turn"}


class Breakpoints(ScratchTest):
    def test_each_trip_stops_on_the_users_lines(self):
        self.write("doubled.h", HEADER)
        self.write("main.cpp", SOURCE)
        script = [
            f'break {place}\ncommands\nprintf "{variable} is %d\\n", {variable}\ncontinue\nend\n'
            for place, variable in BREAKPOINTS.items()
        ]
        self.write("script.gdb", "".join(script) + "run\n")
        flags = ["-std=c++20", "-g", f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib"]
        for compiler in ["g++", "clang++-19"]:
            with self.subTest(compiler):
                self.execute(GRAPHLIFT, "launch", "--", compiler, *flags, "main.cpp", "-o", "app", "-lgraphlift")
                self.assertEqual(self.run_as_graph("app"), "result 4\n")
                session = self.execute("gdb", "-nx", "-batch", "-x", "script.gdb", "./app", GRAPH_EAGER="1")
                # The function, the line's text as gdb reads it from the file, and the variable.
                stops = re.findall(r"^Breakpoint [\d.]+, (\w+) .*\n\d+\s+(.*)\n(.*)", session, re.MULTILINE)
                expected = [
                    ("reduce", "x = halve(x, steps);", "steps is 0"),
                    ("halve", "return x / 2;", "steps is 1"),
                    ("reduce", "x = halve(x, steps);", "steps is 1"),
                    ("halve", "return x / 2;", "steps is 2"),
                    ("doubled", "x *= 2;", "turn is 0"),
                    ("doubled", "x *= 2;", "turn is 1"),
                ]
                self.assertEqual(stops, expected, session)
                self.assertIn("result 4\n", session)
