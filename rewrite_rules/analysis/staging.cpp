#include "analysis/staging.h"

#include "analysis/staging_walk.h"

namespace graphlift {
namespace {

constexpr unsigned kMaxCallDepth = 256;
constexpr std::size_t kMaxActivationsPerFunction = 32;

}  // namespace

Staging::Staging(const Program& program, const Writes& writes) : program_(program), writes_(writes) {
  for (const clang::FunctionDecl* function : program.graph_functions()) activate(function, {});
  for (const Activation& caller : activations_) {
    for (const auto& [edge, entry] : caller.callees)
      callers_[edge.second].push_back({&caller, edge.first, entry.argument});
  }
}

const Activation* Staging::activate(const clang::FunctionDecl* function, std::vector<Key> staged_inputs) {
  std::vector<const Activation*>& known = by_function_[function];
  for (const Activation* activation : known) {
    if (activation->staged_inputs == staged_inputs) return activation;
  }
  if (depth_ == kMaxCallDepth || (known.size() >= kMaxActivationsPerFunction && !staged_inputs.empty())) return nullptr;

  Activation& activation = activations_.emplace_back();
  activation.function = function;
  activation.staged_inputs = std::move(staged_inputs);
  known.push_back(&activation);
  ++depth_;
  StagingWalk(program_, writes_, *this, activation).run();
  --depth_;
  return &activation;
}

std::vector<Staging::Route> Staging::routes_to(const Activation& target) const {
  if (owning_graph_function(target.function) != nullptr) {
    const auto callers = callers_.find(&target);
    return {{target.function, {}, callers != callers_.end() ? callers->second.front().argument : Dependence()}};
  }
  std::vector<Route> routes;
  llvm::DenseMap<const Activation*, std::pair<const Caller*, const Activation*>> next_step;
  std::vector<const Activation*> reached{&target};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Activation* callee = reached[next];
    for (const Caller& caller : callers_.at(callee)) {
      const clang::FunctionDecl* where = caller.activation->function;
      if (owning_graph_function(where) == nullptr) {
        const bool is_new =
            caller.activation != &target && next_step.try_emplace(caller.activation, &caller, callee).second;
        if (is_new) reached.push_back(caller.activation);
        continue;
      }
      Route& route = routes.emplace_back(Route{where, {caller.call}, caller.argument});
      for (const Activation* step = callee; step != &target; step = next_step.at(step).second) {
        route.calls.push_back(next_step.at(step).first->call);
        route.argument = route.argument | next_step.at(step).first->argument;
      }
    }
  }
  return routes;
}

}  // namespace graphlift
