#include "analysis/library/library_types.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;

bool is_real(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Float) || type->isSpecificBuiltinType(BuiltinType::Double);
}

bool is_staged_number(QualType type) {
  return is_real(type) ||
         (type->isBuiltinType() && type->isIntegerType() && !type->isSpecificBuiltinType(BuiltinType::Int128) &&
          !type->isSpecificBuiltinType(BuiltinType::UInt128));
}

}  // namespace

QualType type_argument(QualType instance, unsigned position) {
  const CXXRecordDecl* record = instance.getNonReferenceType()->getAsCXXRecordDecl();
  return cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs()[position].getAsType();
}

bool is_complex(QualType type) { return standard_class(type) == "complex" && is_real(type_argument(type, 0)); }

bool is_timed(QualType type) {
  if (standard_class(type) == "time_point") return is_timed(type_argument(type, 1));
  return standard_class(type) == "duration" && is_staged_number(type_argument(type, 0));
}

QualType tick_type(QualType timed) {
  return type_argument(standard_class(timed) == "time_point" ? type_argument(timed, 1) : timed, 0);
}

bool compares_optional(const FunctionDecl* function) {
  const auto is_optional = [](const ParmVarDecl* each) { return standard_class(each->getType()) == "optional"; };
  return function != nullptr && in_standard_library(function) && !isa<CXXMethodDecl>(function) &&
         function->isOverloadedOperator() && llvm::any_of(function->parameters(), is_optional);
}

bool shares_member(const Stmt* site) {
  const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(site);
  const auto is_shared_member = [&](const Expr* e) {
    const auto* member = dyn_cast<MemberExpr>(e->IgnoreParenImpCasts());
    return member != nullptr && e->isLValue() && isa<FieldDecl>(member->getMemberDecl()) &&
           standard_class(member->getType()) == "shared_ptr" &&
           member->getMemberDecl()->getASTContext().hasSameUnqualifiedType(member->getType(), call->getType());
  };
  return call != nullptr && call->getOperator() == OO_Equal && llvm::all_of(call->arguments(), is_shared_member);
}

bool computes_with(const FunctionDecl* function, bool (*is_of_kind)(QualType)) {
  llvm::SmallVector<QualType, 4> types;
  if (!function->getReturnType()->isVoidType()) types.push_back(function->getReturnType().getNonReferenceType());
  if (const auto* method = dyn_cast<CXXMethodDecl>(function); method != nullptr && method->isInstance()) {
    types.push_back(method->getFunctionObjectParameterType());
  }
  for (const ParmVarDecl* parameter : function->parameters())
    types.push_back(parameter->getType().getNonReferenceType());
  return llvm::any_of(types, is_of_kind) &&
         llvm::all_of(types, [&](QualType type) { return is_of_kind(type) || is_staged_number(type); });
}

}  // namespace graphlift
