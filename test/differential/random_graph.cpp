#include "differential/random_graph.h"

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "differential/random_primitives.h"

namespace graph::test {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

constexpr std::size_t kMaxDepth = 5;

class Generator {
 public:
  explicit Generator(Workbench& bench)
      : b_(bench),
        dice_(bench.dice()),
        primitives_(bench),
        budget_(dice_.one_of({3, 6, 10, 15, 25, 40, 60})),
        control_percent_(dice_.one_of<std::size_t>({0, 15, 30, 50})) {}

  void build() {
    if (dice_.percent(20)) result_types_ = random_types();
    add_statements(budget_);
    if (result_types_) return end_region(0, [&] { b_.finish(values_of(*result_types_)); });
    Values results = b_.unused_since(0);
    // A result may also be an input, a constant or another result.
    while (dice_.percent(30)) results.push_back(b_.pick());
    b_.finish(results);
  }

 private:
  /// A node that encloses the statement being made.
  struct Target {
    Node* node = nullptr;
    /// For a loop, the counter's next value and whether it is below the bound. Every `repeat` needs both.
    Value* next_count = nullptr;
    Value* may_repeat = nullptr;
  };

  Values random_values() {
    Values values;
    while (values.size() < 4 && dice_.percent(values.empty() ? 90 : 55)) {
      values.push_back(!values.empty() && dice_.percent(35) ? b_.value_of(values.back()->type) : b_.pick());
    }
    return values;
  }

  Types random_types() { return Workbench::types_of(random_values()); }

  Values values_of(const Types& types) {
    Values values;
    for (const ir::Type& type : types) values.push_back(b_.value_of(type));
    return values;
  }

  void add_statements(std::int64_t count) {
    for (; count > 0 && budget_ > 0; --count) {
      --budget_;
      if (dice_.percent(control_percent_) && targets_.size() < kMaxDepth) {
        add_control();
      } else if (dice_.percent(8)) {
        add_effect();
      } else if (dice_.percent(4)) {
        add_saving();
      } else {
        primitives_.add_one();
      }
    }
  }

  void add_effect() {
    if (dice_.percent(35)) {
      dice_.percent(75) ? b_.print("seen", random_values()) : b_.host_call(random_values());
    } else if (dice_.percent(50)) {
      b_.store(dice_.below(3), b_.pick());
    } else {
      Value* holds = b_.condition();
      if (dice_.percent(70)) holds = b_.op(Op::bit_or, {holds, b_.op(Op::bit_or, {b_.condition(), b_.condition()})});
      b_.check(holds, "failed", random_values());
    }
  }

  void add_saving() {
    Value* saved = b_.pick();
    const std::size_t stack = b_.push(saved);
    add_statements(dice_.between(0, 3));
    b_.offer(b_.pop(stack, saved->type));
  }

  void add_control() {
    const std::size_t roll = dice_.below(100);
    if (roll < 25 && (!targets_.empty() || result_types_)) return add_exit();
    if (roll < 35) return offer_results(b_.block(random_types(), [&](Node* self) { fill(self); }));
    if (roll < 42) return add_conjunction();
    if (roll < 70) return add_branch();
    dice_.percent(50) ? add_loop(nullptr) : add_guarded_loop();
  }

  void offer_results(const Node* node) {
    for (Value* result : node->results) b_.offer(result);
  }

  /// Prints most of what nothing used, so that it is not all dead code, and then lets `terminate` end the region.
  void end_region(std::size_t mark, const std::function<void()>& terminate) {
    const Values unused = b_.unused_since(mark);
    if (!unused.empty() && dice_.percent(mark == 0 ? 100 : 40)) b_.print("unused", unused);
    terminate();
    b_.hide_since(mark);
  }

  void leave(Node* target) { b_.leave(target, values_of(Workbench::types_of(target->results))); }

  void fill(Node* self) {
    const std::size_t mark = b_.mark();
    targets_.push_back({self});
    add_statements(dice_.between(0, 4));
    if (dice_.percent(30)) write_into_one_of(values_of(Workbench::types_of(self->results)));
    end_region(mark, [&] { leave(dice_.percent(88) ? self : dice_.among(targets_).node); });
    targets_.pop_back();
  }

  void write_into_one_of(const Values& values) {
    Value* x = values.empty() ? nullptr : dice_.among(values);
    if (x != nullptr && !x->type.shape.empty()) add_random_write(b_, x);
  }

  void add_branch() {
    const auto arm = [&](Node* self) { fill(self); };
    Value* condition = b_.condition();
    offer_results(b_.branch(condition, random_types(), arm, arm));
  }

  /// `a && b` or `a || b`, as the condition of an exit where there can be one.
  void add_conjunction() {
    const bool is_or = dice_.percent(50);
    const Workbench::Body second = [&](Node* self) {
      const std::size_t mark = b_.mark();
      b_.leave(self, {b_.condition()});
      b_.hide_since(mark);
    };
    const Workbench::Body decided = [&](Node* self) { b_.leave(self, {b_.scalar(is_or)}); };
    Value* both =
        b_.branch(b_.condition(), {{boolean, {}}}, is_or ? decided : second, is_or ? second : decided)->result();
    if (!targets_.empty()) exit_when(both, [&] { leave(dice_.among(targets_).node); });
    b_.offer(both);
  }

