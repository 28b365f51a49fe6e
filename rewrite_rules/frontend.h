#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rules/rewritten.h"

namespace clang {
class FrontendAction;
}

namespace graphlift {

/// What became of one source file. Refusals and compiler errors go to the compiler instance's diagnostics.
struct Outcome {
  enum class Status { clean, refused, does_not_compile };
  Status status = Status::does_not_compile;
  /// The main file's new text, when it is clean and defines a graph function.
  std::optional<Rewritten> rewritten = {};
  /// Where a graph function is defined, as `file:line:column`. Empty if none is.
  std::string first_function = {};
};

/// Parses one source file, checks its graph functions and rewrites it.
std::unique_ptr<clang::FrontendAction> make_transpile_action(Outcome& outcome);

}  // namespace graphlift
