#include "rules/objects/lambda_owners.h"

#include <llvm/Support/SaveAndRestore.h>

#include "rules/expressions/calls.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Evaluates a constructor's arguments. Returns declarations that give them the names of its parameters.
std::string add_arguments(Twin& twin, const std::string& object, const CXXConstructExpr* made, std::string& text) {
  std::string names;
  const FunctionDecl* constructor = representative(made->getConstructor());
  for (const auto& [argument, parameter] : llvm::zip(made->arguments(), constructor->parameters())) {
    const QualType type = parameter->getType();
    const std::string name = cat(object, "_argument", parameter->getFunctionScopeIndex());
    const bool is_named = type->isReferenceType() && unwrapped(argument)->isLValue();
    text += cat(is_named ? "auto& " : "auto ", name, " = ",
                is_named ? expression(twin, argument).text
                         : twin_argument(twin, as_written(argument), type.getNonReferenceType()),
                "; ");
    const bool is_in_held = !is_named && is_held(role_of(twin.program, type.getNonReferenceType()));
    names += cat("auto& ", local_name(parameter), " = ", name, is_in_held ? ".object; " : "; ");
    twin.locals.variables.insert(parameter);
  }
  return names;
}

const Expr* initialiser_of(const FieldDecl* field, const Expr* initial) {
  if (const auto* list = dyn_cast<InitListExpr>(initial)) return list->getInit(field->getFieldIndex());
  const auto* constructor = cast<CXXConstructorDecl>(representative(cast<CXXConstructExpr>(initial)->getConstructor()));
  const auto found = llvm::find_if(constructor->inits(), [&](const auto* each) { return each->getMember() == field; });
  return found != constructor->init_end() ? (*found)->getInit() : nullptr;
}

bool only_initialises(const CXXConstructExpr* made) {
  const CXXConstructorDecl* constructor = made->getConstructor();
  const auto* body = dyn_cast_or_null<CompoundStmt>(constructor->getBody());
  return body != nullptr && body->body_empty() && !constructor->isCopyOrMoveConstructor() &&
         !constructor->isDelegatingConstructor();
}

}  // namespace

std::string lambda_owner(Twin& twin, const std::string& object, const Expr* initial) {
  const auto* made = dyn_cast<CXXConstructExpr>(initial);
  if (!isa<InitListExpr>(initial) && (made == nullptr || !only_initialises(made))) {
    return twin.refuse(initial, Refusal::odd_lambda_owner).text;
  }
  std::string text, fields;
  const std::string parameters = made != nullptr ? add_arguments(twin, object, made, text) : "";
  const llvm::SaveAndRestore initialising(twin.position.is_initialising, made != nullptr);
  std::vector<std::string> members;
  for (const FieldDecl* field : initial->getType()->getAsCXXRecordDecl()->fields()) {
    const Expr* value = initialiser_of(field, initial);
    const std::string name = cat(object, '_', field->getName());
    std::string part;
    if (role_of(twin.program, field->getType().getNonReferenceType()) == Role::closure) {
      part = expression(twin, value).text;
      members.push_back(name);
    } else {
      if (is_scoped(twin.program, field->getType())) twin.refuse(initial, Refusal::odd_lambda_owner);
      part = member_value(twin, field->getType(), value);
      members.push_back(name + ".object");
    }
    const bool is_bound = field->getType()->isReferenceType() && members.back() == name;
    const char* type = is_bound ? "auto&" : "auto";
    if (made != nullptr) part = cat("[&]() -> ", type, " { ", parameters, "return ", part, "; }()");
    text += cat(type, ' ', name, " = ", part, "; ");
    fields += cat("decltype((", members.back(), ")) ", field->getName(), "; ");
  }
  return cat(text, "struct { ", fields, "} ", object, '{', commas(members), "}; ");
}

}  // namespace graphlift::rules
