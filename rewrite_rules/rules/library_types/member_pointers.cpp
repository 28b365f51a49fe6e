// Pointers to members. The host decides which member one names, so a call through it is a chain of comparisons.
//
//   (filter.*step)(x)
// becomes
//   [&](auto&& object, auto&& member, auto&& x) { if (member == &Filter::smooth) return gl_smooth_1(object, x); ... }
#include "analysis/call_graph.h"
#include "analysis/clang_versions.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/indirect_calls.h"
#include "rules/expressions/variables.h"
#include "rules/functions.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const CXXRecordDecl* class_of(QualType pointer) {
  return pointer->castAs<MemberPointerType>()->getMostRecentCXXRecordDecl();
}

std::optional<std::string> address_of(Twin& twin, const ValueDecl* member, QualType pointer) {
  const std::optional<std::string> name = try_qualified_name(twin, member);
  const auto* method = dyn_cast<CXXMethodDecl>(member);
  // A twin declares a local class again, without its methods.
  if (!name || (method != nullptr &&
                (method->getParent()->isLocalClass() != nullptr || method->isFunctionTemplateSpecialization()))) {
    return std::nullopt;
  }
  return cat("static_cast<", value_type_name(twin, pointer), ">(&", *name, ')');
}

/// The pointer may name any field of its type.
void require_candidates(Twin& twin, const CXXRecordDecl* record, QualType type) {
  if (!record->hasDefinition() || !twin.program.in_user_code(record)) return;
  for (const FieldDecl* field : record->getDefinition()->fields()) {
    if (!field->isBitField() && twin.context.hasSameUnqualifiedType(field->getType(), type)) {
      require_field(twin, field, twin.position.place);
    }
  }
  for (const CXXBaseSpecifier& base : record->bases())
    require_candidates(twin, base.getType()->getAsCXXRecordDecl(), type);
}

Code data_member(Twin& twin, const BinaryOperator* e) {
  require_candidates(twin, class_of(e->getRHS()->getType()), e->getType());
  const std::string object = accessed_object(twin, e->getLHS());
  const std::string member = cat('(', object, ".*gl_::non_null(", plain(twin, e->getRHS()), "))");
  return {needs_inspection(twin, e->getType()) ? inspected(twin, nullptr, e->getType(), member) : member};
}

/// The methods of graph code that a pointer of this type can name.
std::vector<const CXXMethodDecl*> methods_for(const Twin& twin, QualType pointer) {
  const CXXRecordDecl* owner = class_of(pointer);
  std::vector<const CXXMethodDecl*> methods;
  for (const FunctionDecl* function : twin.program.call_graph().functions()) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (method == nullptr || !method->isImplicitObjectMemberFunction() || method->getIdentifier() == nullptr ||
        !twin.context.hasSameFunctionTypeIgnoringExceptionSpec(method->getType(), pointer->getPointeeType())) {
      continue;
    }
    const bool may_throw = !method->getType()->castAs<FunctionProtoType>()->isNothrow();
    const bool fits = !may_throw || !pointer->getPointeeType()->castAs<FunctionProtoType>()->isNothrow();
    if (fits && (declaresSameEntity(method->getParent(), owner) || owner->isDerivedFrom(method->getParent()))) {
      methods.push_back(method);
    }
  }
  return methods;
}

