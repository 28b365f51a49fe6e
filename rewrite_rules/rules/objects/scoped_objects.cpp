#include "rules/objects/scoped_objects.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/memberwise.h"
#include "analysis/operands.h"
#include "analysis/walk.h"
#include "rules/emission/text.h"
#include "rules/expressions/evaluation_order.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/constructors.h"
#include "rules/objects/fields.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string as_base(Twin& twin, const CXXBaseSpecifier& base, const std::string& object) {
  return cat("static_cast<", value_type_name(twin, base.getType()), "&>(", object, ')');
}

/// A `const` member is destroyed like any other.
std::string as_field(Twin& twin, const FieldDecl* field, const std::string& object) {
  return cat("const_cast<", value_type_name(twin, field->getType()), "&>(", object, '.', field->getName(), ')');
}

/// Whether a copy of the object runs none of the user's code.
bool is_plainly_copied(const Program& program, QualType type) {
  return !any_part(program, type, {.pointers = false}, [&](QualType part) {
    const CXXRecordDecl* record = user_class(program, part);
    if (record == nullptr) return false;
    return (record->needsImplicitCopyConstructor() && record->hasUserDeclaredMoveOperation()) ||
           llvm::any_of(record->ctors(), [&](const CXXConstructorDecl* each) {
             return each->isCopyConstructor() && (each->isDeleted() || each->getAccess() != AS_public ||
                                                  (each->isUserProvided() && !is_memberwise(program, each)));
           });
  });
}

/// The part of a new object that takes the place of `object`.
std::string relocated(Twin& twin, QualType type, const std::string& object) {
  const std::string name = value_type_name(twin, type);
  if (is_plainly_copied(twin.program, type)) return cat("gl_::Copied<", name, ">{", object, '}');
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->getNumBases() > 0)
    return twin.refuse(twin.position.place, Refusal::copied_scoped_object, spelt_type(twin, type)).text;
  std::vector<std::string> parts;
  for (const FieldDecl* field : tracked_fields(record)) {
    const QualType member = field->getType();
    if (member->isArrayType() && record->isAggregate())
      twin.refuse(twin.position.place, Refusal::copied_scoped_object, spelt_type(twin, type));
    parts.push_back(member->isReferenceType() ? cat("gl_::Referent<", type_name(twin, member.getNonReferenceType()),
                                                    ">{gl_old.", field->getName(), '}')
                                              : relocated(twin, member, as_field(twin, field, "gl_old")));
  }
  return cat("gl_::Rebuilt<", name, ">{{", object, ", [](", name, "& gl_old) { return gl_::assemble<", name, ">(",
             commas(parts), "); }}}");
}

std::string kept(Twin& twin, StringRef keeper, QualType type, const Expr* initial) {
  const std::string made = scoped_value(twin, type, initial);
  return cat(keeper, ".keep(::new auto(", made, "), [](", value_type_name(twin, type), "& gl_object) { ",
             destruction(twin, type, "gl_object"), "})");
}

/// The temporaries that every evaluation of the expression makes, and that end with it.
void find_temporaries(const Twin& twin, const Stmt* e, llvm::SmallVectorImpl<const Expr*>& found) {
  const auto* made = dyn_cast<MaterializeTemporaryExpr>(e);
  if (made != nullptr && made->getExtendingDecl() == nullptr && is_scoped(twin.program, made->getType()))
    found.push_back(made);
  // The caller destroys what it passes by value, at the end of its full expression.
  for (const Expr* argument : Operands(e).arguments) {
    if (argument->isPRValue() && is_scoped(twin.program, argument->getType()) && !isa<CXXDefaultArgExpr>(argument))
      found.push_back(argument);
  }
  const auto* logical = dyn_cast<BinaryOperator>(e);
  if (logical != nullptr && logical->isLogicalOp()) return find_temporaries(twin, logical->getLHS(), found);
  if (const auto* choice = dyn_cast<ConditionalOperator>(e)) return find_temporaries(twin, choice->getCond(), found);
  if (isa<CXXThrowExpr, CXXDefaultArgExpr, CXXDefaultInitExpr, LambdaExpr>(e)) return;
  for (const Stmt* child : evaluated_children(e, twin.context)) find_temporaries(twin, child, found);
}

std::string with_temporaries(const std::string& statements) {
  return cat("gl_::with_temporaries([&](gl_::Temporaries& gl_temporaries) -> decltype(auto) { ", statements, " })");
}

