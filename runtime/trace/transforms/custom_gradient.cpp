#include <algorithm>
#include <memory>

#include "graph/transforms.hpp"
#include "ir/copy.h"
#include "operands/broadcasting.h"
#include "operands/splits.h"
#include "primitives/vjp.h"
#include "trace/transforms/aside.h"
#include "transforms/transform.h"

namespace graph::detail {
namespace {

using namespace ops;
using autodiff::can_have_cotangent;
using autodiff::Operands;
using Values = std::vector<ir::Value*>;

constexpr const char* kOp = "custom_gradient";

Operands operands_in(const Leaves& leaves) {
  Operands all;
  for (const Tensor* leaf : leaves.tensors) all.push_back(read(*leaf, kOp));
  return all;
}

std::vector<Tensor> tensors_of(const Operands& operands) {
  std::vector<Tensor> all;
  for (const Operand& each : operands) all.push_back(make_tensor(each));
  return all;
}

/// What the user's function gives, checked and in the inputs' types.
autodiff::CustomRule checked_rule(std::shared_ptr<BackwardFunction> backward, const std::string& structure) {
  return [backward = std::move(backward), wanted = Leaves{{}, structure}](
             const Operands& inputs, const Operands& results, const Operands& cotangents) {
    const LeafValues found = backward->run(tensors_of(inputs), tensors_of(results), tensors_of(cotangents));
    wanted.require_structure(kOp, "what the backward function gives", found.structure);
    Operands parts(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!can_have_cotangent(type(inputs[i]))) continue;
      const Operand part = read_as(found.tensors[i], kOp, dtype(inputs[i]));
      // A scalar fills, so that 0 serves for any argument.
      require_sizes(rank(part) == 0 ? constant(true, boolean) : are_equal(shape(part), shape(inputs[i])), kOp,
                    ": the backward function gives shape ", shape(part), " for an argument of shape ",
                    shape(inputs[i]));
      parts[i] =
          with_weakness(rank(part) == 0 ? broadcast(part, shape(inputs[i])) : conformed(part, shape(inputs[i])), false);
    }
    return parts;
  };
}

/// A call that gives its first operands, and has the traced rule for its derivative.
Operands attach_in_graph(const Operands& results, const Operands& inputs, const autodiff::CustomRule& rule) {
  trace::Trace& trace = trace::Trace::current();
  const ir::Location location = trace.location();
  Values operands, of_rule;
  const auto aliases = [&](const Operands& models, Values& list, bool stops_gradient) {
    Operands all;
    for (const Operand& each : models) list.push_back(all.emplace_back(trace.alias(each, stops_gradient)).staged);
    return all;
  };
  aliases(results, operands, true);
  const Operands given = aliases(inputs, operands, false), own_results = aliases(results, of_rule, true);
  Operands cotangents;
  for (const Operand& result : results) {
    cotangents.push_back(trace.alias(autodiff::zeros(named_type(result)), true));
    if (can_have_cotangent(type(result))) of_rule.push_back(cotangents.back().staged);
  }
  trace::Aside backward = trace::trace_aside(trace, [&] {
    Operands parts = rule(given, own_results, cotangents);
    std::erase_if(parts, autodiff::is_absent);
    return parts;
  });
  if (!backward.is_pure) {
    raise(kOp, ": in a graph function the backward function must return, and may write only its own locals");
  }

  Values known = operands;
  known.insert(known.end(), of_rule.begin(), of_rule.end());
  const std::size_t listed = known.size(), without_captures = operands.size();
  trace::graph_of(backward, known, location);
  operands.insert(operands.end(), known.begin() + static_cast<std::ptrdiff_t>(listed), known.end());
  // The results and the captures get no gradient.
  Values parts;
  ir::Region zeros;
  auto next = backward.outputs.begin();
  ir::Region* const outer = std::exchange(trace.region, &zeros);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!can_have_cotangent(operands[i]->type)) continue;
    const bool is_argument = i >= results.size() && i < without_captures;
    parts.push_back(is_argument ? *next++ : trace.value_in(zeros, autodiff::zeros(named_type({{}, operands[i]}))));
  }
  trace.region = outer;
  backward.nodes.insert(backward.nodes.end(), zeros.nodes.begin(), zeros.nodes.end());
  of_rule.insert(of_rule.begin(), operands.begin(), operands.end());

  const auto vjp = std::make_shared<ir::Callee>(ir::Callee{ir::extract(backward.nodes, of_rule, parts, location)});
  const ir::Callee callee{ir::extract({}, operands, std::span(operands).first(results.size()), location), vjp};
  const ir::Node& call = *trace::Trace::append(
      *trace.region, trace.graph->make_call(std::make_shared<ir::Callee>(callee), operands, location));
  Operands attached;
  for (std::size_t i = 0; i < results.size(); ++i) {
    call.results[i]->dims = operands[i]->dims;
    attached.push_back(with_traits({{}, call.results[i]}, traits_of(results[i])));
  }
  return attached;
}

}  // namespace

void attach_gradient(const Leaves& results, const Leaves& arguments, BackwardFunction* backward) {
  const autodiff::CustomRule rule = checked_rule(std::shared_ptr<BackwardFunction>(backward), arguments.structure);
  Operands values = operands_in(results);
  for (Operand& value : values) value.mark = {};
  if (recorder != nullptr) {
    values = attach_in_graph(values, operands_in(arguments), rule);
  } else if (autodiff::Transform* top = autodiff::Transform::top()) {
    values = top->attach(std::move(values), operands_in(arguments), rule);
  }
  results.assign(tensors_of(values));
}

}  // namespace graph::detail
