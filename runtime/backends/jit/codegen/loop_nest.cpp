#include "backends/jit/codegen/loop_nest.h"

#include <algorithm>
#include <bit>

#include "backends/jit/codegen/layout.h"
#include "plan/open_types.h"

namespace graph::backends::jit {
namespace {

using ir::Op;

constexpr int kMaxWidth = 64;
/// Up to this much work per element, a block is four registers wide; up to the second, two.
constexpr int kLightWork = 10;
constexpr int kModerateWork = 40;
/// A loop with this many trips can be shared evenly enough.
constexpr std::int64_t kEnoughTrips = 32;

}  // namespace

LoopNest::LoopNest(Code& code, const plan::Expression& expression, std::int64_t size, bool tiny,
                   const std::vector<std::int64_t>& breaks, llvm::Value* rows)
    : code_(code), tiny_(tiny), rows_(rows), breaks_{size} {
  if (tiny) return;
  for (const std::int64_t offset : breaks) add_break(offset);
  for (const ir::Node* node : expression.nodes) add_breaks_of(*node);
  native_width_ = code.target().vector_bytes / static_cast<int>(expression.widest_element());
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

LoopNest::Loops LoopNest::loops_of(Range range, int width) const {
  Loops loops{.block = block(range, width), .lengths = row_lengths(range), .share = range.share};
  std::vector<std::int64_t>& lengths = loops.lengths;
  for (; lengths.size() > 1 && lengths.front() <= loops.block; lengths.erase(lengths.begin())) {
    loops.unit = static_cast<int>(lengths.front());
  }
  // Sharing an outer loop gives each thread one stretch of memory.
  for (std::size_t level = 1; level < lengths.size(); ++level) {
    if (loops.trips(level) >= std::min(kEnoughTrips, loops.trips(loops.shared))) loops.shared = level;
  }
  return loops;
}

std::int64_t LoopNest::most_pieces(Range range, int width) const {
  const Loops loops = loops_of(range, width);
  return loops.trips(loops.shared);
}

void LoopNest::sweep(Range range, int width, Body body) const {
  const Loops loops = loops_of(range, width);
  if (loops.lengths.size() == 1 && is_open(range.count)) return sweep_open(loops, body);
  sweep_rows(loops, loops.lengths.size() - 1, 0, body);
}

bool LoopNest::is_open(std::int64_t count) const { return rows_ != nullptr && plan::is_nominal(count); }

llvm::Value* LoopNest::in_this_run(std::int64_t count) const {
  return code_.CreateNSWMul(rows_, code_.integer(count / plan::kNominalRows));
}

/// What the last whole block leaves is taken a unit at a time.
void LoopNest::sweep_open(const Loops& loops, Body body) const {
  const std::int64_t nominal = loops.lengths[0];
  const auto cover = [&](const Stretch& numbers, int size) {
    code_.loop_if_any(numbers.begin, numbers.end,
                      [&](llvm::Value* number) { body(Index::variable(number, 0, nominal / size - 1) * size, size); });
  };
  llvm::Value* count = in_this_run(nominal);
  llvm::Value* blocks = code_.CreateUDiv(count, code_.integer(loops.block));
  cover(loops.share != nullptr ? loops.share->of(code_, blocks) : Stretch{code_.integer(0), blocks}, loops.block);
  if (loops.unit == loops.block) return;
  llvm::Value* units = code_.CreateUDiv(count, code_.integer(loops.unit));
  if (loops.share != nullptr) units = code_.CreateSelect(loops.share->has_last(code_), units, code_.integer(0));
  cover({code_.CreateNSWMul(blocks, code_.integer(loops.block / loops.unit)), units}, loops.unit);
}

void LoopNest::each(Range range, llvm::function_ref<void(const Index&)> body) const {
  sweep(range, 1, [&](const Index& position, int) { body(position); });
}

void LoopNest::sweep_rows(const Loops& loops, std::size_t level, const Index& start, Body body) const {
  const Share* share = loops.share_at(level);
  const std::int64_t trips = loops.trips(level);
  if (level > 0) {
    repeat(0, trips, share,
           [&](const Index& row) { sweep_rows(loops, level - 1, start + row * loops.lengths[level - 1], body); });
    return;
  }
  const auto full_block = [&](const Index& number) { body(start + number * loops.block, loops.block); };
  // With the first and the last block apart, the ranges of the others prove that they meet no padding.
  const std::int64_t first = has_borders_ && loops.block > 1 ? 1 : 0;
  const std::int64_t last = std::max(first, trips - first);
  const auto head = [&] { repeat(0, first, nullptr, full_block); };
  const auto tail = [&] {
    repeat(last, trips, nullptr, full_block);
    if (const auto rest = static_cast<int>(loops.lengths[0] % loops.block)) body(start + trips * loops.block, rest);
  };
  share != nullptr ? code_.when(share->has_first(code_), head) : head();
  repeat(first, last, share, full_block);
  share != nullptr ? code_.when(share->has_last(code_), tail) : tail();
}

void LoopNest::repeat(std::int64_t begin, std::int64_t end, const Share* share,
                      llvm::function_ref<void(const Index&)> body) const {
  if (end <= begin) return;
  if (share == nullptr && (tiny_ || end - begin == 1)) {
    for (std::int64_t number = begin; number < end; ++number) body(number);
    return;
  }
  const auto trip = [&](llvm::Value* number) { body(Index::variable(number, begin, end - 1)); };
  llvm::Value* first = code_.integer(begin);
  llvm::Value* last = is_open(end) ? in_this_run(end) : code_.integer(end);
  if (share == nullptr) return is_open(end) ? code_.loop_if_any(first, last, trip) : code_.loop(first, last, trip);
  const Stretch part = share->of(code_, code_.CreateNSWSub(last, first));
  code_.loop_if_any(code_.CreateNSWAdd(first, part.begin), code_.CreateNSWAdd(first, part.end), trip);
}

}  // namespace graph::backends::jit
