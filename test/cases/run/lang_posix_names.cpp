// Transpiling brings in no header that declares names which the program uses for itself.
#include <graph/graph.hpp>
using graph::Tensor;

Tensor link = 1, sync = 2;
int pause = 3;

[[graph::function]] Tensor read(const Tensor& x) { return x > pause ? link : sync; }

int main() { graph::print(read(4), read(0)); }
