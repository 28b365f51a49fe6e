// What a `std::function` that was made outside graph code may hold.
#pragma once

#include <string>
#include <vector>

#include "analysis/call_graph.h"
#include "analysis/program.h"

namespace graphlift {

struct FunctionTarget {
  clang::QualType wrapper;  ///< The `std::function`.
  clang::QualType stored;   ///< What its `target` finds: a class, a closure or a pointer.
  /// What such a pointer points to. Null for an object.
  const clang::FunctionDecl* function = nullptr;
  /// All of the user's code that a call runs, with the conversions of its arguments and result.
  std::vector<const clang::FunctionDecl*> callees = {};
  clang::SourceLocation at = {};
  /// Why a graph cannot follow it. Empty if it can.
  std::string obstacle = {};
};

struct FunctionTargets {
  std::vector<FunctionTarget> all;
  /// False while targets are being tried out.
  bool is_complete = true;

  /// Those of one `std::function` type that a graph follows.
  std::vector<const FunctionTarget*> followed(clang::QualType wrapper) const;
  std::vector<const FunctionTarget*> left_out(clang::QualType wrapper) const;
};

/// The type of the `std::function` that this calls, or gives to a library function that may. Else null.
clang::QualType called_wrapper(const Call& call);
/// Whether it is one of GraphLift's functions that call their first argument as graph code.
bool is_transform(const clang::FunctionDecl* callee);
const clang::FunctionProtoType* signature_of_wrapper(clang::QualType wrapper);

/// The types that this source file converts to the `std::function`, and the functions that a pointer among them, or one
/// of its very signature, may point to.
std::vector<FunctionTarget> find_function_targets(const Program& program, clang::QualType wrapper);

}  // namespace graphlift
