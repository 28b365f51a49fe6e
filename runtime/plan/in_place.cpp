#include "plan/in_place.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "plan/expression.h"

namespace graph::plan {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// What a window takes of one axis. Its start is a number, or else a value that is clamped to the axis, or is unknown.
struct Span {
  Size length;
  std::optional<std::int64_t> start = 0;
  const Value* named_start = nullptr;

  void narrow(const Value* offset, const Size& part, bool is_whole_axis) {
    if (part == length) return;
    const std::optional<std::int64_t> known = passes::constant_scalar<std::int64_t>(offset);
    if (start && known && length.is_fixed() && part.is_fixed()) {
      *start += std::clamp<std::int64_t>(*known, 0, length.fixed() - part.fixed());
    } else {
      start.reset();
      named_start = is_whole_axis ? offset : nullptr;
    }
    length = part;
  }

  bool misses(const Span& other) const {
    return start && other.start &&
           (*start + length.fixed() <= *other.start || *other.start + other.length.fixed() <= *start);
  }

  bool equals_or_misses(const Span& other) const {
    const bool starts_alike = start ? start == other.start : named_start != nullptr && named_start == other.named_start;
    return length == other.length && (starts_alike || length == 1);
  }
};

using Window = std::vector<Span>;

class Analysis {
 public:
  Analysis(const Plan& plan, const Node& update) : plan_(plan), update_(update), target_(update.operands[0]) {
    written_ =
        narrowed(whole(), plan.shape(target_), std::span(update.operands).subspan(2), plan.shape(source())).value();
  }

  bool run() const { return is_safe(source(), true); }

 private:
  const Value* source() const { return update_.operands[1]; }
  bool is_computed_here(const Value* value) const {
    return value->node != nullptr && (value == source() || plan_.is_fused(value));
  }

  Window whole() const {
    Window window;
    for (const std::int64_t size : target_->type.shape) window.push_back({size});
    return window;
  }

  /// Nothing if a reshape has made `shape` differ from the window's by more than axes of size 1.
  std::optional<Window> narrowed(Window window, const Sizes& shape, std::span<Value* const> starts,
                                 const Sizes& part) const {
    std::size_t own = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      while (own < window.size() && window[own].length == 1) ++own;
      if (own == window.size() || window[own].length != shape[axis]) return std::nullopt;
      window[own].narrow(starts[axis], part[axis], shape[axis] == target_->type.shape[own]);
      ++own;
    }
    return window;
  }

  /// If the value is a window of the target, with its elements in their order.
  std::optional<Window> window_of(const Value* value) const {
    if (value == target_) return whole();
    if (!is_computed_here(value) || (value->node->op != Op::slice && value->node->op != Op::reshape))
      return std::nullopt;
    const Node& node = *value->node;
    std::optional<Window> window = window_of(node.operands[0]);
    if (!window || node.op == Op::reshape) return window;
    const auto starts = std::span(node.operands).subspan(1);
    if (!std::ranges::all_of(starts, [&](const Value* start) { return is_safe(start, false); })) return std::nullopt;
    return narrowed(std::move(*window), plan_.shape(node.operands[0]), starts, plan_.shape(value));
  }

  /// An `aligned` value's elements go to the window in their order.
  bool is_safe(const Value* value, bool aligned) const {
    if (const std::optional<Window> read = window_of(value)) {
      for (std::size_t axis = 0; axis < read->size(); ++axis) {
        if ((*read)[axis].misses(written_[axis])) return true;
        aligned = aligned && (*read)[axis].equals_or_misses(written_[axis]);
      }
      return aligned;
    }
    if (!is_computed_here(value)) return true;
    const Node& node = *value->node;
    for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
      if (repeats_first_operand(node, operand)) continue;
      const bool keeps_order =
          keeps_elements(node, operand) && plan_.count(node.operands[operand]) == plan_.count(value);
      if (!is_safe(node.operands[operand], aligned && keeps_order)) return false;
    }
    return true;
  }

  const Plan& plan_;
  const Node& update_;
  const Value* target_;
  Window written_;
};

}  // namespace

bool can_update_in_place(const Plan& plan, const ir::Node& update) {
  // A slot hands its array over before the step reads anything.
  if (update.op != Op::update || is_open(update.operands[0]) || plan.is_called(update)) return false;
  return Analysis(plan, update).run();
}

bool leaves_thin_frame(const ir::Node& update) {
  constexpr std::int64_t kLeastElements = 256;
  const auto is_known = [](const Value* start) { return passes::constant_scalar<std::int64_t>(start).has_value(); };
  if (update.op != Op::update || ir::has_open_type(update)) return false;
  const std::int64_t window = elements(update.operands[1]);
  return window >= kLeastElements && 2 * window >= elements(update.result()) &&
         std::ranges::all_of(std::span(update.operands).subspan(2), is_known);
}

}  // namespace graph::plan
