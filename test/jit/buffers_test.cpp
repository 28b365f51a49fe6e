// Tensors of one type that are only chosen, moved and changed in part, so that every way to share a buffer meets the
// others.
#include <cstdint>
#include <utility>

#include "differential/dice.h"
#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

constexpr std::int64_t kSize = 20;

class RandomMoves {
 public:
  RandomMoves(GraphBuilder& b, std::uint64_t seed) : b_(b), dice_(seed) {}

  Values build() {
    Values tensors;
    for (std::size_t input = 0; input < 4; ++input) {
      tensors.push_back(b_.input(i64, {kSize}));
      if (dice_.percent(40)) b_.graph().own_inputs.push_back(input);
      if (dice_.percent(50)) tensors.back() = b_.op(Op::cumsum, {tensors.back()});
    }
    given_ = b_.input(i64, {kSize});
    tensors = steps(steps(tensors, b_.index(0), 0), b_.index(1), 0);
    for (Value*& tensor : tensors) {
      if (dice_.percent(30)) tensor = b_.op(Op::flip, {tensor});
    }
    return tensors;
  }

 private:
  Value* any_of(const Values& tensors) { return dice_.percent(15) ? given_ : dice_.among(tensors); }

  Value* condition(Value* trip) {
    Value* bits = b_.op(Op::add, {trip, b_.index(dice_.between(0, 3))});
    return b_.op(Op::equal, {b_.op(Op::bit_and, {bits, b_.index(dice_.between(1, 2))}), b_.index(0)});
  }

  Values steps(Values tensors, Value* trip, int depth) {
    for (std::int64_t left = dice_.between(1, 5); left > 0; --left) step(tensors, trip, depth);
    return tensors;
  }

  void step(Values& tensors, Value* trip, int depth) {
    Value*& target = tensors[dice_.below(tensors.size())];
    const auto give_any = [&](Node* self) { b_.leave(self, {any_of(tensors)}); };
    const auto go_on = [&](Node* self) { b_.leave(self, steps(tensors, trip, depth + 1)); };
    const auto repeat = [&](Value* next_trip, const Values& carried) { return steps(carried, next_trip, depth + 1); };
    const std::size_t kind = dice_.below(depth < 2 ? 11 : 8);
    if (kind < 3) {
      target = b_.branch(condition(trip), {target->type}, give_any, give_any)->result();
    } else if (kind < 5) {
      target = any_of(tensors);
    } else if (kind == 5) {
      std::swap(target, tensors[dice_.below(tensors.size())]);
    } else if (kind == 6) {
      Value* mark = b_.op(Op::reshape, {b_.index(dice_.between(100, 999))}, {.shape = {1}});
      target = b_.op(Op::update, {target, mark, trip});
    } else if (kind == 7) {
      Value* other = any_of(tensors);
      target = b_.op(Op::add, {any_of(tensors), dice_.percent(30) ? b_.op(Op::flip, {other}) : other});
    } else if (kind < 10) {
      tensors = b_.branch(condition(trip), GraphBuilder::types_of(tensors), go_on, go_on)->results;
    } else {
      tensors = b_.counted_loop(b_.index(dice_.between(1, 4)), tensors, repeat);
    }
  }

  GraphBuilder& b_;
  Dice dice_;
  Value* given_ = nullptr;
};

TEST_CASE("random choices, moves and updates of tensors give the interpreter's results", "[cpu]") {
  const int seed = GENERATE(range(0, 400));
  CAPTURE(seed);
  check_against_interpreter([&](GraphBuilder& b) { return RandomMoves(b, seed).build(); });
}

}  // namespace
}  // namespace graph::test
