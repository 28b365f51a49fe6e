#include <unordered_map>

#include "analysis/creations.h"
#include "analysis/staging.h"
#include "checks/checks.h"
#include "checks/fix_its.h"

namespace graphlift {
namespace {

using namespace clang;
using Calls = std::vector<const Call*>;

/// A creation that happens each time some function runs.
struct Repeated {
  /// The function that `calls` start in. It moves to the callers until it is part of a graph function's text.
  const FunctionDecl* where;
  Calls calls;
  SourceLocation at;
  /// Either the creation, or the filling of a holder that dies with the call.
  const Call* creation;
  const Write* filling;
};

class EveryCall {
 public:
  EveryCall(const Program& program, const Creations& creations, Places& places, const Writes& writes)
      : program_(program), creations_(creations), places_(places), writes_(writes) {}

  const std::vector<Repeated>& in(const FunctionDecl* function) {
    const auto [entry, is_new] = known_.try_emplace(function);
    std::vector<Repeated>& known = entry->second;
    if (is_new) known = find(function);
    return known;
  }

 private:
  std::vector<Repeated> find(const FunctionDecl* function) {
    note_filled_guards(function);
    const bool in_sight = owning_graph_function(function) != nullptr;
    std::vector<Repeated> found;
    std::set<std::pair<const Call*, SourceLocation>> distinct;
    const auto add = [&](Repeated each) {
      const bool on_own_line = owning_graph_function(each.where) != nullptr && !each.calls.empty();
      if (distinct.emplace(on_own_line ? each.calls.front() : nullptr, each.at).second)
        found.push_back(std::move(each));
    };
    for (const Call& call : program_.call_graph().calls_in(function)) {
      if (!creations_.made_by(call) || runs_once(function, call.site)) continue;
      if (is_creation(call, program_)) {
        add({function, {}, call.at, &call, nullptr});
      } else if (!is_graph_function(call.callee)) {
        for (Repeated each : in(call.callee)) {
          if (!in_sight || owning_graph_function(each.where) == nullptr) {
            each.where = function;
            each.calls.insert(each.calls.begin(), &call);
          }
          add(std::move(each));
        }
      }
    }
    for (const Write& write : writes_.in(function)) {
      if (!write.once || !write.fills_holder || !dies(write) || (write.inner && dies(*write.inner))) continue;
      // A holder that is filled on the way to a lasting one dies only once.
      if (!runs_once(function, write.site, &write))
        add({function, write.calls(), write.innermost().at, nullptr, &write});
    }
    return found;
  }

  bool dies(const Write& write) const {
    // What `new` and `make_shared` make lives as long as some pointer to it, which may be a lasting one.
    if (const auto* made = write.place.root.dyn_cast<const Expr*>()) return isa<MaterializeTemporaryExpr>(made);
    const FunctionDecl* owner = owning_graph_function(write.function);
    return !writes_.outlives(write.place, owner != nullptr ? owner : write.function);
  }

  /// A test for an empty holder fails from the second call on only if the code under it fills that holder.
  void note_filled_guards(const FunctionDecl* function) {
    for (const Write& write : writes_.in(function)) {
      if (!write.fills_holder) continue;
      for (const auto* once = creations_.once_around(function, write.site); once != nullptr; once = once->outer) {
        if (llvm::any_of(once->holders, [&](const Expr* holder) { return may_fill(write, holder); })) {
          fillings_[once].push_back(&write);
        }
      }
    }
  }

  bool may_fill(const Write& write, const Expr* holder) {
    const FieldDecl* field = field_in(holder);
    if (field != nullptr && write.field != nullptr && field != write.field) return false;
    return llvm::any_of(places_.of(holder, write.function),
                        [&](Place place) { return place.root == write.place.root; });
  }

  /// With `dying`, a guard counts only if its holder is another, which lasts.
  bool runs_once(const FunctionDecl* function, const Stmt* site, const Write* dying = nullptr) {
    for (const auto* once = creations_.once_around(function, site); once != nullptr; once = once->outer) {
      const auto is_unknown = [&](const Expr* holder) { return places_.of(holder, function).empty(); };
      const auto counts = [&](const Write* filling) { return dying == nullptr || !dies(*filling); };
      if (llvm::all_of(once->holders, is_unknown) || llvm::any_of(fillings_.lookup(once), counts)) return true;
    }
    return false;
  }

  const Program& program_;
  const Creations& creations_;
  Places& places_;
  const Writes& writes_;
  std::unordered_map<const FunctionDecl*, std::vector<Repeated>> known_;
  llvm::DenseMap<const Creations::Once*, llvm::SmallVector<const Write*, 1>> fillings_;
};

/// Follows one graph function's calls in order. Only the first to reach a creation counts, since a layer that has
/// built itself may then be used under staged control.
class FirstReach {
 public:
  FirstReach(const Creations& creations, std::set<SourceLocation> settled, Refusals& refusals)
      : creations_(creations), settled_(std::move(settled)), refusals_(refusals) {}

  /// `start` is the position in `calls_` of the call that the error stands on.
  void visit(const Activation& activation, Dependence condition, std::size_t start) {
    if (!visited_.insert(&activation).second) return;
    const bool in_sight = owning_graph_function(activation.function) != nullptr;
    // An annotated callee is not to blame for its caller's condition.
    const auto start_under = [&](Dependence own) {
      return in_sight && (own || !condition || !is_graph_function(activation.function)) ? calls_.size() : start;
    };
    for (const auto& [creation, own] : activation.creations) {
      if (settled_.insert(creation->at).second && (own || condition))
        refuse(*creation, own | condition, start_under(own));
    }
    for (const auto& [edge, entry] : activation.callees) {
      if (!creations_.made_by(*edge.first)) continue;
      const std::size_t next_start = start_under(entry.condition);
      calls_.push_back(edge.first);
      visit(*edge.second, entry.condition | condition, next_start);
      calls_.pop_back();
    }
  }

 private:
  void refuse(const Call& creation, Dependence condition, std::size_t start) {
    const Calls calls = llvm::ArrayRef(calls_).drop_front(start).vec();
    refusals_.refuse_through(Refusal::staged_creation, (calls.empty() ? &creation : calls.front())->caller, calls,
                             creation.at, "", {tensor_condition(condition.source)});
  }

  const Creations& creations_;
  std::set<SourceLocation> settled_;
  Refusals& refusals_;
  llvm::DenseSet<const Activation*> visited_;
  Calls calls_;
};

}  // namespace

void check_variable_creation(const Program& program, const Creations& creations, Places& places, const Writes& writes,
                             const Staging& staging, Refusals& refusals) {
  EveryCall every_call(program, creations, places, writes);
  FixIts fix_its(program);
  for (const Activation& activation : staging.activations()) {
    if (!is_graph_function(activation.function)) continue;
    std::set<SourceLocation> refused;
    for (const Repeated& each : every_call.in(activation.function)) {
      refused.insert(each.at);
      if (each.creation != nullptr) {
        refusals.refuse_through(Refusal::repeated_creation, each.where, each.calls, each.at, "", {},
                                fix_its.create_once(*each.creation, writes));
        continue;
      }
      std::vector<Note> notes;
      if (const VarDecl* holder = each.filling->place.variable()) {
        notes.push_back({holder->getLocation(), each.filling->target() + " is made anew on every call"});
      }
      refusals.refuse_through(Refusal::short_lived_holder, each.where, each.calls, each.at, each.filling->target(),
                              std::move(notes));
    }
    FirstReach(creations, std::move(refused), refusals).visit(activation, {}, 0);
  }
}

}  // namespace graphlift
