#include "passes/widening.h"

#include <algorithm>

#include "ir/sizes.h"

namespace graph::passes {
namespace {

/// A smaller tensor stays in a near cache, even when wide.
constexpr std::int64_t kLeastElements = std::int64_t{1} << 16;
constexpr int kMostSteps = 6;

}  // namespace

bool is_dequantised(const ir::Value* value) {
  for (int step = 0; step < kMostSteps && value->node != nullptr && ir::is_primitive(value->node->op); ++step) {
    const ir::Node& node = *value->node;
    if (ir::has_open_type(node)) return false;
    const std::int64_t size = value->type.shape.elements();
    if (size < kLeastElements) return false;
    if (node.op == ir::Op::cast && dtype_size(node.operands[0]->type.dtype) <= 2 &&
        dtype_size(node.operands[0]->type.dtype) < dtype_size(value->type.dtype)) {
      return node.operands[0]->type.dtype != boolean;
    }
    const bool is_light = ir::is_elementwise(node.op) && definition(node.op).cost <= 1;
    if (!is_light && node.op != ir::Op::reshape && node.op != ir::Op::transpose) return false;
    const auto is_large = [&](const ir::Value* operand) { return 8 * operand->type.shape.elements() > size; };
    if (std::ranges::count_if(node.operands, is_large) != 1) return false;
    value = *std::ranges::find_if(node.operands, is_large);
  }
  return false;
}

}  // namespace graph::passes
