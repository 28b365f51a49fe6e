#include "rules/unit.h"

#include <clang/AST/DeclCXX.h>

namespace graphlift::rules {

using namespace clang;

std::string Unit::twin_name(const FunctionDecl* function) {
  function = representative(function);
  const auto [entry, is_new] = names_.try_emplace(function);
  if (is_new) {
    std::string base = function->getIdentifier() != nullptr ? function->getName().str() : "operator";
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(function))
      base = isa<CXXDestructorDecl>(function) ? "destroy" : "make";
    entry->second = cat("gl_", base, '_', ++uses_of_name_[base]);
    twins.insert(function);
  }
  return entry->second;
}

bool Unit::befriend(const CXXRecordDecl* record) {
  const auto is_hidden = [](AccessSpecifier access) { return access == AS_private || access == AS_protected; };
  if (!program.in_user_code(record) || record->isLambda() || !record->hasDefinition()) return true;
  record = record->getDefinition();
  if (llvm::none_of(record->decls(), [&](const Decl* d) { return !d->isImplicit() && is_hidden(d->getAccess()); }) &&
      llvm::none_of(record->bases(), [&](const CXXBaseSpecifier& b) { return is_hidden(b.getAccessSpecifier()); })) {
    return true;
  }
  if (const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern()) record = pattern;
  return edits.insert(record->getBraceRange().getEnd(), " friend struct ::gl_twins; ", Edits::Role::friendship);
}

}  // namespace graphlift::rules
