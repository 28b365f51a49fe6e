#include "backends/jit/kernels/shifts.h"

#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "passes/remove_dead_code.h"
#include "passes/rewriter.h"

namespace graph::backends::jit {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;
using passes::Rewriter;

/// The ends of a row have slower code of their own, and so must be a small part of it.
constexpr std::int64_t kShortestRow = 48;
/// It has to lie within the first or the last vector of a row.
constexpr std::int64_t kWidestEdge = 2;
constexpr std::int64_t kMostRows = 1 << 16;

/// Some positions of a tensor on one axis, and all of it on the others.
struct Band {
  Value* whole;
  std::int64_t start;
  std::int64_t length;
};

Band band_of(Value* part, int axis) {
  const std::int64_t length = part->type.shape[axis];
  const Node* slice = passes::defined_by(part, Op::slice);
  if (slice == nullptr || ir::has_open_type(*slice)) return {part, 0, length};
  const Shape& whole = slice->operands[0]->type.shape;
  const std::optional<std::int64_t> start = passes::constant_scalar<std::int64_t>(slice->operands[1 + axis]);
  if (!start || detail::with_dimension(whole, axis, length) != part->type.shape) return {part, 0, length};
  return {slice->operands[0], std::clamp<std::int64_t>(*start, 0, whole[axis] - length), length};
}

Value* by_rows(const Node& concat, const std::vector<Band>& bands, Rewriter& rewriter) {
  ir::Array rows(i64, {concat.result()->type.shape[concat.attributes.axis]});
  std::int64_t* next = rows.as_mutable<std::int64_t>();
  for (const Band& band : bands) {
    std::iota(next, next + band.length, band.start);
    next += band.length;
  }
  return rewriter.primitive(Op::gather, {bands.front().whole, rewriter.constant(std::move(rows))}, concat.attributes);
}

/// Each part is padded to the whole row, and their bits are joined. Away from the ends only the widest part has any.
Value* by_pads(const Node& concat, Rewriter& rewriter) {
  const ir::Type& type = concat.result()->type;
  const DType bits = is_floating(type.dtype) ? (type.dtype == f32 ? u32 : u64) : type.dtype;
  const auto as = [&](DType dtype, Value* x) {
    return x->type.dtype == dtype ? x : rewriter.primitive(Op::bitcast, {x}, {.dtype = dtype});
  };
  Shape before = type.shape;
  std::ranges::fill(before, 0);
  Value* joined = nullptr;
  for (Value* part : concat.operands) {
    Value* padded = as(bits, rewriter.primitive(Op::pad, {part}, {.shape = type.shape, .axes = before}));
    joined = joined != nullptr ? rewriter.primitive(Op::bit_or, {joined, padded}) : padded;
    before[before.size() - 1] += part->type.shape.back();
  }
  return as(type.dtype, joined);
}

Value* as_views(const Node& concat, Rewriter& rewriter) {
  const ir::Type& type = concat.result()->type;
  if (ir::has_open_type(concat) || type.shape.elements() == 0 || type.shape.back() < kShortestRow) return nullptr;
  const int axis = concat.attributes.axis;
  std::vector<Band> bands;
  for (Value* part : concat.operands) bands.push_back(band_of(part, axis));
  if (std::ranges::any_of(bands, [&](const Band& each) { return each.whole != bands[0].whole || each.length == 0; }))
    return nullptr;
  if (axis + 1 < std::ssize(type.shape))
    return type.shape[axis] <= kMostRows ? by_rows(concat, bands, rewriter) : nullptr;
  const bool has_thin_edges = std::ranges::max(bands, {}, &Band::length).length + kWidestEdge >= type.shape.back();
  return has_thin_edges && !detail::is_narrow(type.dtype) && !is_complex(type.dtype) ? by_pads(concat, rewriter)
                                                                                     : nullptr;
}

}  // namespace

void fuse_shifts(ir::Graph& graph) {
  llvm::DenseSet<const Value*> stored;
  ir::for_each_node(graph.body, [&](const Node& node) {
    if (!ir::is_elementwise(node.op)) stored.insert(node.operands.begin(), node.operands.end());
  });
  const bool changed = Rewriter::run(graph, [&](const Node& node, Rewriter& rewriter) {
    return node.op == Op::concat && !stored.contains(node.result()) ? as_views(node, rewriter) : nullptr;
  });
  if (changed) passes::remove_dead_code(graph);
}

}  // namespace graph::backends::jit
