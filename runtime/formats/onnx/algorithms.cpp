// Reductions, sorts and products. Booleans and unsigned numbers are computed as `i64`, which every runtime has, and
// long sums of `f32` as `f64`, since a runtime may add their terms one after another.
#include <limits>

#include "formats/onnx/builder.h"
#include "ir/sizes.h"
#include "primitives/linalg/einsum.h"

namespace graph::onnx {
namespace {

using ir::Op;

/// The most terms that are added in `f32`. Runtimes sum a product in blocks, so that can be longer.
constexpr std::int64_t kLongestSum = 256, kLongestProduct = 4096;

/// How many products an `einsum` adds up.
std::int64_t terms_of_einsum(const Use& use) {
  const ops::Equation equation = ops::Equation::parsed(use.node.attributes.function);
  Shape summed;
  for (const char label : ops::labels_outside(equation.left, equation.result))
    summed.push_back(use.shape(0)[equation.left.find(label)]);
  return ir::is_open(summed) ? ir::kOpen : summed.elements();
}

DType working_dtype(const Use& use) {
  const DType dtype = use.dtype();
  if (!is_floating(dtype)) return is_signed_integer(dtype) ? dtype : i64;
  const Op op = use.node.op;
  const auto for_terms = [&](std::int64_t terms, std::int64_t most) {
    return ir::is_open(terms) || terms > most ? f64 : dtype;
  };
  if (op == Op::reduce_sum || op == Op::cumsum) return for_terms(use.shape(0)[use.node.attributes.axis], kLongestSum);
  if (op == ops::einsum_op()) return for_terms(terms_of_einsum(use), kLongestProduct);
  return op == Op::matmul ? for_terms(use.shape(0).back(), kLongestProduct) : dtype;
}

class Algorithm {
 public:
  Algorithm(Builder& builder, const Use& use)
      : b_(builder),
        use_(use),
        op_(use.node.op),
        dtype_(use.dtype()),
        axis_(use.node.attributes.axis),
        working_dtype_(working_dtype(use)),
        is_widened_(working_dtype_ != dtype_) {}

  Name add() {
    const Name x = widened(use_.operands[0]);
    if (op_ == ops::einsum_op()) {
      return narrowed(
          b_("Einsum", {x, widened(use_.operands[1])}, {text_attribute("equation", use_.node.attributes.function)}));
    }
    switch (op_) {
      case Op::reduce_sum:
        return narrowed(is_floating(dtype_) ? reduced("ReduceSum", x) : exact_sum(x));
      case Op::reduce_prod:
        return is_floating(dtype_) ? reduced("ReduceProd", x) : narrowed(exact_product(x));
      case Op::reduce_max:
      case Op::reduce_min:
        return extreme(x);
      case Op::argmax:
      case Op::argmin:
        return search(x);
      case Op::cumsum:
        return narrowed(b_("CumSum", {x, b_.scalar(axis_, i64)}));
      case Op::argsort:
        return argsort(x);
      case Op::matmul:
        return narrowed(b_("MatMul", {x, widened(use_.operands[1])}));
      default:
        ir::fail_for_lack_of_entry("the ONNX export", op_);
    }
  }

 private:
  Name widened(const Name& x) { return is_widened_ ? b_.cast(x, working_dtype_) : x; }
  Name narrowed(const Name& x) { return is_widened_ ? b_.cast(x, dtype_) : x; }
  /// Makes a widened `u64` order as it did, and undoes that.
  Name ordered(const Name& x) {
    return dtype_ == u64 ? b_("BitwiseXor", {x, b_.scalar(std::numeric_limits<std::int64_t>::min(), i64)}) : x;
  }
  Name reduced(const char* op, const Name& x) { return b_(op, {x, b_.integers({axis_})}, {attribute("keepdims", 0)}); }
  Name position(const char* op, const Name& x) {
    return b_(op, {x}, {attribute("axis", axis_), attribute("keepdims", 0)});
  }
  Name nan_flags(const Name& x) { return b_.cast(b_("IsNaN", {x}), i32); }
  Name is_positive(const Name& flags) { return b_("Greater", {reduced("ReduceMax", flags), b_.scalar(0, i32)}); }

