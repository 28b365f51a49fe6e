#include <string>

#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using Catch::Matchers::Contains;

Value* band(GraphBuilder& b, Value* x, int axis, std::int64_t start, std::int64_t length) {
  return b.op(Op::slice, {x, b.index(axis == 0 ? start : 0), b.index(axis == 1 ? start : 0)},
              {.shape = detail::with_dimension(x->type.shape, axis, length)});
}

TEST_CASE("rolled and mirrored operands are read where they lie") {
  const DType dtype = GENERATE(f64, i32, boolean);
  const std::int64_t size = GENERATE(48, 67);
  const Recipe recipe = [&](GraphBuilder& b) {
    Value* x = b.input(dtype, {size, size});
    Values results;
    for (const int axis : {0, 1}) {
      const auto part = [&](std::int64_t start, std::int64_t length) { return band(b, x, axis, start, length); };
      for (const Values& parts : {Values{part(size - 2, 2), part(0, size - 2)}, Values{part(1, size - 1), part(0, 1)},
                                  Values{part(1, 1), part(1, size - 2), part(size - 2, 1)}}) {
        results.push_back(b.op(Op::maximum, {b.op(Op::concat, parts, {.axis = axis}), x}));
      }
    }
    return results;
  };
  check_against_interpreter(recipe);
  if (dtype == f64 && size == 48) CHECK_THAT(dump_of(recipe), !Contains("concat"));
}

TEST_CASE("a stencil reads a grid and its halo rows where they lie") {
  const DType dtype = GENERATE(f64, boolean);
  const bool is_read_across = GENERATE(false, true);
  const Recipe recipe = [&](GraphBuilder& b) {
    const auto rows = [&](std::int64_t count) { return b.input(dtype, {2, count, 67}); };
    Value* tall = b.op(Op::concat, {b.op(Op::flip, {rows(1)}, {.axis = 2}), rows(65), rows(2)}, {.axis = 1});
    const auto from = [&](std::int64_t row) {
      return b.op(Op::slice, {tall, b.index(0), b.index(row), b.index(1)}, {.shape = {2, 65, 65}});
    };
    Value* below = is_read_across ? b.op(Op::transpose, {from(3)}, {.axes = {0, 2, 1}}) : from(3);
    return Values{b.op(Op::maximum, {from(0), below}),
                  b.op(Op::slice, {tall, b.index(1), b.index(65), b.index(4)}, {.shape = {1, 2, 2}})};
  };
  check_against_interpreter(recipe);
  if (dtype == f64 && !is_read_across) CHECK_THAT(dump_of(recipe), !Contains("= concat"));
}

TEST_CASE("a loop over a filter's taps is one pass, and fails at the same tap") {
  const std::int64_t taps = GENERATE(3, 4);
  const Recipe recipe = [&](GraphBuilder& b) {
    Value* x = b.input(f32, {62, 62});
    return b.counted_loop(b.index(taps), {b.input(f32, {60, 60})}, [&](Value* i, const Values& outer) {
      return b.counted_loop(b.index(3), outer, [&](Value* j, const Values& carried) {
        b.check(b.op(Op::less, {i, b.index(3)}), "out of range", {i, j});
        Value* weight = b.op(Op::cast, {b.op(Op::subtract, {i, j})}, {.dtype = f32});
        Value* term = b.op(Op::multiply, {b.op(Op::slice, {x, i, j}, {.shape = {60, 60}}), weight});
        return Values{b.op(Op::add, {carried[0], term})};
      });
    });
  };
  check_against_interpreter(recipe);
  if (taps == 3) CHECK_THAT(dump_of(recipe), !Contains("loop {"));
}

TEST_CASE("a matrix is changed in place by its own row and column") {
  const Recipe recipe = [](GraphBuilder& b) {
    return b.counted_loop(b.index(40), {b.input(i32, {40, 40})}, [&](Value* k, const Values& carried) {
      Value* row = b.op(Op::slice, {carried[0], k, b.index(0)}, {.shape = {1, 40}});
      Value* column = b.op(Op::slice, {carried[0], b.index(0), k}, {.shape = {40, 1}});
      return Values{b.op(Op::subtract, {carried[0], b.op(Op::bit_xor, {row, column})})};
    });
  };
  check_against_interpreter(recipe);
  CHECK_THAT(dump_of(recipe), !Contains("swap "));
}

}  // namespace
}  // namespace graph::test
