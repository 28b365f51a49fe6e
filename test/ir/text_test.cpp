#include "ir/text.h"

#include <limits>
#include <numeric>

#include "support/catch.h"
#include "support/graph_builder.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using ir::Op;
using ir::Value;

TEST_CASE("the text shows regions, jumps and source lines") {
  GraphBuilder b;
  Value* x = b.input(f32, {3});
  const ir::Node* loop = b.loop({x}, {x->type}, [&](ir::Node* self, const Values& carried) {
    Value* half = b.op(Op::multiply, {carried[0], b.scalar(0.5F)});
    b.when(b.op(Op::less, {b.op(Op::reduce_max, {half}), b.scalar(0.1F)}), [&] { b.leave(self, {half}); });
    b.repeat(self, {half});
  });
  CHECK(to_text(*b.build(loop->results)) == R"(graph test(%0: f32[3]) -> (f32[3]) {
  %1: f32[3] = loop @0 (%2 = %0) {                              // test.cpp:1
    %3: f32[3] = multiply(%2, f32 0.5)                          // test.cpp:3
    %4: f32 = reduce_max(%3, axis 0)                            // test.cpp:4
    %5: boolean = less(%4, f32 0.1)                             // test.cpp:6
    branch @1 (%5) {                                            // test.cpp:7
      leave @0 (%3)                                             // test.cpp:8
    } else {
      leave @1                                                  // test.cpp:9
    }
    repeat @0 (%3)                                              // test.cpp:10
  }
  finish(%1)                                                    // test.cpp:11
}
)");
}

TEST_CASE("the text shows the attributes that the result's type does not") {
  GraphBuilder b;
  Value* x = b.input(f64, {2, 3});
  b.op(Op::transpose, {x}, {.axes = {1, 0}});
  b.op(Op::pad, {x}, {.shape = {4, 4}, .axes = {2, 0}});
  b.op(Op::libm, {x}, {.function = "atan"});
  b.op(Op::flip, {x}, {.axis = 1});
  const std::string text = to_text(*b.build({}));
  CHECK_THAT(text, ContainsSubstring("f64[3, 2] = transpose(%0, axes [1, 0])"));
  CHECK_THAT(text, ContainsSubstring("f64[4, 4] = pad(%0, before [2, 0])"));
  CHECK_THAT(text, ContainsSubstring("libm(atan, %0)"));
  CHECK_THAT(text, ContainsSubstring("flip(%0, axis 1)"));
}

TEST_CASE("constants are exact, and long ones are cut short") {
  GraphBuilder b;
  std::vector<int> many(1000);
  std::iota(many.begin(), many.end(), 0);
  b.constant(array_of(many));
  const std::string text = to_text(*b.build({b.scalar(-0.0), b.scalar(std::numeric_limits<float>::infinity()),
                                             b.scalar(0.1 + 0.2), b.scalar(std::uint8_t{65}), b.scalar(true)}));
  CHECK_THAT(text, ContainsSubstring("i32[1000] = constant(0, 1, 2, 3, 4, 5, 6, 7, ...)"));
  CHECK_THAT(text, ContainsSubstring("finish(f64 -0, f32 inf, f64 0.30000000000000004, u8 65, true)"));
}

TEST_CASE("effects show their values in place, and users' text stays text") {
  GraphBuilder b;
  Value* x = b.input(f32, {2});
  b.print("a\"b\\c\n{%0}\x1b", {x})->location = {"/home/me/odd\nname.cpp", 7};
  b.check(b.input(boolean), "bad", {x});
  b.store(3, x);
  const std::string text = to_text(*b.build({}));
  CHECK_THAT(text, ContainsSubstring(R"(print("a\"b\\c\n\{%0\}\x1b {%0}"))"));
  CHECK_THAT(text, ContainsSubstring(R"(// odd\nname.cpp:7)"));
  CHECK_THAT(text, ContainsSubstring(R"(check(%1, "bad {%0}"))"));
  CHECK_THAT(text, ContainsSubstring("store(state 3 = %0)"));
}

TEST_CASE("the text does not depend on values that the graph no longer lists") {
  const auto text_after = [](int discarded) {
    GraphBuilder b;
    for (int i = 0; i < discarded; ++i) b.graph().make_constant(ir::Array::scalar(i), {});
    return to_text(*b.build({b.op(Op::exp, {b.input(f32)})}));
  };
  CHECK(text_after(0) == text_after(5));
}

}  // namespace
}  // namespace graph::test
