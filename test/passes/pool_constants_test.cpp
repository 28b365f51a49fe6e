#include "passes/pool_constants.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::pool_constants;

TEST_CASE_METHOD(PassFixture, "constants with equal bits become one, at the top") {
  Value* first = op(Op::add, {x, real(2)});
  const Node* nested = block({{f32, {}}}, [&](Node* self) {
    print("", {real(2), real(3)});
    leave(self, {real(3)});
  });
  finish({first, nested->result(), real(3)});
  CHECK(run(pool_constants));
  CHECK(nested->regions[0].nodes.front()->operands == Values{first->node->operands[1], result(2)});
  CHECK(graph().body.nodes[1] == result(2)->node);
}

TEST_CASE_METHOD(PassFixture, "constants that differ in sign, dtype, shape or a late element stay apart") {
  std::vector<int> many(100'000);
  Value* zeros = constant(array_of(many));
  many.back() = 1;
  finish({real(0), real(-0.0F), scalar(0), constant(array_of<int>({0})), zeros, constant(array_of(many))});
  CHECK(!run(pool_constants));
}

}  // namespace
}  // namespace graph::test
