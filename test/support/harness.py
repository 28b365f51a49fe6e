"""What the tests of the command line and of the package share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GRAPHLIFT_BUILD"])
GRAPHLIFT = BUILD / "bin/graphlift"
LLVM = os.environ["GRAPHLIFT_LLVM"]
CLANG = f"clang++-{LLVM}"
FLAGS = ["-std=c++20", f"-I{BUILD}/include"]
LINK = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lgraphlift"]

PLAIN = "int main() {}\n"
CLEAN = """#include <graph/graph.hpp>
using graph::Tensor;
[[graph::function]] Tensor halve(Tensor x) {
  while (x > 1) x /= 2;
  return x;
}
int main() { graph::print(halve(12.0)); }
"""
REFUSED = """#include <graph/graph.hpp>
using graph::Tensor;
[[graph::function]] Tensor positive(Tensor x) {
  if (x > 0) return x;
}
"""
# Refused on line 6, for what line 4 does, which has a fix-it.
FIXABLE = """#include <graph/graph.hpp>
#include <iostream>
using graph::Tensor;
inline void show(const Tensor& x) { std::cout << "größe " << x << '\\n'; }
[[graph::function]] inline Tensor twice(const Tensor& x) {
  show(x);
  return x * 2;
}
"""
FIXED = FIXABLE.replace("""std::cout << "größe " << x << '\\n'""", 'graph::print("größe", x)')


class ScratchTest(unittest.TestCase):
    """Runs commands in a folder of its own, whose name has a space and a letter outside ASCII."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="graphlift tëst ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def names(self, folder: str = ".") -> list[str]:
        top = self.folder / folder
        return sorted(str(path.relative_to(top)) for path in top.rglob("*") if not path.is_dir())

    def execute(self, *command: str | Path, status: int = 0, **settings: str) -> str:
        """Returns what the command printed, on both streams."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_")}
        environment |= {"GRAPH_CACHE_DIR": str(self.folder / "cache"), **settings}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}")
        return done.stdout

    def graphlift(self, *arguments: str | Path, status: int = 0) -> str:
        return self.execute(GRAPHLIFT, *arguments, status=status)

    def run_as_graph(self, program: str, *arguments: str) -> str:
        """Runs a program that was built here, and checks that the JIT ran its graph functions."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        printed = self.execute(self.folder / program, *arguments, GRAPH_REPORT=str(report))
        self.assertEqual({function["backend"] for function in json.loads(report.read_text())["functions"]}, {"jit"})
        return printed
