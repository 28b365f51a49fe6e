#include "trace/control/splits.h"

#include <algorithm>
#include <exception>
#include <set>

#include "graph/error.hpp"
#include "operands/splits.h"
#include "trace/control/cleanups.h"
#include "trace/control/scope.h"

namespace graph::trace {
namespace {

using Kind = State::Kind;

constexpr std::size_t kMaxCombinations = 512;

bool is_scalar_arithmetic(const ir::Node* node) {
  const auto is_scalar = [](const ir::Value* value) { return value->type.shape.empty(); };
  return (ir::is_primitive(node->op) || node->op == ir::Op::constant) &&
         std::ranges::all_of(node->results, is_scalar) && std::ranges::all_of(node->operands, is_scalar);
}

/// Moves arms that only compute scalars in front of their branch. The passes then turn it into selects, which fuse.
void speculate(const Scope& scope) {
  const auto is_cheap = [&](const ir::Region& arm) {
    return arm.nodes.back()->target == scope.node &&
           std::all_of(arm.nodes.begin(), arm.nodes.end() - 1, is_scalar_arithmetic);
  };
  if (!std::ranges::all_of(scope.node->regions, is_cheap)) return;
  std::vector<ir::Node*>& outside = scope.start.region->nodes;
  for (ir::Region& arm : scope.node->regions) {
    outside.insert(
        std::find(outside.begin() + static_cast<std::ptrdiff_t>(scope.start.node), outside.end(), scope.node),
        arm.nodes.begin(), arm.nodes.end() - 1);
    arm.nodes.erase(arm.nodes.begin(), arm.nodes.end() - 1);
  }
}

/// The branches of one `for_each_case`.
class CaseTree {
 public:
  using Visitor = std::function<void(std::span<const Tensor>)>;

  CaseTree(Trace& trace, std::span<const Tensor* const> tensors, const Visitor& visit)
      : trace_(trace), tensors_(tensors), visit_(visit) {
    for (const Tensor* tensor : tensors) {
      const State& state = states_.emplace_back(trace.states.at({tensor, std::nullopt}));
      trace.states.usable(state, trace.memory.find(tensor)->name);
      if (state.kind != Kind::split || find(state) != tags_.end()) continue;
      tags_.push_back({state.split});
      combinations_ *= state.split->cases.size();
      if (combinations_ > kMaxCombinations) {
        detail::raise(
            "too many of these tensors have a dtype or shape that depends on the path; convert some with astype");
      }
    }
  }

  void run() {
    const bool all_end = branch(0, 0);
    if (errors_ == combinations_) std::rethrow_exception(last_error_);
    if (all_end) staging::end_path();
    drop_failed_cases();
  }

 private:
  struct Tag {
    std::shared_ptr<const Split> split;
    std::size_t current = 0;
    std::set<std::size_t> passed{};
  };

  std::vector<Tag>::iterator find(const State& state) { return std::ranges::find(tags_, state.split, &Tag::split); }

  /// Goes through the cases of one tag from `first` on, and those of the later tags. Returns true when all paths end.
  bool branch(std::size_t level, std::size_t first) {
    if (level == tags_.size()) return visit();
    Tag& tag = tags_[level];
    const auto in_case = [&] {
      tag.current = first;
      return branch(level + 1, 0);
    };
    if (first + 1 == tag.split->cases.size()) return in_case();
    Scope scope(trace_, Scope::Kind::branch);
    scope.splits = Scope::Splitting::any;
    scope.stage(ir::Op::branch, {ops::has_case(*tag.split, first).staged}, kTensorOrigin);
    scope.trace_region(scope.node->regions[0], in_case);
    scope.trace_region(scope.node->regions[1], [&] { return branch(level, first + 1); });
    const bool all_end = scope.join_edges();
    speculate(scope);
    return all_end;
  }

  bool visit() {
    std::vector<Tensor> cases(states_.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const State& state = states_[i];
      trace_.states.set({&cases[i], std::nullopt}, state.split ? state.in_case(find(state)->current) : state);
    }
    try {
      visit_(cases);
    } catch (const Error& error) {
      ++errors_;
      last_error_ = std::current_exception();
      fail_with_error(trace_, error);
      return true;
    }
    for (Tag& tag : tags_) tag.passed.insert(tag.current);
    return false;
  }

  /// After `total[0]`, a run can no longer have the scalar that `total` started as.
  void drop_failed_cases() {
    for (const Tensor* tensor : tensors_) {
      const CellPtr cell = trace_.memory.find(tensor);
      const auto tag = find(cell->state);
      if (tag != tags_.end() && tag->passed.size() == 1)
        trace_.states.write(cell, cell->state.in_case(*tag->passed.begin()));
    }
  }

  Trace& trace_;
  std::span<const Tensor* const> tensors_;
  const Visitor& visit_;
  std::vector<State> states_;
  std::vector<Tag> tags_;
  std::size_t combinations_ = 1, errors_ = 0;
  std::exception_ptr last_error_;
};

}  // namespace

bool Splits::may_be_split(const Tensor& x) {
  const CellPtr& cell = trace_.memory.find(&x);
  if (!cell || reads_widest_) return false;
  if (!cell->choice) return cell->state.kind == Kind::split && narrowed(cell->state).kind == Kind::split;
  std::optional<std::pair<ir::Type, bool>> first;
  for (const void* candidate : cell->choice->candidates) {
    const State state = trace_.states.at({candidate, std::nullopt});
    if (state.kind == Kind::split) return true;
    if (state.kind != Kind::value) continue;
    const std::pair own(type_of(state.contents), state.contents.weak);
    if (own != first.value_or(own)) return true;
    first = own;
  }
  return false;
}

Split Splits::read(const Tensor& x) {
  trace_.throw_deferred();
  const State state = trace_.states.at({&x, std::nullopt});
  return trace_.states.usable(state, trace_.memory.find(&x)->name).cases();
}

Tensor Splits::make(Split split) {
  Tensor made;
  trace_.states.set({&made, std::nullopt}, State::of(std::make_shared<const Split>(std::move(split)), kTensorOrigin));
  return made;
}

void Splits::for_each_case(std::span<const Tensor* const> tensors,
                           const std::function<void(std::span<const Tensor>)>& visit) {
  trace_.throw_deferred();
  ++branch_count_;
  CaseTree(trace_, tensors, visit).run();
}

bool Splits::may_be_blank(const Tensor& rows) { return trace_.states.at({&rows, std::nullopt}).may_be_blank; }

void fail_with_error(Trace& trace, const std::exception& error) {
  run_cleanups(trace, 0);
  trace.fail_with_text(error.what());
}

}  // namespace graph::trace
