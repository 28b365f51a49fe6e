// Primitives that turn each line along an axis into another.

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

// `axes` holds how many to take, and whether they are the largest. Traces spell it with `argsort`, which every back end
// has, and the JIT finds it there.
Type infer_arg_top_k(const Use& use) {
  const Type lines = infer_argsort(use);
  const Shape& options = use.attributes.axes;
  const std::int64_t size = lines.shape[use.attributes.axis];
  use.require(options.size() == 2 && !is_open(size) && options[0] >= 0 && options[0] <= size,
              "a count within the axis");
  return {i64, detail::with_dimension(lines.shape, use.attributes.axis, options[0])};
}

Array arg_top_k(std::span<Array> operands, const Attributes& attributes, const Type& /*result*/) {
  return extreme_positions(operands[0], attributes.axis, attributes.axes[0], attributes.axes[1] != 0);
}

const OpFamily kScanOps{
    {.name = "arg_top_k",
     .attributes = {.axis = true, .axes = "taking"},
     .type_rule = infer_arg_top_k,
     .evaluate = arg_top_k,
     .vjp = kZeroGradient,
     .batch = batching::along_next_axis},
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
