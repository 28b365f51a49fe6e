#include <algorithm>
#include <cstdlib>
#include <string>

#include "differential/dice.h"
#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

/// Whether the code counts running lanes.
bool runs_ahead(const Recipe& recipe) { return dump_of(recipe).find("ctpop") != std::string::npos; }

bool has_wide_vectors() {
#ifdef __x86_64__
  return std::getenv("GRAPH_JIT_CPU") == nullptr && __builtin_cpu_supports("avx");
#else
  return false;
#endif
}

Value* element(GraphBuilder& b, Value* table, Value* position) { return b.op(Op::gather, {table, position}); }

Value* with_element(GraphBuilder& b, Value* table, Value* position, Value* value) {
  return b.op(Op::update, {table, b.op(Op::reshape, {value}, {.shape = {1}}), position});
}

/// Two loops with random arithmetic, branches, exits, effects and carries.
class RandomNest {
 public:
  RandomNest(GraphBuilder& b, std::uint64_t seed)
      : b_(b), dice_(seed), dtype_(dice_.one_of({i32, i64, u8, f32, f64})) {}

  Values build() {
    tables_ = {b_.input(dtype_, {kSize}), b_.input(dtype_, {5})};
    tables_.push_back(b_.op(Op::add, {tables_[0], number()}));
    const std::int64_t trips = dice_.one_of({1, 7, 33, 64, 150});
    const std::int64_t step = dice_.one_of({1, 1, 3, -1});
    const Values first{b_.index(step > 0 ? 0 : trips), b_.index(0), number(), b_.input(dtype_, {kSize})};
    const auto trip = [&](Node* outer, const Values& carried) {
      Values next = outer_trip(outer, carried);
      next[0] = b_.op(step > 0 ? Op::add : Op::subtract, {carried[0], b_.index(std::abs(step))});
      b_.when(b_.op(Op::equal, {next[0], b_.index(step > 0 ? trips * step : 0)}), [&] { b_.leave(outer, next); });
      b_.repeat(outer, next);
    };
    return b_.loop(first, GraphBuilder::types_of(first), trip)->results;
  }

 private:
  static constexpr std::int64_t kSize = 100;

  Value* cast(Value* value, DType dtype) { return b_.op(Op::cast, {value}, {.dtype = dtype}); }
  Value* number() { return cast(b_.index(dice_.between(1, 9)), dtype_); }
  Value* condition(const Values& known) {
    return b_.op(dice_.one_of({Op::less, Op::less_equal, Op::not_equal}), {expression(known, 1), expression(known, 1)});
  }
  Value* rare(const Values& known) { return b_.op(Op::equal, {expression(known, 1), cast(b_.index(7), dtype_)}); }

  Value* expression(const Values& known, int depth) {
    if (depth == 0 || dice_.percent(15)) return dice_.percent(80) ? dice_.among(known) : number();
    Value* a = expression(known, depth - 1);
    if (dice_.percent(15)) return b_.op(dice_.one_of({Op::abs, Op::negate}), {a});
    if (dice_.percent(15)) return b_.op(Op::divide, {a, cast(b_.index(dice_.one_of({2, 4})), dtype_)});
    Value* other = expression(known, depth - 1);
    if (dtype_size(dtype_) <= 4 && !is_floating(dtype_) && dice_.percent(20)) {
      return b_.op(dice_.one_of({Op::divide, Op::remainder}), {a, other});
    }
    if (dice_.percent(70)) return b_.op(dice_.one_of({Op::add, Op::subtract, Op::multiply, Op::maximum}), {a, other});
    Value* choice = condition(known);
    const auto give = [&](Value* value) {
      return [&, value](Node* self) { b_.leave(self, {b_.op(Op::add, {value, expression(known, depth - 1)})}); };
    };
    return b_.branch(choice, {a->type}, give(a), give(other))->result();
  }

