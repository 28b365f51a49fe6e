#include "ir/verifier.h"

#include "graph/error.hpp"
#include "support/catch.h"
#include "support/graph_builder.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using ir::Node;
using ir::Op;
using ir::Value;

/// A valid graph with a node of each kind, for tests to break.
struct Sample {
  Sample() {
    sum = b.op(Op::add, {x, x})->node;
    print = b.print("sum", {sum->result()});
    check = b.check(flag, "failed", {x});
    store = b.store(0, x);
    const auto if_true = [&](Node* self) { b.leave(self, {inner = b.op(Op::negate, {x})}); };
    branch = b.branch(flag, {x->type}, if_true, [&](Node* self) { b.leave(self, {x}); });
    loop = b.loop({branch->result()}, {x->type}, [&](Node* self, const Values& carried) {
      test = b.when(flag, [&] { b.leave(self, carried); });
      b.repeat(self, carried);
    });
    b.finish(loop->results);
  }

  std::string complaint() {
    try {
      ir::verify(b.graph());
    } catch (const InternalError& error) {
      return error.what();
    }
    return {};
  }

  std::vector<Node*>& body() { return b.graph().body.nodes; }
  static Node* terminator(const Node* owner, std::size_t region = 0) { return owner->regions[region].nodes.back(); }

  GraphBuilder b;
  Value* x = b.input(f32, {3});
  Value* flag = b.input(boolean);
  Value* one = b.scalar(1);
  Value* inner = nullptr;
  Node *sum, *print, *check, *store, *branch, *loop;
  Node* test = nullptr;
};

struct Fault {
  const char* complaint;
  void (*cause)(Sample&);
};

void expect_complaints(std::initializer_list<Fault> faults) {
  for (const Fault& fault : faults) {
    Sample sample;
    fault.cause(sample);
    CHECK_THAT(sample.complaint(), ContainsSubstring(fault.complaint));
  }
}

TEST_CASE("a valid graph is accepted") { CHECK(Sample().complaint().empty()); }

TEST_CASE("a complaint names the graph, the op and its line") {
  Sample sample;
  sample.sum->result()->type.dtype = f64;
  CHECK(sample.complaint() == "invalid graph 'test': add at test.cpp:2: its result is f64[3], not f32[3]");
}

TEST_CASE("a value is defined once, and used only after that and within its region") {
  const char* const undefined = "uses a value that is not defined here";
  expect_complaints({
      {undefined, [](Sample& s) { s.sum->operands[0] = s.sum->result(); }},
      {undefined, [](Sample& s) { s.sum->operands[0] = s.branch->result(); }},
      {undefined, [](Sample& s) { s.sum->operands[0] = nullptr; }},
      {undefined, [](Sample& s) { s.loop->operands[0] = s.inner; }},
      {undefined, [](Sample& s) { Sample::terminator(s.branch, 1)->operands = {s.inner}; }},
      {undefined, [](Sample& s) { Sample::terminator(s.loop)->operands = s.loop->results; }},
      {undefined, [](Sample& s) { s.body().back()->operands = s.loop->regions[0].arguments; }},
      {"defines a value twice", [](Sample& s) { s.body().insert(s.body().begin(), s.one->node); }},
      {"names another node", [](Sample& s) { s.sum->result()->node = s.print; }},
      {"not the graph's", [](Sample& s) { s.sum->result()->id = 1000; }},
  });
}

TEST_CASE("a region has one terminator, at its end") {
  expect_complaints({
      {"does not end in a terminator", [](Sample& s) { s.body().pop_back(); }},
      {"does not end in a terminator", [](Sample& s) { s.branch->regions[1].nodes.clear(); }},
      {"a terminator is not last", [](Sample& s) { s.b.unreachable(); }},
      {"has 1 regions", [](Sample& s) { s.branch->regions.pop_back(); }},
      {"has 1 regions", [](Sample& s) { s.sum->regions.emplace_back(); }},
      {"contains itself", [](Sample& s) { s.test->regions[1].nodes.insert(s.test->regions[1].nodes.begin(), s.test); }},
  });
}

TEST_CASE("a jump has an enclosing target of the right kind") {
  expect_complaints({
      {"target does not enclose it", [](Sample& s) { Sample::terminator(s.test)->target = s.branch; }},
      {"target does not enclose it", [](Sample& s) { Sample::terminator(s.test)->target = nullptr; }},
      {"target is not a loop", [](Sample& s) { Sample::terminator(s.branch)->op = Op::repeat; }},
      {"has a target", [](Sample& s) { s.sum->target = s.loop; }},
  });
}

TEST_CASE("what is passed along an edge has the types that are expected there") {
  expect_complaints({
      {"0 operands for 1 target results", [](Sample& s) { Sample::terminator(s.branch)->operands.clear(); }},
      {"is i32[] where the target results", [](Sample& s) { Sample::terminator(s.branch)->operands = {s.one}; }},
      {"is i32[] where the loop arguments", [](Sample& s) { Sample::terminator(s.loop)->operands = {s.one}; }},
      {"is i32[] where the arguments", [](Sample& s) { s.loop->operands = {s.one}; }},
      {"is i32[] where the graph results", [](Sample& s) { s.body().back()->operands = {s.one}; }},
      {"1 operands for 0 graph results", [](Sample& s) { s.b.graph().result_types.clear(); }},
      {"only a loop's region has arguments", [](Sample& s) { s.b.graph().add_argument(s.branch->regions[0], {}); }},
  });
}

TEST_CASE("primitives, constants and conditions keep their type rules") {
  expect_complaints({
      {"breaks its type rule", [](Sample& s) { s.sum->operands[1] = s.one; }},
      {"breaks its type rule", [](Sample& s) { s.sum->operands.pop_back(); }},
      {"has 2 results", [](Sample& s) { s.b.graph().add_result(*s.sum, {}); }},
      {"its result is i32[], not f64[]", [](Sample& s) { s.one->node->constant = ir::Array::scalar(1.0); }},
      {"has no elements", [](Sample& s) { s.one->node->constant = {}; }},
      {"not a 0-d boolean", [](Sample& s) { s.branch->operands = {s.one}; }},
      {"not a 0-d boolean", [](Sample& s) { s.check->operands.clear(); }},
      {"has 2 operands, not 1", [](Sample& s) { s.branch->operands.push_back(s.x); }},
  });
}

TEST_CASE("an effect has the values that its message and destinations need") {
  expect_complaints({
      {"shows a value that it lacks", [](Sample& s) { s.print->operands.clear(); }},
      {"shows a value that it lacks", [](Sample& s) { s.check->operands.pop_back(); }},
      {"shows a value that it lacks", [](Sample& s) { s.print->effect.destinations.emplace_back(); }},
      {"more destinations than values", [](Sample& s) { s.store->operands.clear(); }},
      {"has results", [](Sample& s) { s.b.graph().add_result(*s.print, {}); }},
  });
}

}  // namespace
}  // namespace graph::test
