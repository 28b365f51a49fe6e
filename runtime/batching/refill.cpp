#include "batching/refill.h"

#include "operands/sizes.h"

namespace graph::batching {

using namespace ops;
using autodiff::staged;
using ir::Value;
using Values = std::vector<Value*>;

Operand lined_up(Value* mask, const Value* rows) {
  Dims shape = ir::dims_of(*mask);
  while (shape.size() < rows->type.shape.size()) shape.push_back(1);
  return reshape(staged(mask), shape);
}

Values emit_with_refill(autodiff::Emitter& emitter, const LoopState& items, std::int64_t lanes, const Trips& trips) {
  const auto value = [&](const Operand& x) { return emitter.value_of(x); };
  const auto integer = [](std::int64_t number) { return constant(number, i64); };
  const auto with_rows = [](const Value* x, std::int64_t rows) {
    return detail::with_dimension(ir::dims_of(*x), 0, rows);
  };
  const auto running_count = [](const Operand& mask) { return along(Op::cumsum, cast(mask, i64), 0); };
  const auto number_of = [](const Operand& mask) { return along(Op::reduce_sum, cast(mask, i64), 0); };
  // What is not to be written goes to one more row.
  const std::int64_t spare = items.mask->type.shape.front();
  const Operand places =
      select(staged(items.mask), map(Op::subtract, running_count(staged(items.mask)), integer(1)), integer(spare));
  const Operand queue = apply(Op::scatter, {}, filled(0, i64, {spare + 1}), places, iota(spare, i64));
  const Operand queued = number_of(staged(items.mask));

  Values first{value(filled(0, boolean, {lanes})), value(filled(0, i64, {lanes})), value(integer(0))};
  const std::size_t carries = first.size(), exits = carries + items.carries.size();
  for (const Value* each : items.carries) first.push_back(value(filled(0, each->type.dtype, with_rows(each, lanes))));
  for (Value* each : items.exits) {
    Operand rows = staged(each);
    Shape none;
    while (none.size() < each->type.shape.size()) none.push_back(0);
    first.push_back(value(apply_shaped(Op::pad, {&rows, 1}, with_rows(each, spare + 1), {.axes = none})));
  }
  ir::Node& loop = emitter.add(Op::loop, first);
  for (const Value* each : first) emitter.graph.add_argument(loop.regions.front(), each->type);
  const Values& carried = loop.regions.front().arguments;

  emitter.into(loop.regions.front().nodes, [&] {
    const Operand idle = map(Op::bit_not, staged(carried[0]));
    const Operand place = map(Op::add, running_count(idle), map(Op::subtract, staged(carried[2]), integer(1)));
    const Operand starts = map(Op::bit_and, idle, map(Op::less, place, queued));
    const Operand owners = select(starts, apply(Op::gather, {}, queue, place), staged(carried[1]));
    const Operand taken = map(Op::add, staged(carried[2]), number_of(starts));
    const Operand has_more = map(Op::less, taken, queued);
    const auto in_lanes = [&](Value* rows) { return apply(Op::gather, {}, staged(rows), owners); };

    LoopState before{value(map(Op::bit_or, staged(carried[0]), starts)), {}, {}, {}};
    for (Value* each : items.carries) {
      Value* kept = carried[carries + before.carries.size()];
      before.carries.push_back(value(select(lined_up(value(starts), kept), in_lanes(each), staged(kept))));
    }
    for (Value* each : items.invariants) before.invariants.push_back(value(in_lanes(each)));
    const LoopState after = trips(before, value(select(has_more, constant(lanes / 2, i32), constant(0, i32))));

    const Operand ends = map(Op::not_equal, staged(before.mask), staged(after.mask));
    const Operand rows = select(ends, owners, integer(spare));
    Values results, next{after.mask, value(owners), value(taken)};
    for (Value* each : after.exits)
      results.push_back(value(apply(Op::scatter, {}, staged(carried[exits + results.size()]), rows, staged(each))));
    next.insert(next.end(), after.carries.begin(), after.carries.end());
    next.insert(next.end(), results.begin(), results.end());
    emitter.when(has_more, [&] { emitter.jump(Op::repeat, loop, next); });
    emitter.jump(Op::leave, loop, results);
  });

  Values results;
  for (Value* each : items.exits) {
    std::vector operands{staged(emitter.graph.add_result(loop, first[exits + results.size()]->type))};
    operands.resize(1 + each->type.shape.size(), integer(0));
    results.push_back(value(apply_shaped(Op::slice, operands, each->type.shape)));
  }
  return results;
}

}  // namespace graph::batching
