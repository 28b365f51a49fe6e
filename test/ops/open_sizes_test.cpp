// One graph with open sizes, run on many sizes, does what eager code does: results, broadcasts and errors.
#include <map>

#include "ops/modes.h"

namespace graph::testing {
namespace {

using In = const Tensor&;

/// Whole numbers, so that no order of a sum changes it.
Tensor numbered(const Shape& shape, DType dtype, int step) {
  return astype(reshape(arange(shape.elements()) * step % 11 - 3, shape), dtype);
}

Tensor written(Tensor x, In index, In value) {
  x[index] = value;
  return x;
}

/// The result's shape and weighted sum, or the error without its place.
std::string outcome(const std::function<Tensor()>& compute) {
  try {
    const Tensor result = compute();
    return text(result.shape()) + text(sum(astype(result, i64) * numbered(result.shape(), i64, 5)));
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.starts_with("open.h") ? message.find(' ') + 1 : 0);
  }
}

/// Each takes matrices of 3 columns.
const std::map<std::string, Tensor (*)(In, In)>& functions() {
  static const std::map<std::string, Tensor (*)(In, In)> kFunctions{
      {"broadcast", [](In a, In b) { return where(a > b, a * 2 + b, tensor({1.F, 2.F, 3.F})); }},
      {"against fixed rows", [](In a, In b) { return (a + ones({7, 1})) * sum(b); }},
      {"columns", [](In a, In b) { return sum(a * a, 0) + max(b, 0) + argmin(b, 0); }},
      {"rows", [](In a, In b) { return sum(a, 1) * argmax(a, 1) + sum(b); }},
      {"flat", [](In a, In b) { return reshape(a, {-1}) * argmax(b) - min(reshape(a, {-1, 1})); }},
      {"windows", [](In a, In b) { return slice(a, 0, 1, 1000) - slice(a, 0, 0, -1) + narrow(b, 0, 2, 3)[1]; }},
      {"writes", [](In a, In b) { return written(written(a, -1, b[0]), tensor({0, 0}), 7); }},
      {"indices", [](In a, In b) { return take(a, astype(b.at(1, 0), i32)); }},
      {"product", [](In a, In b) { return matmul(a, numbered({3, 40}, f32, 2)) + sum(matmul(b, ones({3}))); }},
      {"inner", [](In a, In b) { return matmul(transpose(a), b); }},
      {"joins", [](In a, In b) { return concat({a, b, ones({1, 3})}) + sum(stack({a, b})); }},
      {"orders", [](In a, In b) { return top_k(a, 2, 0).first + sum(cumsum(sort(b, 0), 0)); }},
      {"one row", [](In a, In b) { return squeeze(a, 0) * sum(broadcast_to(b, {7, 3})); }},
      {"division", [](In a, In b) { return astype(a, i32) / astype(b, i32); }},
      {"cotangents", [](In a, In b) { return grad([&](In x) { return sum(x * b * x) + sum(x[0]); }, a); }},
  };
  return kFunctions;
}

TEST_CASE("a graph with open sizes serves every size", "[sweep]") {
  const std::string backend = GENERATE("interpreter", "jit");
  const int open_axes = GENERATE(1, 2);
  for (const auto& [name, function] : functions()) {
    staging::Function compiled("open", "open.h", 1);
    compiled.cache().use_backend(test::backend_under_test(backend));
    for (const int rows : {7, 0, 1, 2, 65, 300}) {
      for (const int other_rows : {7, 0, 1, 65, 300}) {
        const Tensors x{numbered({rows, 3}, f32, 3), numbered({other_rows, 3}, f32, 7)};
        const auto twin = [&, function = function] {
          staging::wholly_read(x);
          for (int axis = 0; axis < 2 * open_axes; ++axis) open_size(x[axis % 2], axis / 2);
          return function(x[0], x[1]);
        };
        CAPTURE(backend, open_axes, name, rows, other_rows);
        CHECK(outcome([&] { return staging::call<Tensor>(compiled, {{"x", staging::Object::of(x)}}, twin); }) ==
              outcome([&, function = function] { return function(x[0], x[1]); }));
      }
    }
    CHECK(compiled.cache().statistics().traces == 1);
  }
}

}  // namespace
}  // namespace graph::testing
