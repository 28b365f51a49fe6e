#include "plan/stages.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "plan/expression.h"

namespace graph::plan {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// What storing a vector and loading it again costs, in instructions: in the second-level cache, and beyond it.
constexpr int kCostInCache = 3, kCostInMemory = 24;
constexpr std::size_t kCachedBytes = std::size_t{256} << 10;
/// Of one reader, before equal ones are merged.
constexpr std::size_t kMaxNodes = 600;

/// Counts the distinct operations and loads for one element of a node.
class Count {
 public:
  Count(const Plan& plan, const Node& node, const Value* stage, bool is_stage_fused)
      : plan_(plan), stage_(stage), is_stage_fused_(is_stage_fused) {
    for (const Value* operand : node.operands) visit(operand, {});
    instructions += definition(node.op).cost;
  }

  int instructions = 0;
  std::size_t nodes = 0;
  /// Whether each read of the stage is of one element for each of the node's, and whether some are through windows.
  bool is_plain = true;
  bool is_shifted = false;

 private:
  /// Which element is read: a shift for each axis, after the last op that moves elements in some other way.
  struct Position {
    std::size_t moved_by = 0;
    std::vector<std::int64_t> shifts;
  };

  void visit(const Value* value, const Position& at) {
    if (is_tiny(value) || nodes > kMaxNodes) return;
    const bool is_new = seen_.emplace(value->id, at.moved_by, at.shifts).second;
    if (value == stage_) {
      is_plain &= at.moved_by == 0;
      is_shifted |= !at.shifts.empty();
    }
    if (value == stage_ ? !is_stage_fused_ : !plan_.is_fused(value)) {
      instructions += is_new ? 1 : 0;
      return;
    }
    const Node& node = *value->node;
    ++nodes;
    instructions += is_new ? definition(node.op).cost : 0;
    for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
      if (!repeats_first_operand(node, operand)) visit(node.operands[operand], moved(at, node, operand));
    }
  }

  Position moved(Position at, const Node& node, std::size_t operand) {
    if (ir::has_open_type(node)) return {++moves_, {}};
    if (ir::is_elementwise(node.op) && node.operands[operand]->type.shape == node.result()->type.shape) return at;
    if (node.op != Op::slice || 2 * elements(node.result()) < elements(node.operands[0])) return {++moves_, {}};
    at.shifts.resize(node.operands.size() - 1);
    for (std::size_t axis = 0; axis < at.shifts.size(); ++axis) {
      const auto start = passes::constant_scalar<std::int64_t>(node.operands[1 + axis]);
      if (!start) return {++moves_, {}};
      at.shifts[axis] += std::clamp<std::int64_t>(*start, 0, node.operands[0]->type.shape[axis]);
    }
    return at;
  }

  const Plan& plan_;
  const Value* stage_;
  bool is_stage_fused_;
  std::size_t moves_ = 0;
  std::set<std::tuple<std::size_t, std::size_t, std::vector<std::int64_t>>> seen_;
};

}  // namespace

bool is_worth_recomputing(const Plan& plan, const Value* stage, std::span<const Node* const> readers) {
  if (readers.empty() || readers.size() > kMaxStageReaders || is_open(stage)) return false;
  int extra = -Count(plan, *stage->node, nullptr, false).instructions;
  bool is_shifted = false;
  for (const Node* reader : readers) {
    // These read each element of an operand once, unless they broadcast it.
    const bool is_one_pass = ir::is_elementwise(reader->op) || ir::is_reduction(reader->op) || reader->op == Op::update;
    if (!is_one_pass || ir::has_open_type(*reader) || elements(reader->result()) > 2 * elements(stage)) return false;
    const Count stored(plan, *reader, stage, false), fused(plan, *reader, stage, true);
    if (!fused.is_plain || fused.nodes > kMaxNodes) return false;
    is_shifted |= fused.is_shifted;
    extra += fused.instructions - stored.instructions;
  }
  return is_shifted && extra <= (bytes(stage) > kCachedBytes ? kCostInMemory : kCostInCache);
}

}  // namespace graph::plan
