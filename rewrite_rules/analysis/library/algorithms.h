// The table of algorithms that have staged forms, `algorithms.def`.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace graphlift {

struct Algorithm {
  enum class Result : std::uint8_t { none, position, pair, value };

  llvm::StringRef names, form, steps;
  Result result;
};

/// The rows for a function of `std` or `std::ranges`, if its first parameter is or points into a staged array or a
/// view.
llvm::SmallVector<Algorithm, 2> staged_algorithms(const clang::FunctionDecl* callee);
/// The same whatever its first parameter is.
llvm::SmallVector<Algorithm, 2> algorithm_rows(const clang::FunctionDecl* callee);

}  // namespace graphlift
