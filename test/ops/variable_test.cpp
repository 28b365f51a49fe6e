#include <optional>

#include "modes.h"

namespace graph::testing {

TEST_CASE("copies of a variable share its tensor, and values read from it do not") {
  std::optional<Variable> first(tensor({1.F, 2.F}));
  const Variable second = *first;
  const Tensor before = second;
  *first += 1;
  first.reset();
  CHECK(typed(second) == "f32 [2, 3]");
  CHECK(typed(before) == "f32 [1, 2]");
}

TEST_CASE("assigning a variable rebinds the handle") {
  Variable handle(1);
  const Variable old = handle, other(tensor({2., 3.}));
  handle = other;
  handle *= 2;
  CHECK(typed(other) == "f64 [4, 6]");
  CHECK(typed(old) == "i32 1");
}

TEST_CASE("a variable keeps its dtype and shape") {
  const Variable v(zeros({2}));
  CHECK(typed(v.assign(3)) == "f32 [3, 3]");
  CHECK(typed(v.assign(tensor({1., 4.}))) == "f32 [1, 4]");
  CHECK(typed(v -= tensor({3})) == "f32 [-2, 1]");
  CHECK(typed(v /= 2.0) == "f32 [-1, 0.5]");
  CHECK(v.dtype() == f32);
  CHECK(v.shape(-1) == 2);
}

TEST_CASE("a write that does not fit a variable throws and changes nothing") {
  const Variable v(tensor({1, 2}));
  CHECK(error_of([&] { v.assign(tensor({1})); }) == "Variable: it holds i32[2], and cannot be given i32[1]");
  CHECK(error_of([&] { v += ones({2, 2}, i32); }) == "Variable: it holds i32[2], and cannot be given i32[2, 2]");
  CHECK(error_of([&] { v *= 0.5; }) == "Variable: it holds i32[2], and cannot be given f64[2]");
  CHECK_THROWS_AS(v /= 0, Error);
  CHECK_THROWS_AS(v.assign(Tensor()), Error);
  CHECK_THROWS_AS(Variable(Tensor()), Error);
  CHECK(typed(v) == "i32 [1, 2]");
}

}  // namespace graph::testing
