#include "backends/jit/codegen/loop_nest.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace graph::backends::jit {
namespace {

using ir::Op;

constexpr int kMaxWidth = 64;
/// Up to this much work per element, a block is four registers wide; up to the second, two.
constexpr int kLightWork = 10;
constexpr int kModerateWork = 40;
/// A loop with this many trips can be shared evenly enough.
constexpr std::int64_t kEnoughTrips = 32;
/// What the blocks leave of an open row is taken in steps that are this much narrower.
constexpr int kNarrowing = 4;

/// Whether it makes a number of a boolean that has been computed.
bool counts_conditions(const ir::Node* node) {
  const ir::Value* operand = node->op == Op::cast ? node->operands[0] : nullptr;
  return operand != nullptr && operand->type.dtype == boolean && operand->node != nullptr &&
         (operand->node->op == Op::bit_and || operand->node->op == Op::bit_or);
}

bool properly_divides(const Size& part, const Size& whole) { return part != whole && whole.over(part).has_value(); }

bool is_below(const Size& a, const Size& b) {
  return a.is_fixed() && b.is_fixed() ? a.fixed() < b.fixed() : properly_divides(a, b);
}

Size quotient(const Size& a, const Size& b) {
  return a.is_fixed() && b.is_fixed() ? a.fixed() / b.fixed() : a.over(b).value();
}

}  // namespace

LoopNest::LoopNest(const Elements& elements, const plan::Expression& expression, const Size& size, bool tiny,
                   const Sizes& breaks)
    : code_(elements.code()), tiny_(tiny), breaks_{size} {
  if (tiny) {
    if (!expression.nodes.empty()) width_ = elements.tiny_lanes(expression.nodes.front()->result());
    if (expression.nodes.empty() && !expression.reads.empty())
      width_ = elements.tiny_lanes(expression.reads.front().value);
    return;
  }
  for (const Size& offset : breaks) add_break(offset);
  for (const ir::Node* node : expression.nodes) add_breaks_of(elements, *node);
  native_width_ = code_.target().vector_bytes / static_cast<int>(expression.widest_element());
  int registers = 1;
  if (expression.work <= kModerateWork) registers = expression.work <= kLightWork ? 4 : 2;
  // LLVM would narrow the comparisons of several registers into one, only to widen them again.
  if (!code_.target().has_masks() && std::ranges::any_of(expression.nodes, counts_conditions)) registers = 1;
  width_ = std::min(native_width_ * registers, kMaxWidth);
}

void LoopNest::add_breaks_of(const Elements& elements, const ir::Node& node) {
  const bool picks_rows = node.op == Op::concat && elements.plan().is_fused(node.result());
  if (!(plan::is_fusible(node.op) || picks_rows) || node.op == Op::iota || elements.only_reshapes(node)) return;
  if (node.op == Op::pad || node.op == Op::gather || node.op == Op::gather_along || picks_rows) {
    has_borders_ |= node.op == Op::pad;
    for (const Size& stride : strides_of(elements.shape(node.result()))) add_break(stride);
    return;
  }
  const std::size_t mapped = ir::is_elementwise(node.op) ? node.operands.size() : 1;
  for (std::size_t operand = 0; operand < mapped; ++operand) {
    for (const Size& offset : elements.layout_of(node, operand).breaks()) add_break(offset);
  }
}

/// A break that does not nest with the earlier ones is left out, and its layout then divides at run time.
void LoopNest::add_break(const Size& offset) {
  if (offset == 0 || offset == 1) return;
  const auto above =
      std::ranges::find_if_not(breaks_, [&](const Size& each) { return properly_divides(each, offset); });
  if (above != breaks_.end() && properly_divides(offset, *above)) breaks_.insert(above, offset);
}

Sizes LoopNest::row_lengths(const Range& range) const {
  Sizes lengths;
  for (const Size& offset : breaks_) {
    if (is_below(range.stride, offset) && is_below(offset, range.count * range.stride)) {
      lengths.push_back(quotient(offset, range.stride));
    }
  }
  lengths.push_back(range.count);
  return lengths;
}

