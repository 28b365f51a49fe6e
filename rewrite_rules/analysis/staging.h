#pragma once

#include <llvm/ADT/MapVector.h>

#include <deque>
#include <vector>

#include "analysis/facts.h"
#include "analysis/writes.h"

namespace graphlift {

/// A variable, or a field of a variable or of `this`, for which its method stands.
using Key = std::pair<const clang::Decl*, const clang::FieldDecl*>;

/// One function, as it runs when certain numbers come in staged.
struct Activation {
  /// A staged number where only a host value will do. Without a number, it is `to_vector`.
  struct HostUse {
    llvm::StringRef role;
    Dependence number;
    /// In place of a role, the library function that has no staged form.
    const clang::FunctionDecl* callee = nullptr;
  };
  /// A read of a tensor that only some staged paths assigned.
  struct UnassignedRead {
    const clang::ValueDecl* variable;
    Dependence condition;
  };
  /// How a call comes about.
  struct Entry {
    /// Where a staged number that it passes comes from.
    Dependence argument;
    /// The tensor condition that can skip it.
    Dependence condition;
    bool host_can_skip = false;
  };
  using Edge = std::pair<const Call*, const Activation*>;

  const clang::FunctionDecl* function = nullptr;
  /// The parameters, their fields, the members and the captures that come in staged, or only sometimes assigned.
  std::vector<Key> staged_inputs;

  Dependence result;
  /// The staged fields of a returned object.
  llvm::SmallSetVector<const clang::FieldDecl*, 2> result_fields;
  /// What is staged at the end, of the numbers that the caller shares.
  std::vector<Key> staged_outputs;
  llvm::MapVector<Edge, Entry> callees;
  llvm::MapVector<clang::SourceLocation, HostUse> host_uses;
  llvm::MapVector<clang::SourceLocation, UnassignedRead> unassigned_reads;
  /// Changes of structure under staged control that the object outlives, with the condition.
  llvm::MapVector<const Write*, Dependence> staged_mutations;
  /// Insertions into a local map under staged control that it outlives.
  llvm::MapVector<clang::SourceLocation, std::pair<const clang::ValueDecl*, Dependence>> staged_insertions;
  /// The calls that make a `Variable`, with the tensor condition that can skip each, if any.
  llvm::MapVector<const Call*, Dependence> creations;
};

/// Which numbers depend on tensors and what is under staged control, statement by statement and call by call.
/// It errs towards host values: what it cannot follow (containers, pointers, fields of fields) is left to the tracer.
class Staging {
 public:
  Staging(const Program& program, const Writes& writes);

  const std::deque<Activation>& activations() const { return activations_; }

  /// How a graph function gets to an activation.
  struct Route {
    /// The graph function, or the lambda of one, that `calls` start in.
    const clang::FunctionDecl* where;
    std::vector<const Call*> calls;
    /// Where the first staged number that is passed on the way comes from.
    Dependence argument;
  };
  /// One route for each call in a graph function that leads there.
  std::vector<Route> routes_to(const Activation& target) const;

  /// Analyses a function on first use. Null past the limits that keep the analysis quick.
  const Activation* activate(const clang::FunctionDecl* function, std::vector<Key> staged_inputs);

 private:
  struct Caller {
    const Activation* activation;
    const Call* call;
    Dependence argument;
  };

  const Program& program_;
  const Writes& writes_;
  std::deque<Activation> activations_;
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const Activation*>> by_function_;
  llvm::DenseMap<const Activation*, std::vector<Caller>> callers_;
  unsigned depth_ = 0;
};

}  // namespace graphlift
