// Host code that needs the type of a split tensor, as `zeros({3}, x.dtype())` does, makes its scope *fork*: what
// follows in that scope is traced once for each case. C++ cannot resume from the middle of a block, so each further
// pass starts at the top, and recomputes the first part without its effects:
//
//   block {
//     block { before;                   if (tag != 1) leave;  after, in case 1;  leave both }
//     block { before, without effects;                        after, in case 0;  leave both }
//   }
#include <algorithm>

#include "graph/error.hpp"
#include "operands/splits.h"
#include "trace/control/branches.h"
#include "trace/control/loop_node.h"
#include "trace/control/scope.h"
#include "trace/control/splits.h"

namespace graph::trace {
namespace {

constexpr std::size_t kMaxPasses = 256;

/// Whether it may read memory that the first time has changed.
bool rereads_memory(const ir::Region& region) {
  bool reads = false, writes = false;
  ir::for_each_node(region, [&](const ir::Node& node) {
    reads = reads || node.op == ir::Op::read_memory;
    writes = writes || node.op == ir::Op::write_memory || node.op == ir::Op::host_call;
  });
  return reads && writes;
}

/// Checks stay, since open sizes rely on them. They held the first time.
void drop_effects(ir::Region& region) {
  std::erase_if(region.nodes, [](const ir::Node* node) {
    const bool is_dropped = ir::is_effect(node->op) && node->op != ir::Op::check && node->op != ir::Op::read_memory;
    if (is_dropped && !node->results.empty()) {
      detail::raise(
          "this needs the dtype or shape of a tensor in which paths differ, after the collective or host call ",
          "on line ", node->location.line, "; give that tensor one dtype and shape, as astype and zeros do");
    }
    return is_dropped;
  });
  for (ir::Node* node : region.nodes) {
    for (ir::Region& nested : node->regions) drop_effects(nested);
  }
}

}  // namespace

struct Splits::Fork {
  struct Decision {
    std::shared_ptr<const Split> split;
    std::size_t position;  ///< It counts down, so that the widest case, the likeliest, comes first.
  };

  explicit Fork(Fork*& innermost) : outer(std::exchange(innermost, this)), slot(innermost) {}
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork() { slot = outer; }

  /// Sets up the next pass, depth first. Returns false when there is none.
  bool advance() {
    while (!decisions.empty() && decisions.back().position == 0) decisions.pop_back();
    if (decisions.empty()) return false;
    --decisions.back().position;
    replayed = decisions.size();
    reached = 0;
    return true;
  }

  std::span<const Decision> made() const { return std::span(decisions).first(reached); }

  Fork* const outer;
  Fork*& slot;
  Scope* pass = nullptr;
  std::vector<Decision> decisions;
  std::size_t reached = 0;   ///< How many of them this pass has come to.
  std::size_t replayed = 0;  ///< How many of them an earlier pass came to.
};

Contents Splits::fork(const State& state) {
  if (reads_widest_) return state.split->widest();
  if (trace_.control.scopes.empty()) throw InternalError("a tensor is read outside every function");
  if (fork_ == nullptr || fork_->pass != trace_.control.scopes.back()) {
    // The first trip of a counted loop is often all that changes the type.
    if (state.origin.kind == Origin::Kind::loop)
      trace_.specialisations.unroll(state.origin.loop, Unrolling::first_trip);
    trace_.specialisations.fork(trace_.control.scopes.back()->site);
  }
  ++branch_count_;
  Fork& own = *fork_;
  const Split& split = *state.split;
  if (own.reached == own.decisions.size()) own.decisions.push_back({state.split, split.cases.size() - 1});
  Fork::Decision& decision = own.decisions[own.reached++];
  if (decision.split->cases.size() != split.cases.size()) throw InternalError("two passes over a scope differ");
  decision.split = state.split;
  if (own.reached == own.replayed) {
    if (rereads_memory(*trace_.region)) trace_.arrays.memory.give_up();
    drop_effects(*trace_.region);
  }
  if (decision.position > 0) {
    const auto to_next_pass = [&] {
      trace_.control.leaving_to = own.pass;
      return true;
    };
    const Scalar is_chosen{staging::number_type<bool>(), 0, ops::has_case(split, decision.position).staged,
                           kTensorOrigin};
    branch(trace_, is_chosen, [] { return false; }, to_next_pass);
  }
  return split.cases[decision.position];
}

bool Splits::run_forked(staging::Code code) {
  Fork own(fork_);
  Scope all(trace_, Scope::Kind::fork);
  all.splits = Scope::Splitting::any_within;
  all.stage(ir::Op::block, {}, kTensorOrigin);
  const auto visits = trace_.trace_time.visits;
  const auto one_pass = [&] {
    if (!code()) trace_.control.leaving_to = &all;
    return true;
  };
  all.trace_region(all.node->regions.front(), [&] {
    for (std::size_t passes = 1; passes <= kMaxPasses; ++passes) {
      trace_.trace_time.visits = visits;
      const LoopContext context(trace_, all.site + passes);
      // Its edges are never joined, so the next pass starts from the state that this one found.
      Scope pass(trace_, Scope::Kind::fork);
      pass.stage(ir::Op::block, {}, kTensorOrigin);
      own.pass = &pass;
      pass.trace_region(pass.node->regions.front(), one_pass);
      if (!own.advance()) return true;
    }
    own.reached = 0;
    detail::raise("this block asks for the dtypes or shapes of too many tensors in which paths differ; ",
                  "give those one dtype and shape, as astype and zeros do");
  });
  return all.join_edges();
}

State Splits::narrowed(State state) const {
  for (const Fork* each = fork_; each != nullptr && state.split; each = each->outer) {
    for (const Fork::Decision& decision : each->made()) {
      if (decision.split == state.split) return state.in_case(decision.position);
    }
  }
  return state;
}

bool Splits::is_in_narrow_case() const {
  const auto is_narrow = [](const Fork::Decision& each) { return each.position + 1 < each.split->cases.size(); };
  for (const Fork* each = fork_; each != nullptr; each = each->outer) {
    if (std::ranges::any_of(each->made(), is_narrow)) return true;
  }
  return false;
}

}  // namespace graph::trace