  void exit_when(Value* condition, const std::function<void()>& jump, bool holds = true) {
    const Workbench::Body stay = [&](Node* self) { b_.leave(self); };
    const Workbench::Body go = [&](Node*) {
      const std::size_t mark = b_.mark();
      if (dice_.percent(25)) primitives_.add_one();
      end_region(mark, jump);
    };
    b_.branch(condition, {}, holds ? go : stay, holds ? stay : go);
  }

  void add_exit() {
    Value* condition = b_.condition();
    if (result_types_ && (targets_.empty() || dice_.percent(25))) {
      return exit_when(condition, [&] { b_.finish(values_of(*result_types_)); });
    }
    if (dice_.percent(5)) {
      return exit_when(condition, [&] {
        b_.check(b_.scalar(false), "thrown", random_values());
        b_.unreachable();
      });
    }
    const Target target = dice_.among(targets_);
    if (target.may_repeat != nullptr && dice_.percent(50)) {
      return exit_when(b_.op(Op::bit_and, {condition, target.may_repeat}), [&] { repeat(target); });
    }
    exit_when(condition, [&] { leave(target.node); }, dice_.percent(50));
  }

  void repeat(const Target& loop) {
    const Values& carries = loop.node->regions.front().arguments;
    Values next;
    for (std::size_t i = 0; i + 1 < carries.size(); ++i) {
      Value* other = carries[dice_.below(carries.size() - 1)];
      next.push_back(other->type == carries[i]->type && dice_.percent(20) ? other : b_.value_of(carries[i]->type));
    }
    for (std::size_t i = 0; i + 1 < next.size(); ++i) {
      if (next[i]->type != next[i + 1]->type || !dice_.percent(30)) continue;
      next[i] = carries[i + 1];
      next[i + 1] = carries[i];
    }
    next.push_back(loop.next_count);
    b_.repeat(loop.node, next);
  }

  /// As the tracer makes it: a block that the zero-trip test and the loop's own test both leave.
  void add_guarded_loop() {
    offer_results(b_.block(random_types(), [&](Node* self) {
      const std::size_t mark = b_.mark();
      targets_.push_back({self});
      exit_when(dice_.percent(60) ? b_.scalar(true) : b_.condition(), [&] { leave(self); }, false);
      add_loop(self);
      leave(self);
      targets_.pop_back();
      b_.hide_since(mark);
    }));
  }

  /// The loop ends by leaving `exit`, or itself when that is null.
  void add_loop(Node* exit) {
    Values initial = exit != nullptr ? values_of(Workbench::types_of(exit->results)) : random_values();
    const Types results = exit != nullptr ? Types{} : Workbench::types_of(initial);
    while (dice_.percent(25)) initial.push_back(b_.pick());
    Value* bound = dice_.percent(60) ? b_.index(dice_.between(1, 4)) : b_.clamp(b_.value_of({i64, {}}), 0, 4);
    initial.push_back(b_.index(0));
    offer_results(b_.loop(initial, results, [&](Node* self, const Values& carries) {
      const std::size_t mark = b_.mark();
      for (Value* carry : carries) b_.offer(carry);
      Value* next_count = b_.op(Op::add, {carries.back(), b_.index(1)});
      const Target loop{self, next_count, b_.op(Op::less, {next_count, bound})};
      targets_.push_back(loop);
      if (dice_.percent(40)) write_into_one_of(carries);
      add_statements(dice_.between(1, 6));
      if (dice_.percent(40)) step_one_of(carries);
      exit_when(loop.may_repeat, [&] { leave(exit != nullptr ? exit : self); }, false);
      add_statements(dice_.one_of({0, 0, 0, 2}));
      end_region(mark, [&] { repeat(loop); });
      targets_.pop_back();
    }));
  }

  /// A carry's next value from its old elements in other places, which must not be computed in place.
  void step_one_of(const Values& carries) {
    Value* x = dice_.among(carries);
    const Shape& shape = x->type.shape;
    if (shape.empty() || x->type.dtype == boolean) return;
    const bool square = shape.size() == 2 && shape[0] == shape[1];
    Value* moved = square ? b_.op(Op::transpose, {x}, {.axes = {1, 0}}) : b_.op(Op::flip, {x});
    b_.offer(b_.op(Op::subtract, {b_.value_of(x->type), moved}));
  }

  Workbench& b_;
  Dice& dice_;
  PrimitiveMix primitives_;
  std::int64_t budget_;
  std::size_t control_percent_;
  /// When they are fixed in advance, the graph may finish anywhere.
  std::optional<Types> result_types_;
  std::vector<Target> targets_;
};

}  // namespace

void build_random_graph(Workbench& bench) { Generator(bench).build(); }

}  // namespace graph::test
