// Nodes that bring their own results or rules: calls, and effects that give something back.
#include "passes/optimise.h"
#include "support/backend_under_test.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/recording_host.h"
#include "transforms/reverse.h"

namespace graph::test {
namespace {

using ir::Op;
using ir::Value;
using Numbers = std::vector<double>;

Outcome run(std::unique_ptr<ir::Graph> graph, const std::vector<ir::Array>& inputs) {
  passes::optimise(*graph);
  const std::size_t results = graph->result_types.size();
  const char* backend = GENERATE("interpreter", "jit");
  return run_recorded(*backend_under_test(backend).compile(std::move(graph)), inputs, results);
}

/// x^4, by a loop.
std::shared_ptr<const ir::Graph> fourth_power() {
  GraphBuilder b;
  Value* x = b.input(f64, {2});
  return b.build(b.counted_loop(
      b.index(3), {x}, [&](Value*, const Values& so_far) -> Values { return {b.op(Op::multiply, {so_far[0], x})}; }));
}

/// Calls it on each of two trips of a loop.
std::unique_ptr<ir::Graph> twice(const ir::Callee& callee) {
  GraphBuilder b;
  Value* x = b.input(f64, {2});
  return b.build(b.counted_loop(b.index(2), {x}, [&](Value*, const Values& so_far) {
    return b.call(std::make_shared<ir::Callee>(callee), so_far);
  }));
}

TEST_CASE("a call runs its callee") {
  CHECK(elements_of<double>(run(twice({fourth_power()}), {array_of<double>({1, 2})}).results[0]) == Numbers{1, 65536});
}

TEST_CASE("a call without a rule has the derivatives of its body, and saves nothing from inside it") {
  std::unique_ptr<ir::Graph> first = autodiff::backward_graph(*twice({fourth_power()}), {true});
  // Which way each trip ended, the call's operand, and that operand once more, to hide it from the passes.
  CHECK(first->stack_count == 3);
  std::unique_ptr<ir::Graph> second = autodiff::backward_graph(*first, {true, false});
  const ir::Array x = array_of<double>({1, 2}), ones = array_of<double>({1, 1});
  CHECK(elements_of<double>(run(std::move(first), {x, ones}).results[0]) == Numbers{16, 16 << 15});
  CHECK(elements_of<double>(run(std::move(second), {x, ones, ones}).results[0]) == Numbers{240, 240 << 14});
}

TEST_CASE("a call's own rule replaces the derivative of its body") {
  GraphBuilder rule;
  Value *operand = rule.input(f64, {2}), *result = rule.input(f64, {2}), *cotangent = rule.input(f64, {2});
  Value* own = rule.op(Op::multiply, {cotangent, rule.op(Op::add, {operand, result})});
  const ir::Callee callee{fourth_power(), std::make_shared<ir::Callee>(ir::Callee{rule.build({own})})};
  const Outcome outcome =
      run(autodiff::backward_graph(*twice(callee), {true}), {array_of<double>({1, 2}), array_of<double>({1, 1})});
  CHECK(elements_of<double>(outcome.results[0]) == Numbers{2 * 2, (2 + 16) * (16 + 65536)});
}

TEST_CASE("a host call's results go on in the graph, and it happens even if nothing uses them") {
  const Shape shape = GENERATE(Shape{2}, Shape{40}, Shape{ir::kOpen});
  const std::size_t size = shape[0] == 2 ? 2 : 40;
  GraphBuilder b;
  Value* x = b.input(f64, shape);
  b.host_call({x}, {x->type});
  const Values last = b.counted_loop(b.index(3), {x}, [&](Value* trip, const Values& so_far) -> Values {
    const Values given = b.host_call({trip, b.op(Op::add, {so_far[0], so_far[0]})}, {trip->type, x->type})->results;
    return {b.op(Op::add, {given[1], b.op(Op::cast, {given[0]}, {.dtype = f64})})};
  });
  const Outcome outcome = run(b.build(last), {array_of(Numbers(size, 1))});
  CHECK(outcome.events.size() == 4);
  CHECK(elements_of<double>(outcome.results[0]) == Numbers(size, ((2 + 0) * 2 + 1) * 2 + 2));
}

}  // namespace
}  // namespace graph::test
