// What ops say about operands that they cannot take.
#include <climits>

#include "modes.h"

namespace graph::testing {
namespace {

struct Failure {
  Tensor (*op)(const Tensors&);
  Tensors operands;
  std::string message;
};

void check_failures(const std::vector<Failure>& failures) {
  const std::string mode = each_mode();
  CAPTURE(mode);
  for (const Failure& failure : failures) {
    const auto body = [&](const Tensors& in) { return Tensors{failure.op(in)}; };
    CHECK_THAT(error_of([&] { run(mode, body, failure.operands); }), Catch::Matchers::EndsWith(failure.message));
  }
}

}  // namespace

TEST_CASE("wrong shapes and dtypes are named with the op that was called") {
  const Tensor m = ones({2, 3}), v = ones({2}), i = tensor({0, 1});
  check_failures({
      {[](auto& t) { return t[0] + t[1]; }, {m, v}, "operator+: shapes [2, 3] and [2] do not broadcast"},
      {[](auto& t) { return t[0] > t[1]; }, {m, v}, "operator>: shapes [2, 3] and [2] do not broadcast"},
      {[](auto& t) { return t[0] & 1; }, {v}, "operator&: needs integers or booleans, but got f32[2] and i32[]"},
      {[](auto& t) { return ~t[0]; }, {v}, "operator~: needs integers or booleans, but got f32[2]"},
      {[](auto& t) { return clip(t[0], 0, t[1]); }, {m, v}, "clip: shapes [2, 3] and [2] do not broadcast"},
      {[](auto& t) { return where(t[1], t[0], 0); }, {m, v}, "where: shapes [2], [2, 3] and [] do not broadcast"},
      {[](auto&) { return zeros({2, -1}); }, {}, "zeros: shape [2, -1] has a negative dimension"},
      {[](auto&) { return eye(1 << 30); }, {}, "eye: shape [1073741824, 1073741824] has more than 2^40 elements"},
      {[](auto& t) { return full({3}, t[0]); }, {v}, "full: shape [2] does not broadcast to [3]"},
      {[](auto& t) { return linspace(0, t[0], 3); },
       {v},
       "linspace: each end must have one element, but has shape [2]"},
      {[](auto& t) { return sum(t[0], -3); }, {m}, "sum: axis -3 is out of range for shape [2, 3]"},
      {[](auto& t) { return max(t[0]); }, {ones({2, 0})}, "max: there is nothing to choose from in shape [2, 0]"},
      {[](auto& t) { return argmin(t[0], 1); },
       {ones({2, 0})},
       "argmin: there is nothing to choose from in shape [2, 0]"},
      {[](auto& t) { return top_k(t[0], 4).first; }, {m}, "top_k: cannot take 4 from axis 1 of shape [2, 3]"},
      {[](auto& t) { return reshape(t[0], {4, -1}); },
       {m},
       "reshape: cannot arrange the 6 elements of shape [2, 3] as [4, -1]"},
      {[](auto& t) { return reshape(t[0], {-1, -1}); }, {m}, "reshape: shape [-1, -1] has more than one -1"},
      {[](auto& t) { return transpose(t[0], {1, -1}); },
       {m},
       "transpose: axes [1, -1] do not name each axis of shape [2, 3] once"},
      {[](auto& t) { return squeeze(t[0], 0); }, {m}, "squeeze: axis 0 of shape [2, 3] does not have size 1"},
      {[](auto& t) { return concat(t); }, {m, v}, "concat: shapes [2, 3] and [2] differ on more than axis 0"},
      {[](auto& t) { return stack(t); }, {}, "stack: needs at least one tensor"},
      {[](auto& t) { return pad(t[0], -1); }, {v}, "pad: cannot pad shape [2] by -1"},
      {[](auto& t) { return t[0][t[0]]; }, {v}, "operator[]: an index must be an integer, but got f32[2]"},
      {[](auto& t) { return t[0][0][0]; }, {v}, "operator[]: cannot index a tensor of shape []"},
      {[](auto& t) { return narrow(t[0], 0, 0, 3); }, {v}, "narrow: length 3 does not fit axis 0 of shape [2]"},
      {[](auto& t) { return take_along_axis(t[0], t[1], 1); },
       {m, i},
       "take_along_axis: indices of shape [2] do not fit shape [2, 3] on axis 1"},
      {[](auto& t) { return scatter_add(t[0], t[1], t[1]); },
       {m, i},
       "scatter_add: updates of shape [2] do not broadcast to [2, 3], which indices of shape [2] pick from shape [2, "
       "3]"},
      {[](auto& t) { return matmul(t[0], t[1]); },
       {m, v},
       "matmul: the inner dimensions of shapes [2, 3] and [2] differ"},
      {[](auto& t) { return matmul(t[0], 2); }, {m}, "matmul: needs vectors or matrices, but got shapes [2, 3] and []"},
      {[](auto& t) { return matmul(t[0], t[1]); },
       {ones({2, 1, 1}), ones({3, 1, 1})},
       "matmul: the batch dimensions of shapes [2, 1, 1] and [3, 1, 1] do not broadcast"},
      {[](auto& t) { return tril(t[0]); }, {v}, "tril: needs a matrix, but got shape [2]"},
      {[](auto& t) { return cholesky(t[0]); }, {m}, "cholesky: needs a square matrix, but got shape [2, 3]"},
      {[](auto& t) { return solve(eye(3), t[0]); },
       {v},
       "solve: a right-hand side of shape [2] does not fit a matrix of shape [3, 3]"},
      {[](auto& t) { return range(t[0]).stop(); }, {2.5}, "range: a bound must be an integer, but got f64[]"},
  });
}

TEST_CASE("wrong values give the same error eagerly and in a graph") {
  const Tensor v = ones({3});
  const auto index = [](const Tensors& t) { return t[0][t[1]]; };
  check_failures({
      {index, {v, 3}, "operator[]: index 3 is out of range for axis 0 of shape [3]"},
      {index, {v, -4}, "operator[]: index -4 is out of range for axis 0 of shape [3]"},
      {index, {v, LLONG_MIN}, "operator[]: index -9223372036854775808 is out of range for axis 0 of shape [3]"},
      {index, {v, ULLONG_MAX}, "operator[]: index 18446744073709551615 is out of range for axis 0 of shape [3]"},
      {index, {v, tensor({2, -5, 0})}, "operator[]: index -5 is out of range for axis 0 of shape [3]"},
      {index, {v, tensor({-3, 7})}, "operator[]: index 7 is out of range for axis 0 of shape [3]"},
      {index, {ones({0, 2}), 0}, "operator[]: index 0 is out of range for axis 0 of shape [0, 2]"},
      {[](auto& t) { return t[0][7]; }, {v}, "operator[]: index 7 is out of range for axis 0 of shape [3]"},
      {[](auto& t) { return narrow(t[0], 0, t[1], 2); },
       {v, -1},
       "narrow: start -1 with length 2 is out of range for axis 0 of shape [3]"},
      {[](auto& t) { return scatter_add(t[0], t[1], 1); },
       {v, tensor({3U})},
       "scatter_add: index 3 is out of range for axis 0 of shape [3]"},
      {[](auto& t) { return one_hot(t[0], 4); },
       {tensor({1, 4})},
       "one_hot: index 4 is out of range for axis 1 of shape [2, 4]"},
      {[](auto& t) { return 6 / t[0]; },
       {tensor({1, 0})},
       "operator/: integer division by zero, with shapes [] and [2]"},
      {[](auto& t) { return t[0] % 0; }, {1}, "operator%: integer division by zero, with shapes [] and []"},
      {[](auto& t) { return solve(t[0], t[0]); },
       {stack({eye(2), ones({2, 2})})},
       "solve: the matrix of shape [2, 2, 2] is singular"},
      {[](auto& t) { return cholesky(t[0]); },
       {-eye(2)},
       "cholesky: the matrix of shape [2, 2] is not positive definite"},
      {[](auto& t) { return range(0, 5, t[0]).stop(); }, {0}, "range: the step is 0"},
      {[](auto& t) { return range(t[0], t[1]).stop(); },
       {tensor({0}), 1L << 40},
       "range: 1099511627776 does not fit in i32, the dtype of the range"},
  });
}

TEST_CASE("a value that is known to be wrong ends its path, and fails only the runs that get there") {
  const std::string backend = GENERATE(as<std::string>{}, "interpreter", "jit");
  // Host code after a check may rely on it.
  bool went_past = false;
  const auto body = [&](const Tensors& in) {
    Tensor x = in[0];
    staging::if_(staging::truth(in[1]), [&] {
      x[7] = Tensor(1) / 0;
      went_past = true;
      return false;
    });
    return Tensors{x + 1};
  };
  CHECK_THAT(error_of([&] { run(backend, body, {ones({3}), true}); }),
             Catch::Matchers::ContainsSubstring("integer division by zero"));
  CHECK(text(run(backend, body, {ones({3}), false})[0]) == "[2, 2, 2]");
  CHECK_FALSE(went_past);
}

}  // namespace graph::testing
