#include "backends/jit/loop_nest.h"

#include <algorithm>
#include <bit>

#include "backends/jit/layout.h"
#include "plan/open_types.h"

namespace graph::backends::jit {
namespace {

using ir::Op;

constexpr int kMaxWidth = 64;
/// Up to this much work per element, a block is four registers wide; up to the second, two.
constexpr int kLightWork = 10;
constexpr int kModerateWork = 40;

std::size_t widest_element(const plan::Expression& expression) {
  std::size_t widest = 1;
  for (const ir::Node* node : expression.nodes) {
    // Neither the `i64` result of an `argmax` nor a start or an index sets the pace.
    const ir::Value* value = node->op == Op::iota || node->op == Op::cast ? node->result() : node->operands[0];
    widest = std::max(widest, dtype_size(value->type.dtype));
  }
  for (const plan::Read& read : expression.reads) {
    if (read.aligned) widest = std::max(widest, dtype_size(read.value->type.dtype));
  }
  return widest;
}

}  // namespace

LoopNest::LoopNest(Code& code, const plan::Expression& expression, std::int64_t size, bool tiny,
                   const std::vector<std::int64_t>& breaks, llvm::Value* rows)
    : code_(code), tiny_(tiny), rows_(rows), breaks_{size} {
  if (tiny) return;
  for (const std::int64_t offset : breaks) add_break(offset);
  for (const ir::Node* node : expression.nodes) add_breaks_of(*node);
  native_width_ = code.target().vector_bytes / static_cast<int>(widest_element(expression));
  int registers = 1;
  if (expression.work <= kModerateWork) registers = expression.work <= kLightWork ? 4 : 2;
  width_ = std::min(native_width_ * registers, kMaxWidth);
}

void LoopNest::add_breaks_of(const ir::Node& node) {
  if (!plan::is_fusible(node.op) || node.op == Op::iota || node.op == Op::reshape) return;
  if (node.op == Op::pad || node.op == Op::gather || node.op == Op::gather_along) {
    has_borders_ |= node.op == Op::pad;
    for (const std::int64_t stride : strides_of(node.result()->type.shape)) add_break(stride);
    return;
  }
  const std::size_t mapped = ir::is_elementwise(node.op) ? node.operands.size() : 1;
  for (std::size_t operand = 0; operand < mapped; ++operand) {
    for (const std::int64_t offset : Layout::of_operand(node, operand).breaks()) add_break(offset);
  }
}

/// A break that does not nest with the earlier ones is left out, and its layout then divides at run time.
void LoopNest::add_break(std::int64_t offset) {
  const auto above = std::ranges::lower_bound(breaks_, offset);
  if (offset <= 1 || above == breaks_.end() || *above == offset || *above % offset != 0) return;
  if (above == breaks_.begin() || offset % *(above - 1) == 0) breaks_.insert(above, offset);
}

/// The lengths of a range's rows, of its rows of rows and so on, up to its count.
std::vector<std::int64_t> LoopNest::row_lengths(Range range) const {
  std::vector<std::int64_t> lengths;
  for (const std::int64_t offset : breaks_) {
    if (offset > range.stride && offset < range.count * range.stride) lengths.push_back(offset / range.stride);
  }
  lengths.push_back(range.count);
  return lengths;
}

int LoopNest::block(Range range, int width) const {
  std::int64_t whole_rows = 1;
  for (const std::int64_t length : row_lengths(range)) {
    if (length > width) {
      return static_cast<int>(whole_rows * std::bit_floor(static_cast<std::uint32_t>(width / whole_rows)));
    }
    whole_rows = length;
  }
  return static_cast<int>(whole_rows);
}

void LoopNest::sweep(Range range, int width, Body body) const {
  const int lanes = block(range, width);
  std::vector<std::int64_t> lengths = row_lengths(range);
  int whole_rows = 1;
  for (; lengths.size() > 1 && lengths.front() <= lanes; lengths.erase(lengths.begin())) {
    whole_rows = static_cast<int>(lengths.front());
  }
  if (lengths.size() == 1 && is_open(range.count)) return sweep_open(range.count, lanes, whole_rows, body);
  sweep_rows(lengths, 0, lanes, body);
}

bool LoopNest::is_open(std::int64_t count) const { return rows_ != nullptr && plan::is_nominal(count); }

llvm::Value* LoopNest::in_this_run(std::int64_t count) const {
  return code_.CreateNSWMul(rows_, code_.integer(count / plan::kNominalRows));
}

/// What the last whole block leaves is taken `unit` at a time.
void LoopNest::sweep_open(std::int64_t count, int block, int unit, Body body) const {
  code_.in_pieces(in_this_run(count), {block, unit}, [&](llvm::Value* number, std::int64_t size) {
    body(Index::variable(number, 0, count / size - 1) * size, static_cast<int>(size));
  });
}

void LoopNest::each(Range range, llvm::function_ref<void(const Index&)> body) const {
  sweep(range, 1, [&](const Index& position, int) { body(position); });
}

void LoopNest::sweep_rows(llvm::ArrayRef<std::int64_t> lengths, const Index& start, int block, Body body) const {
  if (lengths.size() > 1) {
    const llvm::ArrayRef<std::int64_t> inner = lengths.drop_back();
    repeat(0, lengths.back() / inner.back(),
           [&](const Index& row) { sweep_rows(inner, start + row * inner.back(), block, body); });
    return;
  }
  const std::int64_t blocks = lengths[0] / block;
  const auto full_block = [&](const Index& number) { body(start + number * block, block); };
  // With the first and the last block apart, the ranges of the others prove that they meet no padding.
  const std::int64_t first = has_borders_ && block > 1 ? 1 : 0;
  const std::int64_t last = std::max(first, blocks - first);
  repeat(0, first, full_block);
  repeat(first, last, full_block);
  repeat(last, blocks, full_block);
  if (const auto rest = static_cast<int>(lengths[0] % block); rest > 0) body(start + blocks * block, rest);
}

void LoopNest::repeat(std::int64_t begin, std::int64_t end, llvm::function_ref<void(const Index&)> body) const {
  if (tiny_ || end - begin <= 1) {
    for (std::int64_t number = begin; number < end; ++number) body(number);
    return;
  }
  const auto trip = [&](llvm::Value* number) { body(Index::variable(number, begin, end - 1)); };
  if (is_open(end)) return code_.loop_if_any(code_.integer(begin), in_this_run(end), trip);
  code_.loop(code_.integer(begin), code_.integer(end), trip);
}

}  // namespace graph::backends::jit