  /// ONNX Runtime's `ReduceSum` of integers rounds and saturates. The added zero is the sum of an empty axis.
  Name exact_sum(const Name& x) {
    const Name padded = b_("Pad", {x, b_.integers({1, 0}), "", b_.integers({axis_})});
    return b_("Gather", {b_("CumSum", {padded, b_.scalar(axis_, i64)}), b_.scalar(-1, i64)},
              {attribute("axis", axis_)});
  }

  /// So does its `ReduceProd`, and ONNX has no running product, so this is a loop.
  Name exact_product(const Name& x) {
    const ir::Type type{working_dtype_, use_.node.result()->type.shape};
    Builder body = b_.nested();
    const Name trip = body.fresh_name(), goes_on = body.fresh_name(), so_far = body.fresh_name();
    const Name next = body("Mul", {so_far, body("Gather", {x, trip}, {attribute("axis", axis_)})});
    body.graph.message(kInput, value_info(trip, {i64, {}}))
        .message(kInput, value_info(goes_on, {boolean, {}}))
        .message(kInput, value_info(so_far, type));
    const Name still = body("Identity", {goes_on});
    body.graph.message(kOutput, value_info(still, {boolean, {}})).message(kOutput, value_info(next, type));

    const Name trips = b_("Gather", {b_("Shape", {x}), b_.scalar(axis_, i64)});
    const Name ones = b_("Expand", {b_.scalar(1, type.dtype), b_("Shape", {reduced("ReduceProd", x)})});
    return b_("Loop", {trips, b_.scalar(true, boolean), ones},
              {graph_attribute("body", body.graph.text(kGraphName, body.fresh_name()))});
  }

  Name extreme(const Name& x) {
    Name best = ordered(reduced(op_ == Op::reduce_max ? "ReduceMax" : "ReduceMin", ordered(x)));
    // Of nothing, `i64` gives its own limit.
    if (dtype_ != u64 && is_widened_ && op_ == Op::reduce_max) best = b_("Max", {best, b_.scalar(0, i64)});
    if (!is_floating(dtype_)) return narrowed(best);
    return b_("Where", {is_positive(nan_flags(x)), b_.scalar(std::numeric_limits<double>::quiet_NaN(), dtype_), best});
  }

  Name search(const Name& x) {
    Name best = position(op_ == Op::argmax ? "ArgMax" : "ArgMin", ordered(x));
    if (!is_floating(dtype_)) return best;
    const Name flags = nan_flags(x);
    return b_("Where", {is_positive(flags), position("ArgMax", flags), best});
  }

  /// `TopK` breaks ties by position.
  Name order_of(const Name& keys) {
    const Name length = b_("Shape", {keys}, {attribute("start", axis_), attribute("end", axis_ + 1)});
    return b_.add_many("TopK", {keys, length}, 2, {attribute("axis", axis_), attribute("largest", 0)})[1];
  }

  /// A second, stable sort moves NaN behind the rest.
  Name argsort(const Name& x) {
    if (!is_floating(dtype_)) return order_of(ordered(x));
    const Name first = order_of(b_("Where", {b_("IsNaN", {x}), b_.scalar(0, dtype_), x}));
    const Attributes along{attribute("axis", axis_)};
    return b_("GatherElements", {first, order_of(b_("GatherElements", {nan_flags(x), first}, along))}, along);
  }

  Builder& b_;
  const Use& use_;
  Op op_;
  DType dtype_;
  int axis_;
  DType working_dtype_;
  bool is_widened_;
};

}  // namespace

Name add_algorithm(Builder& b, const Use& use) { return Algorithm(b, use).add(); }

}  // namespace graph::onnx