int LoopNest::block(const Range& range, int width) const {
  std::int64_t whole_rows = 1;
  for (const Size& length : row_lengths(range)) {
    if (!length.is_fixed() || length.fixed() > width) {
      return static_cast<int>(whole_rows * std::bit_floor(static_cast<std::uint32_t>(width / whole_rows)));
    }
    whole_rows = length.fixed();
  }
  return static_cast<int>(whole_rows);
}

std::optional<std::int64_t> LoopNest::Loops::trips(std::size_t level) const {
  const Size count = level > 0 ? quotient(lengths[level], lengths[level - 1]) : lengths[0];
  return count.is_fixed() ? std::optional(count.fixed() / (level > 0 ? 1 : block)) : std::nullopt;
}

LoopNest::Loops LoopNest::loops_of(const Range& range, int width) const {
  Loops loops{.block = block(range, width), .lengths = row_lengths(range)};
  Sizes& lengths = loops.lengths;
  for (; lengths.size() > 1 && lengths.front().is_fixed() && lengths.front().fixed() <= loops.block;
       lengths.erase(lengths.begin())) {
    loops.unit = static_cast<int>(lengths.front().fixed());
  }
  // Sharing an outer loop gives each thread one stretch of memory.
  const auto trips = [&](std::size_t level) { return loops.trips(level).value_or(kEnoughTrips); };
  for (std::size_t level = 1; level < lengths.size(); ++level) {
    if (trips(level) < std::min(kEnoughTrips, trips(loops.shared))) continue;
    loops.fallback =
        !loops.trips(level) && trips(loops.shared) >= kEnoughTrips ? std::optional(loops.shared) : std::nullopt;
    loops.shared = level;
  }
  loops.parts.resize(lengths.size());
  return loops;
}

std::int64_t LoopNest::most_pieces(const Range& range, int width) const {
  const Loops loops = loops_of(range, width);
  return loops.trips(loops.shared).value_or(std::numeric_limits<std::int64_t>::max());
}

/// Without the borders of a fixed row, and what its blocks leave.
llvm::Value* LoopNest::trips_in_run(const Loops& loops, std::size_t level) const {
  if (level > 0) return code_.size(quotient(loops.lengths[level], loops.lengths[level - 1]));
  if (const auto trips = loops.trips(0))
    return code_.integer(std::max<std::int64_t>(*trips - 2 * border_blocks(loops), 0));
  return code_.CreateUDiv(code_.size(loops.lengths[0]), code_.integer(loops.block));
}

void LoopNest::divide_trips(Loops& loops, const Share& share) const {
  const auto divide = [&](std::size_t level, llvm::Value* is_shared) {
    llvm::Value* all = trips_in_run(loops, level);
    const Stretch own = share.of(code_, all);
    const auto if_shared = [&](llvm::Value* part, llvm::Value* whole) {
      return is_shared == code_.getTrue() ? part : code_.CreateSelect(is_shared, part, whole);
    };
    loops.parts[level] = {{if_shared(own.begin, code_.integer(0)), if_shared(own.end, all)},
                          if_shared(share.has_first(code_), code_.getTrue()),
                          if_shared(share.has_last(code_), code_.getTrue())};
  };
  if (!loops.fallback) return divide(loops.shared, code_.getTrue());
  llvm::Value* enough = code_.lesser(trips_in_run(loops, *loops.fallback), code_.integer(kEnoughTrips));
  llvm::Value* has_enough = code_.CreateICmpSGE(trips_in_run(loops, loops.shared), enough);
  divide(loops.shared, has_enough);
  divide(*loops.fallback, code_.CreateNot(has_enough));
}

void LoopNest::sweep(const Range& range, int width, Body body) const {
  Loops loops = loops_of(range, width);
  if (range.share != nullptr) divide_trips(loops, *range.share);
  sweep_rows(loops, loops.lengths.size() - 1, 0, body);
}

