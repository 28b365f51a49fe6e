// Elementwise bit operations, comparisons and selection.
#include <algorithm>

#include "kernels/elementwise.h"
#include "kernels/scalar.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

void select_vjp(VjpContext& s, Operand g) {
  const Operand condition = s.operand(0);
  s.add(1, [&] { return select(condition, g, like(g, 0)); });
  s.add(2, [&] { return select(condition, like(g, 0), g); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_comparison(const Use& use) { return {boolean, infer_elementwise<2, kAnyDType>(use).shape}; }

template <class Function>
constexpr OpDef comparison(OpDef record) {
  record = binary<kAnyDType, Function>(record);
  record.compares = true;
  record.type_rule = infer_comparison;
  return record;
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
  return map_rows(with_size_of(result.dtype, []<class T>(T) -> RowKernel { return select_row<T>; }), operands, result);
}

const OpFamily kLogicOps{
    binary<kBits, BitAnd>({.op = Op::bit_and, .name = "bit_and", .is_commutative = true, .vjp = kZeroGradient}),
    binary<kBits, BitOr>({.op = Op::bit_or, .name = "bit_or", .is_commutative = true, .vjp = kZeroGradient}),
    binary<kBits, BitXor>({.op = Op::bit_xor, .name = "bit_xor", .is_commutative = true, .vjp = kZeroGradient}),
    binary<kIntegers, ShiftLeft>({.op = Op::shift_left, .name = "shift_left", .vjp = kZeroGradient}),
    binary<kIntegers, ShiftRight>({.op = Op::shift_right, .name = "shift_right", .vjp = kZeroGradient}),
    comparison<Equal>({.op = Op::equal, .name = "equal", .is_commutative = true, .vjp = kZeroGradient}),
    comparison<NotEqual>({.op = Op::not_equal, .name = "not_equal", .is_commutative = true, .vjp = kZeroGradient}),
    comparison<Less>({.op = Op::less, .name = "less", .vjp = kZeroGradient}),
    comparison<LessEqual>({.op = Op::less_equal, .name = "less_equal", .vjp = kZeroGradient}),
    {.op = Op::select,
     .name = "select",
     .kind = Kind::elementwise,
     .takes_narrow_dtypes = true,
     .type_rule = infer_select,
     .evaluate = select,
     .vjp = {Reads::nothing, autodiff::select_vjp}},
};

}  // namespace
}  // namespace graph::kernels