Code method_call(Twin& twin, const CallExpr* e, const BinaryOperator* bound) {
  const QualType pointer = bound->getRHS()->getType();
  const std::vector<const CXXMethodDecl*> methods = methods_for(twin, pointer);
  if (methods.empty()) return twin.refuse(e, Refusal::odd_pointer_call);
  const Signature signature = signature_of(twin, methods.front());
  twin.position.place = e->getExprLoc();
  std::vector<std::string> parameters{"auto&& gl_object", "auto gl_member"}, passed = forwarded(signature.parameters);
  llvm::append_range(parameters, signature.parameters);
  passed.insert(passed.begin(), "gl_object");
  std::string cases = "gl_::non_null(gl_member); ";
  for (const CXXMethodDecl* method : methods) {
    // The call graph does not follow such a pointer to the overriders of a virtual method.
    const std::optional<std::string> address = method->isVirtual() ? std::nullopt : address_of(twin, method, pointer);
    if (!address) continue;
    cases += cat("if (gl_member == ", *address, ") return ", twin.unit.twin_name(method), '(', commas(passed), "); ");
  }
  std::vector<std::string> arguments{accessed_object(twin, bound->getLHS())};
  arguments.push_back(plain(twin, bound->getRHS()));
  for (const auto [argument, parameter] : llvm::zip(e->arguments(), methods.front()->parameters())) {
    arguments.push_back(twin_argument(twin, argument, parameter->getType()));
  }
  return twin_result(twin,
                     cat("[](", commas(parameters), ") -> ", signature.result, " { ", cases,
                         "gl_::fail_unseen_target(); }(", commas(arguments), ')'),
                     methods.front()->getReturnType());
}

std::optional<Code> conversion(Twin& twin, const CastExpr* e) {
  const Expr* operand = e->getSubExpr();
  if (e->getCastKind() == CK_LValueToRValue && e->getType()->isMemberPointerType()) {
    const std::optional<Code> chosen = conditional_value(twin, operand);
    return chosen ? *chosen : expression(twin, operand);
  }
  if (!llvm::is_contained({CK_NullToMemberPointer, CK_BaseToDerivedMemberPointer, CK_MemberPointerToBoolean},
                          e->getCastKind())) {
    return std::nullopt;
  }
  return Code{cat("static_cast<", value_type_name(twin, e->getType()), ">(", plain(twin, operand), ')')};
}

std::optional<Code> binary(Twin& twin, const BinaryOperator* e) {
  if (e->isPtrMemOp()) return data_member(twin, e);
  const QualType type = e->getLHS()->getType();
  if (!type->isMemberPointerType() || e->isCommaOp()) return std::nullopt;
  const std::string left = plain(twin, e->getLHS());
  if (e->isAssignmentOp()) return Code{cat("gl_::whole(", left, ") = ", held(twin, e->getRHS(), type))};
  return Code{cat(left, ' ', e->getOpcodeStr(), ' ', plain(twin, e->getRHS()))};
}

}  // namespace

std::optional<std::string> member_pointer_name(Twin& twin, QualType type) {
  return member_pointer_name(twin, class_of(type), type->getPointeeType());
}

std::optional<std::string> member_pointer_name(Twin& twin, const CXXRecordDecl* record, QualType type) {
  const std::optional<std::string> owner = try_type_name(twin, type_of(record));
  std::optional<std::string> member = try_type_name(twin, type);
  if (!owner || !member) return std::nullopt;
  if (const auto* method = type->getAs<FunctionProtoType>()) {
    const char* reference = method->getRefQualifier() == RQ_None     ? ""
                            : method->getRefQualifier() == RQ_LValue ? "&"
                                                                     : "&&";
    member->insert(member->rfind(')') + 1, cat(method->isConst() ? " const" : "", reference));
  }
  return cat("gl_::MemberPointer<", *member, ", ", *owner, '>');
}

std::optional<Code> member_pointer_expression(Twin& twin, const Expr* e) {
  if (const auto* cast = dyn_cast<CastExpr>(e)) return conversion(twin, cast);
  if (const auto* operation = dyn_cast<BinaryOperator>(e)) return binary(twin, operation);
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(e)) {
    const auto* bound = dyn_cast<BinaryOperator>(call->getCallee()->IgnoreParens());
    if (bound == nullptr) return std::nullopt;
    return on_own_line(twin, e, [&] { return method_call(twin, call, bound); });
  }
  const auto* unary = dyn_cast<UnaryOperator>(e);
  if (unary == nullptr || unary->getOpcode() != UO_AddrOf || !e->getType()->isMemberPointerType()) return std::nullopt;
  const auto* name = dyn_cast<DeclRefExpr>(unary->getSubExpr());
  const std::optional<std::string> address =
      name != nullptr ? address_of(twin, name->getDecl(), e->getType()) : std::nullopt;
  return address ? Code{*address} : twin.refuse(e, Refusal::odd_pointer);
}

}  // namespace graphlift::rules