Code full_expression(Twin& twin, const Expr* e, llvm::ArrayRef<const Expr*> temporaries) {
  const llvm::SaveAndRestore outer(twin.uses.kept_temporaries);
  llvm::append_range(twin.uses.kept_temporaries, temporaries);
  const bool is_unused = e->getType()->isVoidType() || twin.uses.unused == unwrapped(e);
  const Code code = is_unused ? Code{discarded(twin, e)} : expression(twin, e);
  const std::string body = is_unused ? cat("((void)(", code.text, "), gl_temporaries.finish());")
                                     : cat("return gl_temporaries.finish(", code.text, ");");
  return {with_temporaries(body), code.staged};
}

}  // namespace

const Expr* making_of(const Expr* initial) {
  initial = unwrapped(initial);
  const auto* cast = dyn_cast<CastExpr>(initial);
  const bool names_type =
      cast != nullptr && (isa<CXXFunctionalCastExpr>(cast) || cast->getCastKind() == CK_ConstructorConversion);
  if (const auto* by_default = dyn_cast<CXXDefaultInitExpr>(initial)) return making_of(by_default->getExpr());
  return names_type ? making_of(cast->getSubExpr()) : initial;
}

std::string scoped_value(Twin& twin, QualType type, const Expr* initial) {
  const SourceLocation at = twin.position.place;
  if (!require_walkable(twin, type, at) || !require_fields(twin, type, at)) return "gl_refused";
  if (const auto* full = dyn_cast_or_null<ExprWithCleanups>(initial)) {
    llvm::SmallVector<const Expr*, 2> temporaries;
    find_temporaries(twin, full->getSubExpr(), temporaries);
    if (!temporaries.empty()) {
      const llvm::SaveAndRestore outer(twin.uses.kept_temporaries);
      llvm::append_range(twin.uses.kept_temporaries, temporaries);
      const std::string made = scoped_value(twin, type, full->getSubExpr());
      return with_temporaries(
          cat("return gl_temporaries.finish(gl_::Owned<", value_type_name(twin, type), ">(::new auto(", made, ")));"));
    }
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (initial != nullptr) initial = isa<ImplicitValueInitExpr>(initial) ? nullptr : making_of(initial);
  if (const auto* call = dyn_cast_or_null<CallExpr>(initial);
      call != nullptr && call->getDirectCallee() != nullptr && returns_scoped(twin.program, call->getDirectCallee())) {
    const llvm::SaveAndRestore kept_once(twin.uses.kept_temporaries);
    llvm::erase(twin.uses.kept_temporaries, initial);
    const llvm::SaveAndRestore owned(twin.uses.scoped_result, initial);
    return expression(twin, initial).text;
  }
  const auto* made = dyn_cast_or_null<CXXConstructExpr>(initial);
  const bool is_by_default = initial == nullptr || (made != nullptr && made->getNumArgs() == 0);
  if (record->isAggregate() && (is_by_default || isa<InitListExpr, CXXParenListInitExpr>(initial))) {
    const std::string text = cat("gl_::Scoped<", value_type_name(twin, type), ">{", dismantler(twin, record),
                                 ", [](auto&) {}", aggregate_parts(twin, type, is_by_default ? nullptr : initial), '}');
    return has_scoped_parts(twin.program, type) ? with_members(cat("return ", text, ';')) : text;
  }
  // A class without constructors of its own has none to be put together by.
  if (made == nullptr || (record->isAggregate() && !made->getConstructor()->hasBody())) {
    return twin.refuse(at, Refusal::copied_scoped_object, spelt_type(twin, type)).text;
  }
  const auto call = [&] {
    return constructor_call(twin, made->getConstructor(), {made->getArgs(), made->getNumArgs()});
  };
  return in_evaluation_order(twin, made, call).text;
}

std::string destruction(Twin& twin, QualType type, const std::string& object) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor = own_destructor(record);
  if (destructor != nullptr && !twin.program.has_twin(destructor))
    twin.refuse(twin.position.place, Refusal::unseen_body, describe(destructor));
  const std::string own = destructor != nullptr ? cat(twin.unit.twin_name(destructor), '(', object, "); ") : "";
  return own + destruction_of_parts(twin, record, object);
}

std::string destruction_of_parts(Twin& twin, const CXXRecordDecl* record, const std::string& object) {
  std::string text;
  for (const CXXBaseSpecifier& base : record->bases()) {
    if (!is_scoped(twin.program, base.getType())) continue;
    const std::string own = destruction(twin, base.getType(), as_base(twin, base, object));
    // Its destructor's virtual calls would reach the derived class.
    if (!own.empty() && record->isPolymorphic())
      twin.refuse(twin.position.place, Refusal::copied_scoped_object, spelt_type(twin, base.getType()));
    text.insert(0, own);
  }
  for (const FieldDecl* field : tracked_fields(record)) {
    if (is_scoped(twin.program, field->getType()))
      text.insert(0, destruction(twin, field->getType(), as_field(twin, field, object)));
  }
  return text;
}

