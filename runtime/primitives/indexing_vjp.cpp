// These change a cotangent in place and only where the indices point, so a loop over a tensor's elements stays linear.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

constexpr Size kUsualLength = 4096;

Operand take_or_zeros(VjpContext& s, std::size_t position) {
  Operand cotangent = s.take(position);
  return is_absent(cotangent) ? zeros(s.type(position)) : cotangent;
}

/// A primitive of `x` and further operands. An initialiser list would keep a second hold on `x`.
Operand edit(Op op, const ir::Attributes& attributes, Operand x, std::vector<Operand> others) {
  others.insert(others.begin(), std::move(x));
  return apply_all(op, others, attributes);
}

/// `front`, and then the step's operands from `first` on.
std::vector<Operand> with_starts(std::vector<Operand> front, VjpContext& s, std::size_t first) {
  for (std::size_t position = first; position < s.count(); ++position) front.push_back(s.operand(position));
  return front;
}

void of_slice(VjpContext& s, Operand g) {
  Operand whole = s.take(0);
  if (is_absent(whole)) {
    whole = zeros(s.type(0));
  } else {
    g = sum_of(edit(Op::slice, {.shape = shape(g)}, whole, with_starts({}, s, 1)), g);
  }
  s.put(0, edit(Op::update, {}, std::move(whole), with_starts({g}, s, 1)));
}

void of_update(VjpContext& s, Operand g) {
  s.add(1, [&] { return edit(Op::slice, {.shape = s.type(1).shape}, g, with_starts({}, s, 2)); });
  s.add(0, [&] { return edit(Op::update, {}, std::move(g), with_starts({zeros(s.type(1))}, s, 2)); });
}

void of_gather(VjpContext& s, Operand g) {
  const Operand indices = s.operand(1);
  s.put(0, edit(Op::scatter_add, s.attributes, take_or_zeros(s, 0), {indices, g}));
}

void of_gather_along(VjpContext& s, Operand g) {
  const Shape whole = s.type(0).shape;
  const auto axis = static_cast<std::size_t>(s.attributes.axis);
  const Size outer = count(detail::dimensions(whole, 0, axis));
  const Size inner = count(detail::dimensions(whole, axis + 1, whole.size()));
  const auto scaled = [](const Operand& x, Size by) { return map(Op::multiply, x, value_of(by)); };
  const Operand lines =
      map(Op::add, scaled(reshape(iota(outer, i64), {outer, 1, 1}), combined(Op::multiply, whole[axis], inner)),
          iota(inner, i64));
  const Shape picks{outer, shape(g)[axis], inner};
  const Operand offsets = map(Op::add, lines, scaled(reshape(s.operand(1), picks), inner));
  Operand flat = flatten(take_or_zeros(s, 0));
  s.put(0, reshape(edit(Op::scatter_add, {}, std::move(flat), {offsets, reshape(g, picks)}), whole));
}

/// Whether each of these indices into an axis is the last with its value.
Operand is_last_write(const Operand& indices, Size axis_size) {
  const Operand flat = flatten(indices);
  const Size writes = shape(flat).front();
  const Operand turns = iota(writes, i64);
  // Comparing each pair is quicker for a few writes than a table of the whole axis.
  const Size length = is_open(axis_size) ? kUsualLength : axis_size;
  const Operand last =
      !is_open(writes) && writes < length / std::max<Size>(writes, 1)
          ? along(Op::reduce_max, select(map(Op::equal, insert_axis(flat, 1), flat), turns, constant(0, i64)), 1)
          : apply(Op::gather, {}, apply(Op::scatter, {}, filled(0, i64, {axis_size}), flat, turns), flat);
  return reshape(map(Op::equal, last, turns), shape(indices));
}

void of_scatter(VjpContext& s, Operand g) {
  const Operand indices = s.operand(1);
  s.add(2, [&] {
    const auto axis = static_cast<std::size_t>(s.attributes.axis);
    Operand lasts = is_last_write(indices, shape(g)[axis]);
    for (std::size_t later = axis + 1; later < rank(g); ++later) lasts = insert_axis(lasts, rank(lasts));
    return select(lasts, apply(Op::gather, s.attributes, g, indices), constant(0, dtype(g)));
  });
  s.add(0, [&] { return edit(Op::scatter, s.attributes, std::move(g), {indices, zeros(s.type(2))}); });
}

void of_scatter_add(VjpContext& s, Operand g) {
  s.add(2, [&] { return apply(Op::gather, s.attributes, g, s.operand(1)); });
  s.add(0, [&] { return std::move(g); });
}

constexpr std::array kRules{
    Rule{Op::slice, Reads::nothing, of_slice},     Rule{Op::update, Reads::nothing, of_update},
    Rule{Op::gather, Reads::nothing, of_gather},   Rule{Op::gather_along, Reads::nothing, of_gather_along},
    Rule{Op::scatter, Reads::nothing, of_scatter}, Rule{Op::scatter_add, Reads::nothing, of_scatter_add},
};

}  // namespace

std::span<const Rule> indexing_rules() { return kRules; }

}  // namespace graph::autodiff
