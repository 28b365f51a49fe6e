#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

/// In registers, and in buffers.
Shape each_kind_of_shape() { return GENERATE(Shape{}, Shape{3}, Shape{50}); }

TEST_CASE("carries change all at once") {
  const Shape shape = each_kind_of_shape();
  const std::int64_t trips = GENERATE(1, 5);
  check_against_interpreter([&](GraphBuilder& b) {
    Value* x = b.input(i32, shape);
    return b.counted_loop(
        b.index(trips), {x, b.input(i32, shape), b.input(i32, shape), x, x},
        [&](Value*, const Values& c) { return Values{c[1], c[2], c[0], c[0], b.op(Op::add, {c[3], c[4]})}; });
  });
}

TEST_CASE("jumps leave, repeat and finish from any depth") {
  const Shape shape = each_kind_of_shape();
  const std::int64_t stop = GENERATE(4, 7);
  check_against_interpreter([&](GraphBuilder& b) {
    Value* step = b.input(f32, shape);
    const auto is = [&](Value* count, std::int64_t number) { return b.op(Op::equal, {count, b.index(number)}); };
    const auto body = [&](Node* outer, const Values& carried) {
      b.print("outer", carried);
      b.loop(carried, {}, [&](Node* inner, const Values& now) {
        const Values next{b.op(Op::add, {now[0], step}), b.op(Op::add, {now[1], b.index(1)})};
        b.when(is(now[1], 2), [&] { b.repeat(outer, next); });
        b.when(is(now[1], stop), [&] { b.finish({carried[0]}); });
        b.when(is(now[1], 6), [&] { b.leave(outer, {now[0]}); });
        b.repeat(inner, next);
      });
      b.unreachable();
    };
    return b.loop({step, b.index(0)}, {step->type}, body)->results;
  });
}

TEST_CASE("a choice between tensors keeps its value when they change, and they theirs when it does") {
  const int changed = GENERATE(0, 1, 2);
  const bool changes_first = GENERATE(false, true);
  check_against_interpreter([&](GraphBuilder& b) {
    Value* given = b.input(i64, {50});
    const auto trip = [&](Value* i, const Values& carried) {
      const auto choose = [&](std::int64_t bit, Value* x, Value* y) {
        Value* condition = b.op(Op::equal, {b.op(Op::bit_and, {i, b.index(bit)}), b.index(0)});
        return b
            .branch(
                condition, {x->type}, [&](Node* self) { b.leave(self, {x}); }, [&](Node* self) { b.leave(self, {y}); })
            ->result();
      };
      Values next{carried[0], carried[1], choose(1, choose(2, carried[0], given), carried[1])};
      const Values before = next;
      const auto change = [&] {
        next[changed] = b.op(Op::update, {next[changed], b.op(Op::reshape, {i}, {.shape = {1}}), i});
      };
      if (changes_first) change();
      b.print("chosen", {before[2]});
      if (!changes_first) change();
      return Values{next[1], next[0], b.op(Op::add, {next[2], carried[2]})};
    };
    return b.counted_loop(b.index(9), {b.input(i64, {50}), b.input(i64, {50}), given}, trip);
  });
}

TEST_CASE("inputs, constants and one value twice may be results") {
  const Shape shape = each_kind_of_shape();
  check_against_interpreter([&](GraphBuilder& b) {
    Value* x = b.input(f64, shape);
    Value* known = b.constant(array_of(std::vector<double>(shape.elements(), 2.5), shape));
    Value* sum = b.op(Op::add, {x, known});
    return Values{x, sum, known, sum, x};
  });
}

TEST_CASE("effects keep their order and their values, up to a failed check") {
  const Shape shape = each_kind_of_shape();
  check_against_interpreter([&](GraphBuilder& b) {
    return b.counted_loop(b.index(10), {b.input(f32, shape)}, [&](Value* i, const Values& carried) {
      b.print("before", {carried[0], i});
      Value* doubled = b.op(Op::add, {carried[0], carried[0]});
      b.check(b.op(Op::less, {i, b.index(3)}), "too far", {b.op(Op::negate, {carried[0]}), i, b.scalar(true)});
      b.store(0, doubled);
      return Values{doubled};
    });
  });
}

TEST_CASE("an unrolled graph of thousands of nodes compiles", "[large]") {
  const Shape shape = GENERATE(Shape{2}, Shape{40});
  check_against_interpreter([&](GraphBuilder& b) {
    Value* x = b.input(i32, shape);
    for (int round = 0; round < 1000; ++round) {
      x = b.op(Op::bit_xor,
               {b.op(Op::multiply, {x, b.op(Op::reduce_max, {x})}), b.op(Op::flip, {b.op(Op::bit_not, {x})})});
    }
    return Values{x};
  });
}

TEST_CASE("a graph of thousands of checks compiles", "[large]") {
  check_against_interpreter([](GraphBuilder& b) {
    Value* table = b.input(i64, {16});
    Value* position = b.input(i64);
    for (int round = 0; round < 2500; ++round) {
      position = b.op(Op::add, {b.op(Op::gather, {table, position}), b.index(round % 11)});
      b.check(b.op(Op::less, {position, b.index(100)}), "too large", {position});
    }
    return Values{b.op(Op::multiply, {table, position})};
  });
}

TEST_CASE("short rows are carried in vectors, and still give their elements", "[cpu]") {
  const auto [dtype, length] = GENERATE(table<DType, std::int64_t>({{f64, 4}, {f64, 8}, {f32, 8}}));
  const Recipe recipe = [dtype = dtype, length = length](GraphBuilder& b) {
    Value *table = b.input(dtype, {5, length}), *gain = b.input(dtype);
    const auto row = [&](Value* of, Value* i) { return b.op(Op::slice, {of, i, b.index(0)}, {.shape = {1, length}}); };
    Values last = b.counted_loop(b.index(5), {row(table, b.index(4)), table}, [&](Value* i, const Values& carried) {
      Value* next = b.op(Op::add, {b.op(Op::multiply, {carried[0], gain}), row(carried[1], i)});
      return Values{b.op(Op::flip, {next}, {.axis = 1}), b.op(Op::update, {carried[1], next, i, b.index(0)})};
    });
    last.push_back(b.op(Op::reduce_max, {b.op(Op::abs, {last[0]})}, {.axis = 1}));
    return last;
  };
  check_against_interpreter(recipe);
  CHECK(dump_of(recipe).find("phi <" + std::to_string(length)) != std::string::npos);
}

}  // namespace
}  // namespace graph::test
