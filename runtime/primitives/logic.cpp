// Elementwise bit operations, comparisons and selection.
#include <algorithm>
#include <array>

#include "kernels/elementwise.h"
#include "kernels/scalar.h"

namespace graph::kernels {
namespace {

Type infer_comparison(const Use& use) { return {boolean, infer_elementwise<2, kAnyDType>(use).shape}; }

template <Op kOp, class Function>
constexpr Primitive comparison(std::string_view name, Function) {
  return primitive<kOp, infer_comparison>(name, evaluate_elementwise<2, kAnyDType, Function>,
                                          kernel_for<2, kAnyDType, Function>);
}

Type infer_select(const Use& use) {
  use.require_operands(3);
  use.require(use.operands[0].dtype == boolean, "a boolean condition");
  return {use.require_dtype(kAnyDType, 1), use.require_broadcast()};
}

template <class T, bool kTrueRepeats, bool kFalseRepeats>
GRAPH_IN_LOOP inline void select_each(T* __restrict out, const bool* mask, const T* if_true, const T* if_false,
                                      std::int64_t length) {
  GRAPH_OFTEN_SHORT
  for (std::int64_t i = 0; i < length; ++i) {
    // Both are read, so that there is no branch: masks are often unpredictable.
    const T first = if_true[kTrueRepeats ? 0 : i], second = if_false[kFalseRepeats ? 0 : i];
    out[i] = reinterpret_cast<const std::uint8_t*>(mask)[i] != 0 ? first : second;
  }
}

template <class T>
void select_row(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows) {
  fill_rows<T>(output, length, rows, [=](T* out, std::int64_t row) GRAPH_IN_LOOP {
    const bool* mask = lanes[0].row<bool>(row);
    const T *if_true = lanes[1].row<T>(row), *if_false = lanes[2].row<T>(row);
    if (lanes[0].repeats) {
      const Lane& side = lanes[*mask ? 1 : 2];
      side.repeats ? std::fill_n(out, length, *side.row<T>(row)) : std::copy_n(side.row<T>(row), length, out);
    } else if (lanes[1].repeats) {
      lanes[2].repeats ? select_each<T, true, true>(out, mask, if_true, if_false, length)
                       : select_each<T, true, false>(out, mask, if_true, if_false, length);
    } else {
      lanes[2].repeats ? select_each<T, false, true>(out, mask, if_true, if_false, length)
                       : select_each<T, false, false>(out, mask, if_true, if_false, length);
    }
  });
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
