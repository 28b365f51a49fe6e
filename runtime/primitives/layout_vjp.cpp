// Primitives that move elements without indices.
#include <array>
#include <utility>
#include <vector>

#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

Operand window(const Operand& x, const Shape& starts, const Shape& extent) {
  std::vector<Operand> operands{x};
  for (const Size start : starts) operands.push_back(value_of(start));
  return apply_all(Op::slice, operands, {.shape = extent});
}

void of_broadcast(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
}

void of_reshape(VjpContext& s, Operand g) {
  s.add(0, [&] {
    // Moved on, so that an indexed write further back is undone in place.
    if (shape(g) == s.type(0).shape) return std::move(g);
    return apply_all(Op::reshape, {&g, 1}, {.shape = s.type(0).shape});
  });
}

void of_transpose(VjpContext& s, Operand g) {
  Shape inverse = s.attributes.axes;
  for (std::size_t axis = 0; axis < inverse.size(); ++axis)
    inverse[s.attributes.axes[axis]] = static_cast<std::int64_t>(axis);
  s.add(0, [&] { return transpose(g, inverse); });
}

void of_flip(VjpContext& s, Operand g) {
  s.add(0, [&] { return along(Op::flip, g, s.attributes.axis); });
}

void of_pad(VjpContext& s, Operand g) {
  s.add(0, [&] { return window(g, s.attributes.axes, s.type(0).shape); });
}

void of_concat(VjpContext& s, Operand g) {
  Shape starts(std::vector<int>(rank(g)));
  for (std::size_t part = 0; part < s.count(); ++part) {
    s.add(part, [&] { return window(g, starts, s.type(part).shape); });
    starts[s.attributes.axis] = combined(Op::add, starts[s.attributes.axis], s.type(part).shape[s.attributes.axis]);
  }
}

void of_resize(VjpContext& s, Operand g) {
  s.add(0, [&] { return resize(g, s.type(0).shape); });
}

constexpr std::array kRules{
    Rule{Op::resize, Reads::nothing, of_resize},   Rule{Op::broadcast, Reads::nothing, of_broadcast},
    Rule{Op::reshape, Reads::nothing, of_reshape}, Rule{Op::transpose, Reads::nothing, of_transpose},
    Rule{Op::flip, Reads::nothing, of_flip},       Rule{Op::pad, Reads::nothing, of_pad},
    Rule{Op::concat, Reads::nothing, of_concat},
};

}  // namespace

std::span<const Rule> layout_rules() { return kRules; }

}  // namespace graph::autodiff