void LoopNest::each(const Range& range, llvm::function_ref<void(const Index&)> body) const {
  sweep(range, 1, [&](const Index& position, int) { body(position); });
}

void LoopNest::sweep_rows(const Loops& loops, std::size_t level, const Index& start, Body body) const {
  if (level == 0) return loops.trips(0) ? sweep_fixed_row(loops, start, body) : sweep_open_row(loops, start, body);
  repeat(0, quotient(loops.lengths[level], loops.lengths[level - 1]), loops.parts[level],
         [&](const Index& row) { sweep_rows(loops, level - 1, start + row * loops.lengths[level - 1], body); });
}

void LoopNest::sweep_fixed_row(const Loops& loops, const Index& start, Body body) const {
  const std::optional<Part>& part = loops.parts[0];
  const std::int64_t length = loops.lengths[0].fixed(), trips = length / loops.block;
  const auto full_block = [&](const Index& number) { body(start + number * loops.block, loops.block); };
  // With the first and the last block apart, the ranges of the others prove that they meet no padding.
  const std::int64_t first = border_blocks(loops);
  const std::int64_t last = std::max(first, trips - first);
  const auto head = [&] { repeat(0, first, std::nullopt, full_block); };
  const auto tail = [&] {
    repeat(last, trips, std::nullopt, full_block);
    if (const auto rest = static_cast<int>(length % loops.block)) body(start + trips * loops.block, rest);
  };
  part ? code_.when(part->has_first, head) : head();
  repeat(first, last, part, full_block);
  part ? code_.when(part->has_last, tail) : tail();
}

/// It counts in units, so that a position is known to be a multiple of the rows within it.
void LoopNest::sweep_open_row(const Loops& loops, const Index& start, Body body) const {
  const std::optional<Part>& part = loops.parts[0];
  const Size units = quotient(loops.lengths[0], loops.unit);
  const auto whole_steps = [&](int step) { return code_.CreateUDiv(code_.size(units), code_.integer(step)); };
  const auto cover = [&](const Stretch& steps, int step) {
    code_.loop_if_any(steps.begin, steps.end, [&](llvm::Value* number) {
      const std::optional<Size> all = units.over(step);
      const Index first = all ? Index::variable(number, 0, *all - 1) * step
                              : Index::variable(code_.CreateNSWMul(number, code_.integer(step)), 0, units - step);
      body(start + first * loops.unit, step * loops.unit);
    });
  };
  const int widest = loops.block / loops.unit;
  cover(part ? part->trips : Stretch{code_.integer(0), whole_steps(widest)}, widest);
  const auto tail = [&] {
    for (int wider = widest; !units.over(wider);) {
      const int step = wider == widest && wider > 2 * kNarrowing
                           ? wider / kNarrowing
                           : static_cast<int>(std::gcd<std::int64_t>(wider, units.factor()));
      cover({code_.CreateNSWMul(whole_steps(wider), code_.integer(wider / step)), whole_steps(step)}, step);
      wider = step;
    }
  };
  part ? code_.when(part->has_last, tail) : tail();
}

void LoopNest::repeat(std::int64_t begin, const Size& end, const std::optional<Part>& part,
                      llvm::function_ref<void(const Index&)> body) const {
  if (end.is_fixed() && end.fixed() <= begin) return;
  if (!part && (tiny_ || end == begin + 1)) {
    for (std::int64_t number = begin; number < end.fixed(); ++number) body(number);
    return;
  }
  const auto trip = [&](llvm::Value* number) { body(Index::variable(number, begin, end - 1)); };
  llvm::Value* first = code_.integer(begin);
  if (part)
    return code_.loop_if_any(code_.CreateNSWAdd(first, part->trips.begin), code_.CreateNSWAdd(first, part->trips.end),
                             trip);
  end.is_fixed() ? code_.loop(first, code_.size(end), trip) : code_.loop_if_any(first, code_.size(end), trip);
}

}  // namespace graph::backends::jit
