"""gdb shows a tensor's dtype, shape and values."""

from harness import BUILD, CLANG, FLAGS, LINK, ScratchTest

SOURCE = """#include <graph/graph.hpp>
using namespace graph;
struct Layer {
  Tensor weights;
  Variable bias;
};
void stop(const Tensor& matrix) {}
int main() {
  Tensor matrix = tensor({{0.1F, 2.F, -3.F}, {4.F, 5.F, 6e20F}}), empty, scalar = sum(arange(4)), none = zeros({0, 2});
  const Tensor flags = matrix[0] > 0, halves = astype(matrix[0], f16), brains = astype(matrix[0], bf16);
  const Tensor pairs = astype(matrix[0], c64), many = arange(1000);
  Layer layer{ones({2}, u8), Variable(zeros({1}, f64))};
  const Shape shape = matrix.shape();
  const auto row = matrix[1];
  stop(matrix);
}
"""
MATRIX = "f32[2, 3] [[0.1, 2, -3], [4, 5, 6e+20]]"
LOCALS = [
    f"matrix = {MATRIX}",
    "empty = <empty tensor>",
    "scalar = i32[] 6",
    "none = f32[0, 2] []",
    "flags = boolean[3] [true, true, false]",
    "halves = f16[3] [0.1, 2, -3]",
    "brains = bf16[3] [0.100097656, 2, -3]",
    "pairs = c64[3] [(0.1, 0), (2, 0), (-3, 0)]",
    "many = i32[1000] [0, 1, 2, ..., 997, 998, 999]",
    "layer = {weights = u8[2] [1, 1], bias = f64[1] [0]}",
    "shape = [2, 3]",
    "row = f32[3] [4, 5, 6e+20]",
]


class Printer(ScratchTest):
    def test_it_loads_with_the_library(self):
        self.write("main.cpp", SOURCE)
        commands = ["break stop", "run", "print matrix", "up", "info locals"]
        options = ["-iex", f"add-auto-load-safe-path {BUILD}", *(f"--eval-command={each}" for each in commands)]
        for compiler in ["g++", CLANG]:
            with self.subTest(compiler):
                self.execute(compiler, "-g", *FLAGS, "main.cpp", "-o", "app", *LINK)
                session = self.execute("gdb", "-nx", "-batch", *options, "./app").splitlines()
                self.assertEqual([line for line in [f"$1 = {MATRIX}", *LOCALS] if line not in session], [], session)
