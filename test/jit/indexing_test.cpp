#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

TEST_CASE("a stencil over a padded grid is right at every border") {
  const Shape shape = GENERATE(Shape{2, 3}, Shape{40, 3}, Shape{5, 16}, Shape{9, 67}, Shape{3, 200});
  const std::int64_t margin = GENERATE(1, 21);
  CAPTURE(shape, margin);
  check_against_interpreter([&](GraphBuilder& b) {
    Value* sum = b.input(f64, shape);
    Value* padded = b.op(Op::pad, {sum}, {.shape = {shape[0] + 2, shape[1] + 2 * margin}, .axes = {1, margin}});
    const auto add = [&](Value* row, Value* column) {
      sum = b.op(Op::add, {sum, b.op(Op::slice, {padded, row, column}, {.shape = shape})});
    };
    add(b.index(0), b.index(0));
    add(b.index(2), b.index(2 * margin));
    add(b.input(i64), b.input(i64));
    return Values{sum, b.op(Op::negate, {padded})};
  });
}

TEST_CASE("views compose across reshapes whose rows do not nest") {
  check_against_interpreter([](GraphBuilder& b) {
    Value* x = b.op(Op::transpose, {b.input(i32, {6, 10, 7})}, {.axes = {2, 0, 1}});
    x = b.op(Op::flip, {b.op(Op::reshape, {x}, {.shape = {15, 28}})}, {.axis = 1});
    x = b.op(Op::add, {b.op(Op::reshape, {x}, {.shape = {12, 35}}), b.op(Op::iota, {}, {.dtype = i32, .shape = {35}})});
    return Values{b.op(Op::reduce_sum, {b.op(Op::reshape, {x}, {.shape = {4, 21, 5}})}, {.axis = 1})};
  });
}

TEST_CASE("gathers, scatters and scans clamp their indices on every axis") {
  const int axis = GENERATE(0, 1, 2);
  const Shape shape = GENERATE(Shape{2, 2, 2}, Shape{4, 5, 37});
  check_against_interpreter([&](GraphBuilder& b) {
    Value* x = b.input(f32, shape);
    Value* positions = b.input(i64, {11});
    Value* taken = b.op(Op::gather, {x, positions}, {.axis = axis});
    Value* updates = b.input(f32, taken->type.shape);
    return Values{taken,
                  b.op(Op::gather_along, {x, b.input(i64, taken->type.shape)}, {.axis = axis}),
                  b.op(Op::scatter, {x, positions, updates}, {.axis = axis}),
                  b.op(Op::scatter_add, {x, positions, updates}, {.axis = axis}),
                  b.op(Op::concat, {x, b.op(Op::negate, {updates}), x}, {.axis = axis}),
                  b.op(Op::cumsum, {x}, {.axis = axis}),
                  b.op(Op::argsort, {x}, {.axis = axis})};
  });
}

TEST_CASE("work on transposed tensors is right in whole and ragged tiles") {
  const DType dtype = GENERATE(u8, f32, i64);
  const auto [shape, axes] = GENERATE(table<Shape, Shape>({{{32, 48}, {1, 0}},
                                                           {{203, 317}, {1, 0}},
                                                           {{5, 40}, {1, 0}},
                                                           {{9, 11, 27}, {0, 2, 1}},
                                                           {{13, 3, 41}, {2, 1, 0}},
                                                           {{2, 12, 3, 19}, {2, 3, 0, 1}}}));
  CAPTURE(dtype, shape, axes);
  check_against_interpreter([&, shape = shape, axes = axes](GraphBuilder& b) {
    Value* turned = b.op(Op::transpose, {b.input(dtype, shape)}, {.axes = axes});
    const Shape& result = turned->type.shape;
    Value* sum = b.op(Op::add, {turned, b.op(Op::negate, {b.input(dtype, result)})});
    Value* scaled = b.op(Op::multiply, {sum, b.input(dtype, {result.back()})});
    return Values{scaled, b.op(Op::less, {scaled, b.op(Op::flip, {b.input(dtype, result)})})};
  });
}

TEST_CASE("an update whose window overlaps its source reads the old elements") {
  check_against_interpreter([](GraphBuilder& b) {
    Value* x = b.op(Op::negate, {b.input(i32, {200})});
    return Values{b.op(Op::update, {x, b.op(Op::slice, {x, b.index(0)}, {.shape = {150}}), b.index(3)})};
  });
}

TEST_CASE("a concat may have many operands") {
  const int axis = GENERATE(0, 1);
  const std::int64_t size = GENERATE(1, 5);
  check_against_interpreter([&](GraphBuilder& b) {
    Values parts{b.input(i32, {size, size})};
    for (int part = 1; part < 50; ++part) parts.push_back(b.op(Op::add, {parts.back(), b.scalar(part)}));
    return Values{b.op(Op::concat, parts, {.axis = axis})};
  });
}

TEST_CASE("empty tensors pass through everything") {
  check_against_interpreter([](GraphBuilder& b) {
    Value* none = b.op(Op::exp, {b.input(f32, {0, 12})});
    Value* some = b.input(f32, {3, 12});
    b.print("nothing", {none});
    return Values{none,
                  b.op(Op::pad, {none}, {.shape = {2, 12}, .axes = {1, 0}}),
                  b.op(Op::concat, {none, some, none}),
                  b.op(Op::gather, {none, b.input(i64, {5})}),
                  b.op(Op::update, {some, none, b.index(1), b.index(0)}),
                  b.op(Op::scatter_add, {some, b.input(i64, {0}), none}),
                  b.op(Op::matmul, {b.input(f32, {4, 0}), none})};
  });
}

TEST_CASE("wrapped indices give the same elements, whether few or none are negative or out of range") {
  const std::int64_t count = GENERATE(6, 203);
  const Recipe recipe = [&](GraphBuilder& b) {
    Value *x = b.input(f64, {50}), *index = b.op(Op::cast, {b.input(i32, {count})}, {.dtype = i64});
    Value* positions =
        b.op(Op::select, {b.op(Op::less, {index, b.index(0)}), b.op(Op::add, {index, b.index(50)}), index});
    Value* picked = b.op(Op::gather, {x, positions});
    return Values{picked, b.op(Op::scatter_add, {x, positions, picked})};
  };
  std::vector<Array> inputs = Compiled(recipe, "interpreter").sample_inputs();
  std::vector<std::int32_t> indices(count);
  for (std::int64_t i = 0; i < count; ++i) indices[i] = static_cast<std::int32_t>(i * 7 % 50);
  indices[3] = GENERATE(49, 50, -1, -51);
  inputs[1] = array_of(indices);
  check_against_interpreter(recipe, inputs);
}

TEST_CASE("evenly spaced constant positions are read and written by their step") {
  const auto [first, step] = GENERATE(table<std::int64_t, std::int64_t>({{1, 2}, {70, -3}, {4, 0}, {40, 2}}));
  std::vector<std::int64_t> positions;
  for (std::int64_t i = 0; i < 21; ++i) positions.push_back(first + i * step);
  check_against_interpreter([&](GraphBuilder& b) {
    Value *x = b.input(f32, {75, 75}), *picks = b.constant(array_of(positions));
    Values results;
    for (const int axis : {0, 1}) {
      results.push_back(b.op(Op::gather, {x, picks}, {.axis = axis}));
      Value* negated = b.op(Op::negate, {results.back()});
      for (const Op op : {Op::scatter, Op::scatter_add})
        results.push_back(b.op(op, {x, picks, negated}, {.axis = axis}));
    }
    return results;
  });
}

}  // namespace
}  // namespace graph::test
