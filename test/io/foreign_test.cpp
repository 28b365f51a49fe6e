// Spans, Eigen and DLPack: what is shared, and that a tensor stays a value.
#include <array>
#include <graph/dlpack.hpp>
#include <graph/eigen.hpp>

#include "ops/modes.h"

namespace graph::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Producer {
  Producer() {
    managed.dl_tensor = {elements.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 0};
    managed.manager_ctx = &deletions;
    managed.deleter = [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); };
  }
  std::string refusal() {
    return error_of([&] { from_dlpack(&managed); });
  }

  std::array<float, 6> elements{1, 2, 3, 4, 5, 6};
  std::array<std::int64_t, 2> shape{2, 3}, strides{};
  DLManagedTensor managed{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  int deletions = 0;
};

}  // namespace

TEST_CASE("from_span copies, and as_span does not") {
  std::array<short, 4> numbers{1, -2, 3, 4};
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Tensor x = from_span(std::span(numbers), {2, -1}), copy = x, scalar = 2.5;
  numbers[0] = 9;
  CHECK(typed(x) == "i32 [[1, -2], [3, 4]]");
  CHECK(typed(from_span(std::span<const double>())) == "f64 []");
  CHECK(as_span<int>(x).size() == 4);
  CHECK(as_span<int>(x)[1] == -2);
  CHECK(as_span<int>(x).data() == as_span<int>(copy).data());
  CHECK(as_span<double>(scalar)[0] == 2.5);
  CHECK_THAT(error_of([&] { as_span<float>(x); }), ContainsSubstring("as_span: the tensor is i32, not f32"));
  CHECK_THAT(error_of([&] { from_span(std::span(numbers), {3}); }), ContainsSubstring("from_span"));
}

TEST_CASE("a trace cannot freeze foreign memory") {
  const std::array numbers{1, 2};
  const Body reads = [&](const Tensors&) { return Tensors{from_span(std::span(numbers))}; };
  CHECK_THAT(error_of([&] { run("interpreter", reads, {}); }), ContainsSubstring("outside the graph function"));
}

TEST_CASE("Eigen's matrices become tensors in any layout") {
  Eigen::MatrixXd m(2, 3);
  m << 1, 2, 3, 4, 5, 6;
  const Tensor copy = from_eigen(m);
  CHECK(typed(from_eigen(m.row(1))) == "f64 [4, 5, 6]");
  CHECK(typed(from_eigen(m.transpose().bottomRows(2))) == "f64 [[2, 5], [3, 6]]");
  CHECK(typed(from_eigen(m(Eigen::all, Eigen::seq(0, 2, 2)))) == "f64 [[1, 3], [4, 6]]");
  CHECK(typed(from_eigen(m.array() > 2)) == "boolean [[false, false, true], [true, true, true]]");
  m(0, 0) = 9;
  CHECK(typed(copy) == "f64 [[1, 2, 3], [4, 5, 6]]");

  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> rows = m;
  const double* storage = rows.data();
  const Tensor taken = from_eigen(std::move(rows));
  CHECK(as_span<double>(taken).data() == storage);
  const Tensor transposed = from_eigen(std::move(m));
  CHECK(typed(transposed) == typed(taken));
}

TEST_CASE("an Eigen view shares the elements, and is a value") {
  Tensor x = tensor({{1., 2.}, {3., 4.}});
  const auto view = as_eigen<double>(x);
  CHECK(view.data() == as_span<double>(x).data());
  x[0][1] = 9;
  x = Tensor();
  CHECK(view(0, 1) == 2);
  CHECK(view.sum() == 10);
  const Eigen::VectorXd column = as_eigen<double>(tensor({5., 6.}));
  CHECK(column(1) == 6);
  CHECK(as_eigen<double>(2.5)(0, 0) == 2.5);
  CHECK_THAT(error_of([] { as_eigen<float>(zeros({1, 2, 3})); }), ContainsSubstring("has 3 axes"));
}

TEST_CASE_METHOD(Producer, "row-major DLPack elements are shared, and never written") {
  Tensor x = from_dlpack(&managed);
  CHECK(as_span<float>(x).data() == elements.data());
  CHECK(deletions == 0);
  x[0][0] = 9;
  CHECK(deletions == 1);
  CHECK(elements[0] == 1);
  CHECK(typed(x) == "f32 [[9, 2, 3], [4, 5, 6]]");
}

TEST_CASE_METHOD(Producer, "other DLPack layouts are copied") {
  strides = {-1, 2};
  managed.dl_tensor.strides = strides.data();
  managed.dl_tensor.byte_offset = sizeof(float);
  const Tensor x = from_dlpack(&managed);
  CHECK(deletions == 1);
  CHECK(typed(x) == "f32 [[2, 4, 6], [1, 3, 5]]");
  CHECK(typed(from_dlpack(managed.dl_tensor)) == typed(x));
}

TEST_CASE_METHOD(Producer, "a DLPack tensor that is refused is still deleted") {
  shape[0] = -1;
  CHECK_THAT(refusal(), ContainsSubstring("negative dimension"));
  managed.dl_tensor.dtype = {kDLComplex, 32, 1};
  CHECK_THAT(refusal(), ContainsSubstring("no dtype holds type code 5"));
  managed.dl_tensor.ndim = 9;
  CHECK_THAT(refusal(), ContainsSubstring("has 9 axes"));
  managed.dl_tensor.device = {kDLCUDA, 0};
  CHECK_THAT(refusal(), ContainsSubstring("move them to the CPU"));
  CHECK(deletions == 4);
}

TEST_CASE("a DLPack consumer gets elements of its own") {
  Tensor x = tensor({{1, 2, 3}, {4, 5, 6}});
  DLManagedTensor* copy = to_dlpack(x);
  *static_cast<int*>(copy->dl_tensor.data) = 9;
  CHECK(typed(from_dlpack(copy)) == "i32 [[9, 2, 3], [4, 5, 6]]");
  CHECK(typed(x) == "i32 [[1, 2, 3], [4, 5, 6]]");

  const int* storage = as_span<int>(x).data();
  const Tensor back = from_dlpack(to_dlpack(std::move(x)));
  CHECK(as_span<int>(back).data() == storage);
  CHECK(typed(from_dlpack(to_dlpack(true))) == "boolean true");
}

}  // namespace graph::testing
