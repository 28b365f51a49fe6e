#pragma once

#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/SetVector.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/call_graph.h"

namespace graphlift {

/// Lists what one function calls, including what is not written as a call.
class CallFinder {
 public:
  explicit CallFinder(const Program& program);
  std::vector<Call> calls_in(const clang::FunctionDecl* function);
  using Functions = llvm::SmallSetVector<const clang::FunctionDecl*, 4>;
  /// See `CallGraph::operations_behind`.
  Functions operations_behind(const clang::FunctionDecl* callee);
  Functions targets_of_pointer(clang::QualType pointer, bool with_graph_functions = false);
  /// Notes a function whose address is taken. Returns whether a call through a pointer may have missed it.
  bool learn_address(const clang::FunctionDecl* function) { return address_taken_ && address_taken_->insert(function); }

 private:
  /// Adds the overriders that a call of `method` on an object of at least the class `object` may reach.
  void add_overriders(const clang::CXXMethodDecl* method, const clang::CXXRecordDecl* object, Functions& targets) const;
  Functions targets_of(const Call& call);
  /// What a library function may call through a `std::function` from outside, or through a pointer that it is given.
  Functions indirect_callbacks(const Call& call);
  /// The user's functions that a library template runs (comparisons, constructors, destructors), its I/O, and its
  /// making of variables.
  const Functions& callbacks_of(const clang::FunctionDecl* library_function);
  const Functions& named_by(const clang::FunctionDecl* library_function);

  const Program& program_;
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const clang::CXXMethodDecl*>> overriders_;
  /// The types of the function objects that the program gives to `host_call` or `trace_time`.
  llvm::DenseSet<const clang::CXXRecordDecl*> host_function_types_;
  std::optional<Functions> address_taken_;
  std::unordered_map<const clang::FunctionDecl*, Functions> callbacks_, named_;
};

}  // namespace graphlift
