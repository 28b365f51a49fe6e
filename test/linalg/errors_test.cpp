// Bad input names the function and the shapes, eagerly and in graphs.
#include <limits>

#include "ops/modes.h"

namespace graph::testing {
namespace {

using In = const Tensor&;

struct Case {
  Tensor input;
  Tensor (*function)(In);
  const char* message;
};

std::vector<Case> cases() {
  using namespace linalg;
  const Tensor oblong = ones({2, 3}), singular = ones({2, 2}), images = ones({1, 4, 5, 5});
  const Tensor spoilt = tensor({{1., 0.}, {std::numeric_limits<double>::quiet_NaN(), 1.}});
  const Tensor huge = tensor({{1., 0.}, {0., std::numeric_limits<double>::infinity()}});
  return {
      {oblong, inv, "inv: needs a square matrix, but got shape [2, 3]"},
      {singular, inv, "inv: the matrix of shape [2, 2] is singular"},
      {oblong, det, "det: needs a square matrix, but got shape [2, 3]"},
      {ones({3}), svdvals, "svdvals: needs a matrix, but got shape [3]"},
      {spoilt, [](In a) { return svd(a).s; }, "svd: the matrix of shape [2, 2] holds NaN or infinity"},
      {huge, [](In a) { return eigh(a).eigenvalues; }, "eigh: the matrix of shape [2, 2] holds NaN or infinity"},
      {spoilt, eigvalsh, "eigvalsh: the matrix of shape [2, 2] holds NaN or infinity"},
      {huge, [](In a) { return lstsq(a, a); }, "lstsq: the matrix of shape [2, 2] holds NaN or infinity"},
      {oblong, [](In a) { return lstsq(a, a[0]); },
       "lstsq: a right-hand side of shape [3] does not fit a matrix of shape [2, 3]"},
      {oblong, [](In a) { return pinv(a, a); }, "pinv: tolerances of shape [2, 3] do not fit matrices of shape [2, 3]"},
      {oblong, [](In a) { return qr(a, "raw").first; }, R"(qr: the mode is "reduced" or "complete", not "raw")"},
      {singular, [](In a) { return lu_factor(a).lu; }, "lu_factor: the matrix of shape [2, 2] is singular"},
      {singular, [](In a) { return lu_solve({a, tensor({0, 2})}, a); }, "lu_solve: a pivot is out of range"},
      {singular, [](In a) { return lu_solve({a, a[0]}, a); }, "need integer pivots of shape [2], but got f32[2]"},
      {singular, [](In a) { return solve_triangular(a - 1, a, true); },
       "solve_triangular: the matrix of shape [2, 2] is singular"},
      {singular, [](In a) { return matrix_power(a, -2); }, "matrix_power: the matrix of shape [2, 2] is singular"},
      {singular, [](In a) { return cross(a, a); },
       "cross: needs vectors of length 3 on axis -1, but got shapes [2, 2] and [2, 2]"},
      {oblong, [](In a) { return vector_norm(a, {1, -1}); }, "vector_norm: axes [1, -1]"},
      {oblong, [](In a) { return matrix_norm(a, false, 3); },
       "matrix_norm: an order is 1, 2 or infinity with either sign, not 3"},
      {oblong, [](In a) { return vecdot(a, transpose(a)); }, "vecdot: shapes [2, 3] and [3, 2] differ on axis -1"},
      {oblong, [](In a) { return tensordot(a, a, 1); },
       "tensordot: axes [-1] of shape [2, 3] do not pair off with axes [0] of shape [2, 3]"},
      {oblong, [](In a) { return tensordot(a, a, {{0, 0}, {0, 0}}); }, "do not pair off"},
      {oblong, [](In a) { return tensordot(a, a, 3); },
       "tensordot: cannot sum over 3 axes of shapes [2, 3] and [2, 3]"},
      {oblong, [](In a) { return einsum("ij,jk", a, a); },
       R"(einsum: "ij,jk" joins axes of size 3 and 2, of shapes [2, 3] and [2, 3])"},
      {oblong, [](In a) { return einsum("ij,jk", a); }, R"(einsum: "ij,jk" is for 2 operands, but got 1)"},
      {oblong, [](In a) { return einsum("ijk", a); }, R"(einsum: "ijk" has "ijk" for shape [2, 3])"},
      {oblong, [](In a) { return einsum("ii", a); },
       R"(einsum: "ii" repeats 'i' for axes of shape [2, 3] that differ)"},
      {oblong, [](In a) { return einsum("ij->k", a); }, "has 'k' in its result, but in no operand"},
      {oblong, [](In a) { return einsum("ij->ii", a); }, "has 'i' twice in its result"},
      {oblong, [](In a) { return einsum("i...->i", a); }, "needs an ellipsis in its result too"},
      {oblong, [](In a) { return einsum("i1", a); }, R"(has "1" where only letters and one ellipsis may stand)"},
      {oblong, [](In a) { return einsum("ij->i->j", a); }, R"(has "->" where only letters)"},
      {images, [](In x) { return nn::conv(x, ones({2, 3, 1, 1})); },
       "conv: the channels of shape [1, 4, 5, 5] do not fit weights of shape [2, 3, 1, 1] in 1 group"},
      {images, [](In x) { return nn::conv(x, ones({3, 2, 1, 1}), {.groups = 2}); }, "in 2 groups"},
      {images, [](In x) { return nn::conv(x, ones({2, 4})); }, "but got shapes [1, 4, 5, 5] and [2, 4]"},
      {images, [](In x) { return nn::conv(x, ones({2, 4, 3, 3}), {.dilation = 3}); },
       "conv: a window that spans [7, 7] does not fit shape [1, 4, 5, 5] with a padding of [0, 0]"},
      {images, [](In x) { return nn::conv(x, x, {.stride = 0}); },
       "conv: a stride must be from 1 to 1048576, but is [0]"},
      {images, [](In x) { return nn::conv(x, x, {.padding = {1, 1, 1}}); },
       "conv: a padding of [1, 1, 1] does not fit the 2 axes of shape [1, 4, 5, 5]"},
      {images, [](In x) { return nn::conv_transpose(x, ones({4, 1, 1, 1}), {.padding = 3}); },
       "leave nothing inside a padding of [3, 3]"},
      {images, [](In x) { return nn::max_pool(x, 2, {.padding = 2}); },
       "max_pool: a padding of [2, 2] is more than half of a window of [2, 2]"},
      {images, [](In x) { return nn::avg_pool(x, 6); },
       "avg_pool: a window that spans [6, 6] does not fit shape [1, 4, 5, 5]"},
  };
}

}  // namespace

TEST_CASE("bad input names the function and the shapes") {
  const std::string mode = GENERATE(as<std::string>{}, "eager", "interpreter");
  for (const Case& each : cases()) {
    CAPTURE(mode);
    CHECK_THAT(
        error_of([&] { run(mode, [&](const Tensors& x) { return Tensors{each.function(x[0])}; }, {each.input}); }),
        Catch::Matchers::Contains(each.message));
  }
}

}  // namespace graph::testing