  /// The carries are a counter, a total, the last inner result, and a tensor of those.
  Values outer_trip(Node* outer, const Values& carried) {
    Values known{cast(carried[0], dtype_), element(b_, dice_.among(tables_), carried[0])};
    if (dice_.percent(5)) known.push_back(carried[2]);
    if (dice_.percent(8)) known.push_back(element(b_, carried[3], b_.op(Op::subtract, {carried[0], b_.index(1)})));
    if (dice_.percent(8)) known.push_back(element(b_, carried[3], b_.index(5)));
    if (dice_.percent(20)) b_.when(rare(known), [&] { b_.leave(outer, carried); });
    const Values skipped{carried[1], carried[2]};
    const auto guarded = [&](Node* block) {
      if (dice_.percent(40)) b_.when(b_.op(Op::less, {known[1], number()}), [&] { b_.leave(block, skipped); });
      b_.leave(block, inner_loop(known, carried));
    };
    const Values reached = b_.block(GraphBuilder::types_of(skipped), guarded)->results;
    if (dice_.percent(20)) b_.print("reached", reached);
    Value* position = dice_.percent(30) ? b_.index(5) : carried[0];
    return {carried[0], reached[0], reached[1], with_element(b_, carried[3], position, reached[1])};
  }

  Values inner_loop(const Values& outside, const Values& outer) {
    Value* most = b_.op(Op::add, {b_.op(Op::bit_and, {outer[0], b_.index(dice_.one_of({0, 5, 31}))}),
                                  b_.index(dice_.one_of({0, 9, 40}))});
    const Values first{b_.index(0), outer[1], dice_.among(outside), dice_.among(outside), b_.scalar(false)};
    const auto trip = [&](Node* inner, const Values& now) {
      Values known = outside;
      known.insert(known.end(), {now[2], now[2], now[3], cast(now[4], dtype_)});
      if (dice_.percent(30)) known.push_back(element(b_, dice_.percent(80) ? dice_.among(tables_) : outer[3], now[0]));
      if (dice_.percent(8)) known.push_back(cast(now[1], dtype_));
      b_.when(b_.op(Op::less, {most, now[0]}), [&] { b_.leave(inner, {now[1], now[2]}); });
      if (dice_.percent(15)) b_.check(b_.op(Op::bit_not, {rare(known)}), "seven", now);
      Values next{b_.op(Op::add, {now[0], b_.index(1)}), now[1], expression(known, 2), now[2], condition(known)};
      if (dice_.percent(30)) b_.when(rare(known), [&] { b_.repeat(inner, next); });
      const Op change = dice_.one_of({Op::add, Op::add, Op::add, Op::subtract, Op::bit_xor});
      Values operands{now[1], b_.op(Op::add, {now[0], cast(condition(known), i64)})};
      if (dice_.percent(30)) std::swap(operands[0], operands[1]);
      next[1] = b_.op(change, operands);
      if (dice_.percent(40)) b_.when(rare(known), [&] { b_.leave(inner, {next[1], now[3]}); });
      b_.repeat(inner, next);
    };
    return b_.loop(first, {outer[1]->type, outer[2]->type}, trip)->results;
  }

  GraphBuilder& b_;
  Dice dice_;
  DType dtype_;
  Values tables_;
};

Recipe random_nest(std::uint64_t seed) {
  return [seed](GraphBuilder& b) { return RandomNest(b, seed).build(); };
}

TEST_CASE("random nests of scalar loops give the interpreter's bits and effects", "[cpu]") {
  const int seed = GENERATE(range(0, 120));
  CAPTURE(seed);
  check_against_interpreter(random_nest(seed));
}

TEST_CASE("many of those nests run ahead, and not all", "[cpu]") {
  int count = 0;
  for (int seed = 0; seed < 40; ++seed) count += runs_ahead(random_nest(seed)) ? 1 : 0;
  CHECK(count >= (has_wide_vectors() ? 10 : 0));
  CHECK(count < 40);
}

