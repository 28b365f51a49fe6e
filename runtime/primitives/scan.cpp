// Primitives that turn each line along an axis into one as long.

#include "kernels/domain.h"
#include "kernels/scalar.h"
#include "kernels/sort.h"
#include "kernels/strided.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

void cumsum_vjp(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  s.add(0, [&] { return along(Op::flip, along(Op::cumsum, along(Op::flip, g, axis), axis), axis); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

template <Domain kDomain>
Type infer_scan(const Use& use) {
  use.require_operands(1);
  use.require_axis();
  return {use.require_dtype(kDomain), use.operands[0].shape};
}

Array cumsum(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const AroundAxis around(result.shape, attributes.axis);
  with_dtype_in<kNumbers>(result.dtype, [&]<class T>(T) {
    const T* x = operands[0].as<T>();
    T* out = output.as_mutable<T>();
    for (std::int64_t line = 0; line < around.lines(); ++line) {
      Accumulator<T> total = 0;
      for (std::int64_t i = 0, at = around.line_start(line); i < around.size; ++i, at += around.inner) {
        total = Add{}(total, Accumulator<T>{x[at]});
        out[at] = static_cast<T>(total);
      }
    }
  });
  return output;
}

Type infer_argsort(const Use& use) { return {i64, infer_scan<kAnyDType>(use).shape}; }

Array argsort(std::span<Array> operands, const Attributes& attributes, const Type& /*result*/) {
  return sorting_order(operands[0], attributes.axis);
}

const OpFamily kScanOps{
    {.op = Op::cumsum,
     .name = "cumsum",
     .kind = Kind::whole_tensor,
     .attributes = {.axis = true},
     .type_rule = infer_scan<kNumbers>,
     .size_rule = ir::sizes_of_operand,
     .evaluate = cumsum,
     .vjp = {Reads::nothing, autodiff::cumsum_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::along_next_axis},
    {.op = Op::argsort,
     .name = "argsort",
     .kind = Kind::whole_tensor,
     .attributes = {.axis = true},
     .type_rule = infer_argsort,
     .size_rule = ir::sizes_of_operand,
     .evaluate = argsort,
     .vjp = kZeroGradient,
     .batch = batching::along_next_axis},
};

}  // namespace
}  // namespace graph::kernels
