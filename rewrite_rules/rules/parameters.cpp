#include "rules/parameters.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ParentMap.h>
#include <clang/AST/StmtCXX.h>

#include "analysis/call_graph.h"
#include "analysis/library/arrays.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/emission/lines.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Whether the object that `e` names is only read there.
bool is_read(const Expr* e, const ParentMap& parents) {
  if (e->getType().isConstQualified() || e->getType()->isBooleanType()) return true;
  const Stmt* user = parents.getParent(e);
  if (const auto* cast = dyn_cast_or_null<ImplicitCastExpr>(user))
    return cast->getCastKind() == CK_LValueToRValue || (cast->getCastKind() == CK_NoOp && is_read(cast, parents));
  if (const auto* subscript = dyn_cast_or_null<CXXOperatorCallExpr>(user))
    return subscript->getOperator() == OO_Subscript && subscript->getArg(0) == e && is_read(subscript, parents);
  if (isa_and_nonnull<ParenExpr, MaterializeTemporaryExpr>(user)) return is_read(cast<Expr>(user), parents);
  const auto* loop =
      isa_and_nonnull<DeclStmt>(user) ? dyn_cast_or_null<CXXForRangeStmt>(parents.getParent(user)) : nullptr;
  if (loop == nullptr || loop->getRangeStmt() != user || is_bits(e->getType())) return false;
  const QualType variable = loop->getLoopVariable()->getType();
  return !variable->isReferenceType() || variable.getNonReferenceType().isConstQualified();
}

bool is_only_read(const ParmVarDecl* parameter, const Stmt* part, const ParentMap& parents) {
  const auto* name = dyn_cast_or_null<DeclRefExpr>(part);
  if (name != nullptr && name->getDecl() == parameter) return is_read(name, parents);
  return part == nullptr ||
         llvm::all_of(part->children(), [&](const Stmt* child) { return is_only_read(parameter, child, parents); });
}

bool calls_itself(const CallGraph& graph, const FunctionDecl* function) {
  llvm::SetVector<const FunctionDecl*> reached;
  reached.insert(function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Call& call : graph.calls_in(reached[next])) {
      if (call.callee == function) return true;
      if (call.callee != nullptr && graph.functions().contains(call.callee)) reached.insert(call.callee);
    }
  }
  return false;
}

bool is_flat_value(const Twin& twin, QualType type) {
  const bool is_vector = standard_class(type) == "vector" && is_staged_array(type);
  return role_of(twin.program, type) == Role::number || is_vector || is_table(type) || is_string(type) ||
         (is_flat(type) && !is_scoped(twin.program, type) &&
          (type.isTriviallyCopyableType(twin.context) || !standard_class(type).empty()));
}

/// Whether it is a reference to a constant that a loop could carry in its place.
bool is_copyable_constant(Twin& twin, const ParmVarDecl* parameter) {
  const QualType value = parameter->getType().getNonReferenceType();
  return parameter->getType()->isReferenceType() && value.isConstQualified() && !value->isArrayType() &&
         role_of(twin.program, value) != Role::number && is_flat_value(twin, value) &&
         is_walkable(twin.program, value) &&
         !any_part(twin.program, value, [](QualType part) { return part->isUnionType(); }) &&
         require_copyable(twin, value.getUnqualifiedType(), parameter->getLocation());
}

}  // namespace

bool is_read_in_place(const ParmVarDecl* parameter) {
  const auto* function = dyn_cast<FunctionDecl>(parameter->getDeclContext());
  const QualType type = parameter->getType();
  if (type->isReferenceType() || !is_seen_as_array(type) || function == nullptr || !is_graph_function(function) ||
      isa<CXXConstructorDecl>(function) || !function->doesThisDeclarationHaveABody()) {
    return false;
  }
  return is_only_read(parameter, function->getBody(), ParentMap(function->getBody()));
}

std::string recursion_entry(Twin& twin, llvm::ArrayRef<std::string> parameters) {
  const FunctionDecl* function = twin.function;
  const QualType result = function->getReturnType();
  const auto can_be_carried = [&](const ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    if (type->isLValueReferenceType()) return role_of(twin.program, type.getNonReferenceType()) != Role::closure;
    return !type->isReferenceType() &&
           (is_flat_value(twin, type) || type->isPointerType() || is_staged_iterator(type) || is_span(type));
  };
  const CallGraph& graph = twin.program.call_graph();
  if (isLambdaCallOperator(function) || isa<CXXConstructorDecl, CXXDestructorDecl>(function) ||
      !(result->isVoidType() || may_point_to_stand_in(twin, result) ||
        (!result->isReferenceType() && is_flat_value(twin, result))) ||
      !llvm::all_of(function->parameters(), can_be_carried) || !graph.functions().contains(representative(function)) ||
      !calls_itself(graph, representative(function))) {
    return "";
  }
  const std::string name = twin.unit.twin_name(function);
  std::vector<std::string> arguments{name};
  for (const StringRef parameter : parameters) arguments.push_back(parameter.rsplit(' ').second.str());
  // The object of a method comes first.
  std::vector<std::string> types(1 + parameters.size() - function->getNumParams(), "false");
  types.front() = value_type_name(twin, result);
  for (const ParmVarDecl* parameter : function->parameters()) {
    // The loop carries a copy, where the call would use its own argument.
    if (is_read_in_place(parameter)) {
      std::string& argument = arguments[types.size()];
      argument = cat("gl_::lvalue(gl_::hold<", value_type_name(twin, parameter->getType()), ">(gl_::read_in_place(",
                     argument, ".object, ", types.size() - 1, ")))");
    }
    types.emplace_back(is_copyable_constant(twin, parameter) ? "true" : "false");
  }
  const SourceManager& sources = twin.program.sources();
  const PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(function->getLocation()));
  return cat(" if (gl_::stages_recursion(reinterpret_cast<::std::uintptr_t>(&", name, "), {\"\", ",
             quoted(place.getFilename()), ", ", place.getLine(), "})) return gl_::recurse<", commas(types), ">(",
             commas(arguments), ");");
}

}  // namespace graphlift::rules