std::string dismantler(Twin& twin, const CXXRecordDecl* record) {
  std::string text;
  const auto add = [&](QualType type, const std::string& object) {
    const bool is_own = is_scoped(twin.program, type);
    text.insert(0, cat(is_own ? dismantler(twin, type->getAsCXXRecordDecl()) : "gl_::destroy", '(', object, "); "));
  };
  for (const CXXBaseSpecifier& base : record->bases()) {
    // A virtual destructor would go on to the whole object.
    if (base.getType()->getAsCXXRecordDecl()->isPolymorphic() && user_class(twin.program, base.getType()) != nullptr) {
      text.insert(
          0, cat(dismantler(twin, base.getType()->getAsCXXRecordDecl()), '(', as_base(twin, base, "gl_self"), "); "));
    } else {
      add(base.getType(), as_base(twin, base, "gl_self"));
    }
  }
  for (const FieldDecl* field : tracked_fields(record)) {
    if (!field->getType()->isReferenceType()) add(field->getType(), as_field(twin, field, "gl_self"));
  }
  return cat("[](", type_name(twin, type_of(record)), "& gl_self) { ", text, '}');
}

bool has_scoped_parts(const Program& program, QualType type) {
  return llvm::any_of(part_types(program, type), [&](QualType part) { return is_scoped(program, part); });
}

std::string scoped_part(Twin& twin, QualType type, const Expr* initial) {
  const auto* by_default = dyn_cast_or_null<CXXDefaultInitExpr>(initial);
  const llvm::SaveAndRestore using_default(twin.position.default_user,
                                           by_default != nullptr ? by_default : twin.position.default_user);
  return relocated(twin, type, kept(twin, "gl_members", type, initial));
}

std::string with_members(const std::string& statements) {
  return cat("gl_::with_temporaries([&](gl_::Temporaries& gl_members) { ", statements, " })");
}

std::optional<std::string> scoped_without_destructor(Twin& twin, const Expr* e) {
  const QualType type = e->getType();
  if (!is_scoped(twin.program, type) || !destruction(twin, type, "gl_object").empty()) return std::nullopt;
  return cat("::std::move(", scoped_value(twin, type, e), ".object)");
}

bool returns_scoped(const Program& program, const FunctionDecl* function) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!is_scoped(program, function->getReturnType()) || body == nullptr || body->body_empty() ||
      is_graph_function(function) || (method != nullptr && method->isVirtual())) {
    return false;
  }
  const auto* last = dyn_cast<ReturnStmt>(body->body_back());
  bool is_only = last != nullptr && last->getNRVOCandidate() == nullptr;
  walk(body, program.context(),
       [&](const Stmt* node, SourceLocation /*at*/) { is_only = is_only && (node == last || !isa<ReturnStmt>(node)); });
  return is_only;
}

std::string scoped_return(Twin& twin, const Expr* value) {
  return cat("gl_result.set(::new auto(", scoped_value(twin, value->getType(), value), ")); return gl_::return_();");
}

std::optional<Code> scoped_temporaries(Twin& twin, const Expr* e) {
  if (llvm::is_contained(twin.uses.kept_temporaries, e)) {
    const std::string object = kept(twin, "gl_temporaries", e->getType(), e);
    return Code{e->isLValue() ? object : cat("::std::move(", object, ')')};
  }
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(e);
      made != nullptr && made->getExtendingDecl() == nullptr) {
    if (const std::optional<std::string> object = scoped_without_destructor(twin, e))
      return Code{e->isLValue() ? cat("gl_::lvalue(", *object, ')') : *object};
  }
  // Nothing else would run the destructor of such a result.
  if (isa<CallExpr>(e) && e->isPRValue() && e != twin.uses.scoped_result && is_scoped(twin.program, e->getType())) {
    return twin.refuse(e, Refusal::copied_scoped_object, spelt_type(twin, e->getType()));
  }
  const auto* full = dyn_cast<ExprWithCleanups>(e);
  if (full == nullptr) return std::nullopt;
  llvm::SmallVector<const Expr*, 2> temporaries;
  const Expr* value = full->getSubExpr();
  if (twin.uses.unused == unwrapped(e) && value->isPRValue() && is_scoped(twin.program, value->getType()))
    temporaries.push_back(value);
  find_temporaries(twin, value, temporaries);
  // A temporary that a reference prolongs would end with the lambda.
  const bool is_prolonged = e->isGLValue() && twin.uses.unused != unwrapped(e);
  if (temporaries.empty() || is_prolonged) return std::nullopt;
  return full_expression(twin, value, temporaries);
}

}  // namespace graphlift::rules
