/// Expressions of the original that a run evaluates on the host; `graph/staging/host.hpp` shows how.
#pragma once

#include <optional>
#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

struct Link {
  std::optional<std::string> function;  ///< The twin's `HostFunction`.
  Refusal obstacle{};                   ///< Why there is none.
  std::string subject{};
};

/// Wraps the expression in the original. Without `tensors` its value is thrown, and else it is called with that many.
Link link(Twin& twin, const clang::Expr* e, std::optional<unsigned> tensors);

/// The same for statements that write nothing but their own locals. With `throws`, the last one is a `throw`.
Link link_statements(Twin& twin, llvm::ArrayRef<clang::Stmt*> statements, bool throws);

/// A `HostFunction` that runs `statement` on each run's values of the arguments, which it calls `gl_values...`.
std::string with_values(Twin& twin, llvm::ArrayRef<const clang::Expr*> arguments, const std::string& statement);

}  // namespace graphlift::rules
