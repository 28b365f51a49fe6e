#include "following.h"

#include <clang/AST/TypeOrdering.h>

#include <set>

#include "analysis/creations.h"
#include "analysis/function_targets.h"
#include "analysis/writes.h"
#include "checks/checks.h"
#include "rules/rewrite.h"

namespace graphlift {
namespace {

using namespace clang;

llvm::SetVector<QualType> called_wrappers(const Program& program, bool by_libraries_only = false) {
  llvm::SetVector<QualType> wrappers;
  for (const FunctionDecl* function : program.call_graph().functions()) {
    for (const Call& call : program.call_graph().calls_in(function)) {
      const QualType wrapper = called_wrapper(call);
      if (!wrapper.isNull() && !(by_libraries_only && isa<CXXMethodDecl>(call.callee))) wrappers.insert(wrapper);
    }
  }
  return wrappers;
}

bool may_call_function_from_outside(const Program& program) {
  if (called_wrappers(program).empty()) return false;
  if (!called_wrappers(program, /*by_libraries_only=*/true).empty()) return true;
  Places places(program);
  const Creations creations(program);
  return !Writes(program, places, creations).escaping(Write::Kind::invoked).empty();
}

class Trials {
 public:
  explicit Trials(Program& program) : program_(program) {
    targets_.is_complete = false;
    for (const Refused& error : errors_with({})) own_errors_.emplace(error.at, error.text);
  }

  void run() {
    // A target may call a function of another type.
    for (std::vector<FunctionTarget> next; !(next = new_targets()).empty(); program_.follow(targets_)) try_out(next);
    targets_.is_complete = true;
    program_.follow(targets_);
  }

 private:
  std::vector<FunctionTarget> new_targets() {
    std::vector<FunctionTarget> found;
    for (const QualType wrapper : called_wrappers(program_)) {
      if (seen_.insert(wrapper).second) llvm::append_range(found, find_function_targets(program_, wrapper));
    }
    return found;
  }

  /// Most targets fit, so they are tried together, and halved only around one that does not.
  void try_out(llvm::MutableArrayRef<FunctionTarget> more) {
    const std::string obstacle = obstacle_of(more);
    if (!obstacle.empty() && more.size() > 1) {
      try_out(more.take_front(more.size() / 2));
      try_out(more.drop_front(more.size() / 2));
      return;
    }
    if (!obstacle.empty()) more.front().obstacle = obstacle;
    llvm::append_range(targets_.all, more);
  }

  std::vector<Refused> errors_with(llvm::ArrayRef<FunctionTarget> more) {
    FunctionTargets trial = targets_;
    llvm::append_range(trial.all, more);
    program_.follow(trial);
    Refusals refusals(program_);
    run_checks(program_, refusals);
    rules::rehearse(program_, refusals);
    return refusals.errors();
  }

  std::string obstacle_of(llvm::ArrayRef<FunctionTarget> more) {
    for (const Refused& error : errors_with(more)) {
      if (!own_errors_.contains({error.at, error.text})) return error.text;
    }
    return "";
  }

  Program& program_;
  FunctionTargets targets_;
  llvm::DenseSet<QualType> seen_;
  std::set<std::pair<SourceLocation, std::string>> own_errors_;
};

}  // namespace

void follow_function_targets(Program& program) {
  if (may_call_function_from_outside(program)) Trials(program).run();
}

}  // namespace graphlift