/// Adds up the trips that it takes to count each element down to 0 by twos, until the total is over a limit.
Values count_down(GraphBuilder& b, std::int64_t size) {
  Value* starts = b.input(i64, {size});
  Value* limit = b.input(i64);
  return b.counted_loop(b.index(size), {b.index(0)}, [&](Value* i, const Values& carried) {
    const auto trip = [&](Node* self, const Values& now) {
      b.when(b.op(Op::equal, {now[0], b.index(0)}), [&] { b.leave(self, {now[1]}); });
      b.repeat(self, {b.op(Op::subtract, {now[0], b.index(2)}), b.op(Op::add, {now[1], b.index(1)})});
    };
    Value* total = b.loop({element(b, starts, i), carried[0]}, {limit->type}, trip)->result();
    b.when(b.op(Op::less, {limit, total}), [&] { b.finish({total}); });
    return Values{total};
  });
}

TEST_CASE("a loop that would never end on trips that are not reached does not hang", "[cpu]") {
  const Recipe recipe = [](GraphBuilder& b) { return count_down(b, 100); };
  std::vector<std::int64_t> starts(100, 1);
  std::fill_n(starts.begin(), 3, 200);
  const Outcome outcome = Compiled(recipe).run({array_of(starts), Array::scalar(std::int64_t{250})});
  CHECK(*outcome.results[0].as<std::int64_t>() == 300);
  if (has_wide_vectors()) CHECK(runs_ahead(recipe));
}

TEST_CASE("a division rounds towards zero on both sides of a test of its remainder", "[cpu]") {
  const Op test = GENERATE(Op::equal, Op::not_equal);
  const auto [tested, divisor] = GENERATE(table<int, int>({{2, 2}, {4, 4}, {2, 4}, {-4, -4}}));
  std::vector<std::int64_t> starts(100);
  for (std::int64_t i = 0; i < 100; ++i) starts[i] = (i - 50) * 1001;
  const Recipe recipe = [&, tested = tested, divisor = divisor](GraphBuilder& b) {
    Value* table = b.input(i64, {100});
    const auto inner = [&](Value* j, const Values& x) {
      const auto side = [&](Op op) {
        return [&, op](Node* self) { b.leave(self, {b.op(op, {b.op(Op::divide, {x[0], b.index(divisor)}), j})}); };
      };
      Value* holds = b.op(test, {b.op(Op::remainder, {x[0], b.index(tested)}), b.index(0)});
      return b.branch(holds, {j->type}, side(Op::add), side(Op::subtract))->results;
    };
    return b.counted_loop(b.index(100), {table}, [&](Value* i, const Values& out) {
      return Values{with_element(b, out[0], i, b.counted_loop(b.index(7), {element(b, table, i)}, inner)[0])};
    });
  };
  check_against_interpreter(recipe, {array_of(starts)});
}

TEST_CASE("a loop sees what the trip before wrote, wherever the two addresses are worked out", "[cpu]") {
  const bool reads_fixed = GENERATE(false, true);
  const bool writes_fixed = GENERATE(false, true);
  const bool is_in_arena = GENERATE(false, true);
  check_against_interpreter([&](GraphBuilder& b) {
    const auto outer = [&](Value* i, const Values& tables) {
      Value* start = element(b, tables[0], reads_fixed ? b.index(5) : i);
      const auto inner = [&](Value* j, const Values& x) { return Values{b.op(Op::add, {x[0], j})}; };
      Value* sum = b.counted_loop(b.index(20), {start}, inner)[0];
      return Values{with_element(b, tables[0], writes_fixed ? b.index(5) : i, sum)};
    };
    Value* table = b.counted_loop(b.index(20), {b.input(i64, {100})}, outer)[0];
    return Values{is_in_arena ? b.op(Op::reduce_sum, {table}) : table};
  });
}

TEST_CASE("stretches of short loops and of long ones add up", "[cpu]") {
  constexpr std::int64_t kSize = 40000;
  std::vector<std::int64_t> starts(kSize);
  std::int64_t expected = 0;
  for (std::int64_t i = 0; i < kSize; ++i) {
    starts[i] = 2 * (i / 7001 % 2 == 0 ? i % 2 : i % 53);
    expected += starts[i] / 2;
  }
  const Compiled compiled([](GraphBuilder& b) { return count_down(b, kSize); });
  CHECK(*compiled.run({array_of(starts), Array::scalar(expected)}).results[0].as<std::int64_t>() == expected);
}

}  // namespace
}  // namespace graph::test
