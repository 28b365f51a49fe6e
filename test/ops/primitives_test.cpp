// What passes and back ends rely on: every primitive is defined, total, and strict about types.
#include <cmath>
#include <set>

#include "modes.h"
#include "operands/operand.h"

namespace graph::testing {
namespace {

using ir::Op;

Tensor primitive(Op op, const Tensors& operands, const ir::Attributes& attributes = {}) {
  std::vector<ops::Operand> values;
  for (const Tensor& operand : operands) values.push_back(detail::read(operand));
  return detail::make_tensor(ops::apply_all(op, values, attributes));
}

}  // namespace

TEST_CASE("every primitive has a name of its own, and counts its operands") {
  std::set<std::string_view> names;
  for (const Op op : ir::all_ops()) {
    if (!is_primitive(op)) continue;
    const std::string name(ir::definition(op).name);
    CHECK(names.insert(ir::definition(op).name).second);
    CHECK_THAT(error_of([&] { primitive(op, {}); }), Catch::Matchers::StartsWith(name + ": expected"));
  }
}

TEST_CASE("primitives have a result for the values that public ops refuse") {
  const auto body = [](const Tensors& in) -> Tensors {
    const Tensor &x = in[0], &wild = in[1], &singular = in[2], &nothing = in[3];
    return {primitive(Op::divide, {x, x - 2}),
            primitive(Op::remainder, {x, x - 2}),
            primitive(Op::gather, {x, wild}),
            primitive(Op::gather, {nothing, wild}),
            primitive(Op::slice, {x, wild[0]}, {.shape = {2}}),
            primitive(Op::update, {x, x.at(0, 0, 2), wild[0]}),
            primitive(Op::scatter_add, {x, wild, x.at(0, 0, 2)}),
            primitive(Op::reduce_max, {nothing}),
            isnan(primitive(Op::solve, {singular, singular})),
            isnan(primitive(Op::cholesky, {singular}))};
  };
  std::vector<std::string> results;
  for (const Tensor& result :
       run(each_mode(), body, {tensor({1, 2, 3}), tensor({99L, -99L}), ones({2, 2}), ones({0})})) {
    results.push_back(text(result));
  }
  const std::string all_nan = "[[true, true], [true, true]]";
  CHECK(results == std::vector<std::string>{"[-1, 0, 3]", "[0, 0, 0]", "[3, 1]", "[0, 0]", "[2, 3]", "[1, 1, 2]",
                                            "[3, 2, 4]", "-inf", all_nan, all_nan});
}

TEST_CASE("libm calls the C function of its name") {
  const auto body = [](const Tensors& in) -> Tensors {
    return {primitive(Op::libm, {in[0]}, {.function = "cbrt"}),
            primitive(Op::libm, {in[1], in[1] + 1}, {.function = "hypot"})};
  };
  const Tensors out = run(each_mode(), body, {tensor({27., -8.}), tensor({3.F})});
  CHECK(typed(out[0]) == "f64 [3, -2]");
  CHECK(typed(out[1]) == "f32 [5]");
}

TEST_CASE("type rules refuse what public ops would have converted") {
  const Tensor v = ones({2}), m = ones({2, 3}), start = 0L;
  const auto refusal = [](Op op, const Tensors& operands, const ir::Attributes& attributes = {}) {
    return error_of([&] { primitive(op, operands, attributes); });
  };
  using Catch::Matchers::ContainsSubstring;
  CHECK(refusal(Op::add, {v, 1}) == "add: expected operands of one dtype, but got (f32[2], i32[])");
  CHECK_THAT(refusal(Op::add, {v, m}), ContainsSubstring("shapes that broadcast"));
  CHECK_THAT(refusal(Op::sqrt, {1}), ContainsSubstring("another dtype"));
  CHECK_THAT(refusal(Op::libm, {v}, {.function = "puts"}), ContainsSubstring("a function of the C math library"));
  CHECK_THAT(refusal(Op::select, {v, v, v}), ContainsSubstring("a boolean condition"));
  CHECK_THAT(refusal(Op::reshape, {m}, {.shape = {5}}), ContainsSubstring("as many elements"));
  CHECK_THAT(refusal(Op::transpose, {m}, {.axes = {0, 0}}), ContainsSubstring("a permutation"));
  CHECK_THAT(refusal(Op::pad, {v}, {.shape = {3}, .axes = {2}}), ContainsSubstring("room for the operand"));
  CHECK_THAT(refusal(Op::slice, {v, start}, {.shape = {3}}), ContainsSubstring("a window that fits"));
  CHECK_THAT(refusal(Op::update, {v, v, 0}), ContainsSubstring("scalar i64 starts"));
  CHECK_THAT(refusal(Op::scatter, {m, start, v}), ContainsSubstring("updates of the type"));
  CHECK_THAT(refusal(Op::reduce_sum, {v}, {.axis = -1}), ContainsSubstring("an axis of the first operand"));
  CHECK_THAT(refusal(Op::argmax, {ones({0})}), ContainsSubstring("an axis that is not empty"));
  CHECK_THAT(refusal(Op::matmul, {m, m}), ContainsSubstring("inner dimensions"));
}

}  // namespace graph::testing
