// Writes through `x[i]` and `x.at(...)`.
#include "modes.h"

namespace graph::testing {
namespace {

/// The matrix [[0, 1, 2], [3, 4, 5], [6, 7, 8]] after an edit that is given the indices 1 and -1.
std::string edited(const std::string& mode, void (*edit)(Tensor& m, const Tensor& one, const Tensor& last)) {
  const Tensor original = reshape(arange(9), {3, 3});
  const auto body = [&](const Tensors& in) {
    Tensor m = in[0];
    edit(m, in[1], in[2]);
    return Tensors{m};
  };
  const Tensor result = run(mode, body, {original, 1, -1}).at(0);
  CHECK(text(original) == "[[0, 1, 2], [3, 4, 5], [6, 7, 8]]");
  CHECK(result.dtype() == i32);
  return text(result);
}

Element first_row_of_local() {
  Tensor local = tensor({{1, 2}, {3, 4}});
  return local[0];
}

}  // namespace

TEST_CASE("a write lands in the indexed tensor, in its dtype") {
  const std::string mode = each_mode();
  CAPTURE(mode);
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { m[one][last] = 9.9; }) ==
        "[[0, 1, 2], [3, 4, 9], [6, 7, 8]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto&) { m[one] = 0; }) == "[[0, 1, 2], [0, 0, 0], [6, 7, 8]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto&) { m[0][one] = tensor({{7}}); }) ==
        "[[0, 7, 2], [3, 4, 5], [6, 7, 8]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { m[last] -= 0.5 * m[one]; }) ==
        "[[0, 1, 2], [3, 4, 5], [4, 5, 5]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { m[0] = m[one] = m[last]; }) ==
        "[[6, 7, 8], [6, 7, 8], [6, 7, 8]]");
}

TEST_CASE("positions, windows and index tensors nest in a write") {
  const std::string mode = each_mode();
  CAPTURE(mode);
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { m.at(1, last)[one] = 0; }) ==
        "[[0, 1, 2], [3, 4, 0], [6, 7, 8]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto&) { m.at(0, one, 2).at(1, one, 2)[one] *= 10; }) ==
        "[[0, 1, 2], [3, 4, 5], [6, 70, 80]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { m[one][stack({last, 0})] += 10; }) ==
        "[[0, 1, 2], [13, 4, 15], [6, 7, 8]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { m[stack({last, 0})].at(1, one) = -1; }) ==
        "[[0, -1, 2], [3, 4, 5], [6, -1, 8]]");
}

TEST_CASE("a write may read what it replaces") {
  const std::string mode = each_mode();
  CAPTURE(mode);
  CHECK(edited(mode, [](auto& m, auto& one, auto&) { m.at(0, one, 2) = m.at(0, 0, 2); }) ==
        "[[0, 1, 2], [0, 1, 2], [3, 4, 5]]");
  CHECK(edited(mode, [](auto& m, auto&, auto&) { m[flip(m[0])] = m; }) == "[[6, 7, 8], [3, 4, 5], [0, 1, 2]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto& last) { swap(m[one], m[last]); }) ==
        "[[0, 1, 2], [6, 7, 8], [3, 4, 5]]");
  CHECK(edited(mode, [](auto& m, auto& one, auto&) { swap(m[one], m.at(1, 0)); }) ==
        "[[3, 1, 2], [4, 3, 6], [5, 7, 8]]");
}

TEST_CASE("a named element is a tensor of its own") {
  const auto edit = [](Tensor& m, const Tensor& one, const Tensor&) {
    auto row = m[one];
    m[one][one] = 40;
    row += 1;
    row[0] = 2;
    m[0] = row;
    row = 7;
    swap(row, m[2][2]);
    m[2][0] = row;
  };
  CHECK(edited(each_mode(), edit) == "[[2, 5, 6], [3, 40, 5], [8, 7, 7]]");
}

TEST_CASE("an element can be read after its tensor is gone") {
  CHECK(text(first_row_of_local()[1] + first_row_of_local()) == "[3, 4]");
}

TEST_CASE("an element and a number meet in a conditional") {
  Tensor x = tensor({5});
  const auto first_or_zero = [&](bool first) -> Tensor { return first ? x[0] : 0; };
  CHECK(typed(first_or_zero(true)) == "i32 5");
  CHECK(typed(first_or_zero(false)) == "~i32 0");
}

TEST_CASE("eager writes are in place while nothing shares the tensor") {
  Tensor m = zeros({4, 4});
  const auto elements = [&] { return detail::raw_contents(m).array.address(); };
  // Each write is looked at alone, because the allocator may hand an old address out again.
  const auto moves = [&](const auto& write) {
    const void* before = elements();
    write();
    return elements() != before;
  };
  const Tensor row = m[0];
  CHECK_FALSE(moves([&] { m[1][2] = 3; }));
  CHECK_FALSE(moves([&] { m[0] = m[1]; }));
  CHECK_FALSE(moves([&] { m[1] -= 2 * m[0]; }));
  CHECK_FALSE(moves([&] { m[tensor({2, 3})] = row; }));
  CHECK_FALSE(moves([&] { swap(m[0], m[3]); }));
  const Tensor copy = m;
  CHECK(moves([&] { m[0][0] = 1; }));
  CHECK(text(copy[0]) == "[0, 0, 0, 0]");
}

TEST_CASE("a write that fails leaves the tensor as it was") {
  Tensor x = tensor({1, 2});
  CHECK(error_of([&] { x[0] = x; }) == "operator[]: cannot write shape [2] into a part of shape []");
  CHECK(error_of([&] { x[tensor({0, 2})] = 0; }) == "operator[]: index 2 is out of range for axis 0 of shape [2]");
  CHECK(error_of([&] { x[0] /= 0; }) == "operator/=: integer division by zero, with shapes [] and []");
  CHECK(text(x) == "[1, 2]");

  auto late = x[1];
  x = zeros({1});
  CHECK(error_of([&] { std::move(late) = 0; }) ==
        "operator[]: the tensor changed from i32[2] to f32[1] between indexing and writing");
}

}  // namespace graph::testing
