// A rule that refuses a construct may not look at its parts, whose own refusals would then wait for the next run.
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Notes that a statement or expression is being written. If that ends in a refusal, has the rules look at the parts
/// that were skipped.
class SkippedParts {
 public:
  SkippedParts(Twin& twin, const clang::Stmt* whole);
  void visit();

 private:
  void visit_in(const clang::Stmt* part);

  Twin& twin_;
  const clang::Stmt* whole_;
  unsigned refusals_before_;
};

}  // namespace graphlift::rules
