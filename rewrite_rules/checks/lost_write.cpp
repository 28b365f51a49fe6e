// `auto&& row = x[i]` looks like a reference into `x`, but names a copy.
#include <clang/AST/DeclTemplate.h>

#include "analysis/types.h"
#include "analysis/writes.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using namespace clang;

/// Whether it indexes a tensor or a list, or is what an iterator over one gives.
bool copies_part(const Expr* value, const Program& program) {
  const auto* call = dyn_cast<CallExpr>(value->IgnoreUnlessSpelledInSource());
  const auto* method = call != nullptr ? dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee()) : nullptr;
  if (method == nullptr || !program.in_graph_api(method) || !program.is_tensor(call->getType())) return false;
  const QualType owner = method->getFunctionObjectParameterType();
  if (api_class(owner, program) == "IndexIterator") {
    const auto* iterator = cast<ClassTemplateSpecializationDecl>(method->getParent());
    return is_staged_whole(iterator->getTemplateArgs()[0].getAsType(), program);
  }
  return is_staged_whole(owner, program) &&
         llvm::is_contained({"operator[]", "operator()", "at", "front", "back"}, method->getNameAsString());
}

/// `std::move(row) = value` does write into the tensor, and `y = std::move(row)` is not meant to.
bool is_moved_at(const Stmt* site, const ValueDecl* reference) {
  const auto moves_it = [&](const Stmt* operand) {
    const auto* call =
        isa_and_nonnull<Expr>(operand) ? dyn_cast<CallExpr>(cast<Expr>(operand)->IgnoreImplicit()) : nullptr;
    return call != nullptr && call->isCallToStdMove() && name_in(call->getArg(0)) == reference;
  };
  return llvm::any_of(site->children(), moves_it);
}

}  // namespace

void check_lost_write(const Program& program, const Writes& writes, Refusals& refusals) {
  for (const FunctionDecl* function : program.call_graph().functions()) {
    for (const Write& write : writes.to_named_temporaries(function)) {
      const auto* copy = cast<MaterializeTemporaryExpr>(cast<const Expr*>(write.place.root));
      const ValueDecl* reference = copy->getExtendingDecl();
      if (write.kind != Write::Kind::value || !copies_part(copy->getSubExpr(), program)) continue;
      if (write.site == nullptr || is_moved_at(write.site, reference)) continue;
      const std::string name = "'" + reference->getNameAsString() + "'";
      refusals.refuse_through(Refusal::lost_write, function, write.calls(), write.innermost().at, name,
                              {{reference->getLocation(), name + " is bound to the copy here"}});
    }
  }
}

}  // namespace graphlift
