#include "passes/optimise.h"

#include "backends/backend.h"
#include "graph/error.hpp"
#include "passes/pass_fixture.h"
#include "support/recording_host.h"

namespace graph::test {
namespace {

struct PipelineFixture : PassFixture {
  /// Optimises and interprets a graph whose one result is an `i64`.
  std::int64_t answer(std::int64_t given) {
    passes::optimise(graph());
    const ir::Array matrix = array_of<float>({1, 2, 3, 4, 5, 6}, {2, 3});
    const std::vector inputs{matrix, matrix, ir::Array::scalar(given), ir::Array::scalar(true)};
    const auto executable = backends::backend_named("interpreter").compile(take());
    return *run_recorded(*executable, inputs, 1).results[0].as<std::int64_t>();
  }

  /// `depth` loops that run once, each around a branch, that add `depth` to a count from 0 up.
  Value* nest(Value* count, int depth) {
    if (depth == 0) return count;
    return counted_loop(index(1), {count}, [&](Value*, const Values& carried) {
      const auto deeper = [&](Node* self) { leave(self, {nest(op(Op::add, {carried[0], index(1)}), depth - 1)}); };
      return branch(op(Op::less_equal, {index(0), carried[0]}), {n->type}, deeper, yielding(carried))->results;
    })[0];
  }
};

TEST_CASE_METHOD(PipelineFixture, "the passes together reduce a traced loop to its work") {
  const Node* traced = block({x->type}, [&](Node* self) {
    branch(op(Op::less, {index(0), index(10)}), {}, yielding({}), [&](Node*) { leave(self, {x}); });
    loop({x, y}, {}, [&](Node* inner, const Values& carried) {
      check(op(Op::less, {n, index(2)}), "index");
      check(op(Op::less, {n, index(2)}), "index");
      Value* step = op(Op::multiply, {op(Op::exp, {carried[1]}), spread(real(1), {2, 3})});
      Value* next = op(Op::add, {carried[0], step});
      branch(flag, {}, yielding({}), [&](Node*) { leave(self, {next}); });
      repeat(inner, {next, carried[1]});
    });
    unreachable();
  });
  finish(traced->results);
  passes::optimise(graph());
  CHECK(outline() == "less exp loop{check add branch{leave}{leave} repeat} finish");
  CHECK(formula(result()) == "loop(x)");
}

TEST_CASE_METHOD(PipelineFixture, "an invalid graph is refused") {
  CHECK_THROWS_AS(passes::optimise(graph()), InternalError);
}

TEST_CASE_METHOD(PipelineFixture, "regions may nest a thousand deep") {
  finish({nest(n, 500)});
  CHECK(answer(7) == 507);
}

TEST_CASE_METHOD(PipelineFixture, "a graph may have 200,000 nodes, with an early exit at every step") {
  const Node* unrolled = block({n->type}, [&](Node* self) {
    Value* count = n;
    Value* matrix = x;
    for (int step = 0; step < 25'000; ++step) {
      count = op(Op::add, {count, index(1)});
      matrix = op(Op::flip, {matrix}, {.axis = step % 2});
      when(op(Op::equal, {count, index(24'000)}), [&] { leave(self, {index(step)}); });
    }
    print("", {matrix});
    leave(self, {count});
  });
  finish(unrolled->results);
  REQUIRE(count_nodes(graph().body) > 200'000);
  CHECK(answer(1000) == 22'999);
}

}  // namespace
}  // namespace graph::test
