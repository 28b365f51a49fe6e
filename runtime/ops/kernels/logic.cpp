// Elementwise bit operations, comparisons and selection.
#include <array>

#include "ops/kernels/elementwise.h"
#include "ops/kernels/scalar.h"

namespace graph::kernels {
namespace {

Type infer_comparison(const Use& use) { return {boolean, infer_elementwise<2, kAnyDType>(use).shape}; }

template <Op kOp, class Function>
constexpr Primitive comparison(std::string_view name, Function) {
  return primitive<kOp, infer_comparison>(name, evaluate_elementwise<2, kAnyDType, Function>);
}

Type infer_select(const Use& use) {
  use.require_operands(3);
  use.require(use.operands[0].dtype == boolean, "a boolean condition");
  return {use.require_dtype(kAnyDType, 1), use.require_broadcast()};
}

template <class T>
void select_row(void* output, const Lane* lanes, std::int64_t length) {
  T* __restrict out = static_cast<T*>(output);
  const bool* condition = lanes[0].as<bool>();
  const T *if_true = lanes[1].as<T>(), *if_false = lanes[2].as<T>();
  const auto step = [&](int lane) -> std::int64_t { return lanes[lane].repeats ? 0 : 1; };
  const std::int64_t condition_step = step(0), true_step = step(1), false_step = step(2);
  for (std::int64_t i = 0; i < length; ++i) {
    // Indexing instead of branching, since masks are often unpredictable.
    const std::array<T, 2> sides{if_false[i * false_step], if_true[i * true_step]};
    out[i] = sides[condition[i * condition_step] ? 1 : 0];
  }
}

Array select(std::span<Array> operands, const Attributes&, const Type& result) {
  return map_rows(detail::with_dtype(result.dtype, []<class T>(T) -> RowKernel { return select_row<T>; }), operands,
                  result);
}

constexpr std::array kPrimitives{
    binary<Op::bit_and, kBits>("bit_and", BitAnd{}),
    binary<Op::bit_or, kBits>("bit_or", BitOr{}),
    binary<Op::bit_xor, kBits>("bit_xor", BitXor{}),
    binary<Op::shift_left, kIntegers>("shift_left", ShiftLeft{}),
    binary<Op::shift_right, kIntegers>("shift_right", ShiftRight{}),
    comparison<Op::equal>("equal", Equal{}),
    comparison<Op::not_equal>("not_equal", NotEqual{}),
    comparison<Op::less>("less", Less{}),
    comparison<Op::less_equal>("less_equal", LessEqual{}),
    primitive<Op::select, infer_select>("select", select),
};

}  // namespace

std::span<const Primitive> logic_primitives() { return kPrimitives; }

}  // namespace graph::kernels
