#include "analysis/call_graph.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/call_finder.h"

namespace graphlift {

using namespace clang;

CallGraph::CallGraph(const Program& program) : finder_(std::make_unique<CallFinder>(program)) {
  const auto learn_addresses = [&] {
    bool is_new = false;
    for (const FunctionDecl* function : with_hosted_) {
      for (const Call& call : program.in_other_library(function) ? calls_in(function) : llvm::ArrayRef<Call>()) {
        if (call.kind == Call::Kind::callback && !call.callee->isCXXInstanceMember())
          is_new |= finder_->learn_address(call.callee);
      }
    }
    return is_new;
  };
  // Which of another library's functions take an address is known only once they are reached.
  do {
    calls_.clear();
    sites_.clear();
    with_hosted_.clear();
    for (const FunctionDecl* root : program.graph_functions()) add_reached_from(root, program);
  } while (learn_addresses());
  functions_ = with_hosted_;
  for (const FunctionDecl* function : functions_) {
    for (const Call& call : calls_in(function)) {
      if (call.kind == Call::Kind::hosted) {
        has_host_calls_ = true;
        add_reached_from(call.callee, program);
      } else if (call.callee != nullptr) {
        callers_[call.callee].push_back(&call);
      }
    }
  }
}

CallGraph::~CallGraph() = default;

llvm::SmallVector<const FunctionDecl*, 4> CallGraph::operations_behind(const FunctionDecl* callee) const {
  return finder_->operations_behind(callee).takeVector();
}

llvm::SmallVector<const FunctionDecl*, 4> CallGraph::targets_of_pointer(QualType pointer) const {
  return finder_->targets_of_pointer(pointer, /*with_graph_functions=*/true).takeVector();
}

void CallGraph::add_reached_from(const FunctionDecl* root, const Program& program) {
  struct Visit {
    const FunctionDecl* function;
    llvm::ArrayRef<Call> remaining;
  };
  std::vector<Visit> path;
  const auto enter = [&](const FunctionDecl* function) {
    if (calls_.contains(function) || program.leaves_out(function)) return;
    path.push_back({function, calls_[function] = finder_->calls_in(function)});
  };
  enter(root);
  while (!path.empty()) {
    if (path.back().remaining.empty()) {
      with_hosted_.insert(path.back().function);
      path.pop_back();
      continue;
    }
    const Call& call = path.back().remaining.front();
    path.back().remaining = path.back().remaining.drop_front();
    sites_[{call.caller, call.site}].push_back(&call);
    const bool is_followed = call.callee != nullptr && call.kind != Call::Kind::hosted;
    if (is_followed && program.origin(call.callee) == Origin::user) enter(call.callee);
  }
}

llvm::ArrayRef<Call> CallGraph::calls_in(const FunctionDecl* function) const {
  const auto found = calls_.find(function);
  return found != calls_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<Call>();
}

llvm::ArrayRef<const Call*> CallGraph::calls_to(const FunctionDecl* function) const {
  const auto found = callers_.find(function);
  return found != callers_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<const Call*>();
}

llvm::SmallVector<const Call*, 2> CallGraph::calls_at(const FunctionDecl* caller, const Stmt* site) const {
  return sites_.lookup({caller, site});
}

const FunctionDecl* enclosing_function(const FunctionDecl* function) {
  if (!isLambdaCallOperator(function)) return nullptr;
  const auto* outer = dyn_cast<FunctionDecl>(function->getParent()->getParent());
  return outer != nullptr ? representative(outer) : nullptr;
}

const FunctionDecl* owning_graph_function(const FunctionDecl* function) {
  while (function != nullptr && !is_graph_function(function)) function = enclosing_function(function);
  return function;
}

}  // namespace graphlift
