#include "transforms/forward.h"

#include <algorithm>
#include <utility>

#include "ir/collective.h"
#include "operands/message.h"
#include "primitives/jvp.h"
#include "transforms/tape.h"
#include "transforms/transposition.h"

namespace graph::autodiff {

Operand Forward::apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  return std::move(apply_several(op, operands, attributes).front());
}

std::vector<Operand> Forward::apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  JvpContext context{op, attributes};
  for (const Operand& x : operands) {
    context.operands.push_back(unwrapped(x));
    context.tangents.push_back(owns(x) ? own_tangent(x) : Operand{});
  }
  context.results = definition(op).results > 1 || ir::is_collective(op)
                        ? apply_several_below(op, operands, attributes)
                        : std::vector{apply_below(op, operands, attributes)};
  const ops::Interception lower(below());
  const std::vector<Operand> tangents = tangents_of_results(context);
  for (std::size_t i = 0; i < tangents.size(); ++i) {
    if (!is_absent(tangents[i]))
      context.results[i] = result_with_tangent(std::move(context.results[i]), tangents[i], context.operands);
  }
  return std::move(context.results);
}

Operands Forward::attach(Operands results, const Operands& inputs, const CustomRule& rule) {
  results = attach_below(std::move(results), inputs, rule);
  if (std::ranges::none_of(inputs, [&](const Operand& x) { return owns(x); })) return results;
  const ops::Interception lower(below());
  Operands primals, tangents;
  for (const Operand& x : inputs) {
    primals.push_back(unwrapped(x));
    tangents.push_back(owns(x) ? tangent_of(x) : Operand{});
  }
  const auto backward = [&](const Operands& cotangents) { return rule(primals, results, cotangents); };
  const auto gradients = [](const Operands& at, const std::function<Operand(const Operands&)>& loss) {
    Tape tape;
    Operands watched;
    for (const Operand& x : at) watched.push_back(tape.watch(x));
    const Operand value = loss(watched);
    return tape.gradients({value}, {like(value, 1)}, watched, false);
  };
  const Transposed transposed = transpose_rule(results, tangents, backward, gradients);
  ops::require(transposed.is_linear, kNotLinear);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!is_absent(transposed.tangents[i]))
      results[i] = result_with_tangent(std::move(results[i]), transposed.tangents[i], primals);
  }
  return results;
}

Operand Forward::with_tangent(Operand x, Operand tangent) {
  if (frees_tangents_) {
    const ops::Interception none(nullptr);
    x.mark = mark_of(live_.add_for_good(x, std::move(tangent)));
  } else {
    wrap(x);
    tangents_.push_back(std::move(tangent));
  }
  return x;
}

Operand Forward::result_with_tangent(Operand x, Operand tangent, std::span<const Operand> operands) {
  if (!frees_tangents_ || detail::devices_in_use()) return with_tangent(std::move(x), std::move(tangent));
  // A view would keep its operand alive, and a loop of views every trip's.
  if (std::ranges::any_of(operands, [&](const Operand& each) { return x.array.shares_buffer_with(each.array); }))
    x.array.mutable_data();
  x.mark = mark_of(live_.add(x, std::move(tangent)));
  return x;
}

Operand Forward::own_tangent(const Operand& x) const {
  return frees_tangents_ ? live_.find(x, entry_of(x)) : tangents_[entry_of(x)];
}

Operand Forward::tangent_of(const Operand& x) const { return owns(x) ? own_tangent(x) : zeros(ops::named_type(x)); }

}  // namespace graph::autodiff
