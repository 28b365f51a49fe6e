#pragma once

#include <set>

#include "checks/refusals.h"

namespace graphlift {

/// The rules stumble over the code that a check refuses, and over the objects that it uses, such as a stream. Mending
/// the check's error mends those too, so they are not reported.
class Consequences {
 public:
  Consequences(const Program& program, const Refusals::Causes& causes);

  bool contain(const clang::FunctionDecl* where, const Refusals::Cause& cause) const {
    return cause.from_rules && lines_.contains(line_of(where, cause.at));
  }

 private:
  /// Each instantiation of a template has lines of its own, and a lambda has those of its function.
  using Line = std::pair<const clang::FunctionDecl*, unsigned>;
  Line line_of(const clang::FunctionDecl* function, clang::SourceLocation at) const;
  void add_whole_statements(const clang::FunctionDecl* function);
  void add_lines_with_same_objects(std::set<Line> suspects);

  const Program& program_;
  std::set<Line> lines_;
};

}  // namespace graphlift
