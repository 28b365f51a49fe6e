#pragma once

#include <clang/AST/ParentMap.h>

#include <unordered_map>

#include "analysis/writes.h"
#include "checks/refusals.h"

namespace graphlift {

/// The edits that mend a refusal. There are none where the answer is a choice, or where the text comes from a macro.
class FixIts {
 public:
  explicit FixIts(const Program& program) : program_(program) {}

  /// `static` before a `Variable`'s declaration, or `if (!v)` before the statement that fills a lasting holder.
  Fixes create_once(const Call& creation, const Writes& writes);
  /// `graph::print` for a statement of `std::cout <<`, `printf` or `puts`, if it gives the same text.
  Fixes print_instead(const clang::FunctionDecl* function, const clang::Stmt* site);

 private:
  /// The next node up that the source spells.
  const clang::Stmt* parent(const clang::FunctionDecl* function, const clang::Stmt* node);
  /// Empty for what a macro made in part.
  std::string text_of(const clang::Stmt* node) const;

  const Program& program_;
  std::unordered_map<const clang::FunctionDecl*, clang::ParentMap> parents_;
};

/// `node`, if it is a call of `operator<<`.
const clang::CXXOperatorCallExpr* as_insertion(const clang::Stmt* node);

}  // namespace graphlift
