#include "rules/objects/moves.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/call_graph.h"
#include "analysis/library/library_calls.h"
#include "rules/names.h"
#include "rules/statements/destructors.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool has_buffer(const Program& program, QualType type) {
  return any_part(program, type, [](QualType part) {
    return llvm::is_contained({"vector", "deque", "list", "forward_list", "map", "multimap", "unordered_map",
                               "unordered_multimap", "stack", "queue", "unique_ptr"},
                              std_name(part));
  });
}

bool moves_buffer(const Program& program, const Call& call) {
  // Another file's twin may.
  if (call.callee != nullptr && is_graph_function(call.callee) && !call.callee->hasBody()) return true;
  if (call.callee == nullptr || call.kind != Call::Kind::written || program.origin(call.callee) != Origin::library ||
      !llvm::is_contained({"swap", "move", "forward", "exchange", "reverse"}, library_name(call.callee))) {
    return false;
  }
  return llvm::any_of(Operands(call.site).arguments, [&](const Expr* argument) {
    return is_iterator(argument->getType()) || has_buffer(program, argument->getType());
  });
}

bool moves_buffers(Unit& unit) {
  const CallGraph& graph = unit.program.call_graph();
  const auto moves_in = [&](const FunctionDecl* function) {
    return llvm::any_of(graph.calls_in(function), [&](const Call& call) { return moves_buffer(unit.program, call); });
  };
  if (!unit.moves_buffers) unit.moves_buffers = llvm::any_of(graph.functions(), moves_in);
  return *unit.moves_buffers;
}

}  // namespace

bool is_seen_after_move(const Twin& twin, const Expr* e) {
  const Expr* inner = unwrapped(e);
  if (!e->isXValue() || inner->isXValue()) return inner->isXValue();
  // Only a `return` moves without being asked. A destructor may look at its local, and the caller at a referent.
  const auto* name = dyn_cast<DeclRefExpr>(inner);
  return name != nullptr && (name->getDecl()->getType()->isReferenceType() || has_scoped_variable(twin));
}

bool is_expiring(const Twin& twin, const Expr* e) {
  const QualType type = e->getType();
  const Role role = role_of(twin.program, type);
  const Expr* inner = unwrapped(e);
  if (!e->isXValue() || type.isConstQualified() || inner->isPRValue() || type->isArrayType()) return false;
  if (role == Role::tensor) return is_seen_after_move(twin, e) && graph_name(twin.program, type) != "Element";
  return (role == Role::carrier || role == Role::host) && !type.isTriviallyCopyableType(twin.context);
}

std::string move_source(Twin& twin, const Expr* e, bool is_offered) {
  const std::string object = cat("gl_::lvalue(", expression(twin, e).text, ')');
  return is_offered ? cat("gl_::offered(", object, ')') : object;
}

std::string moved(Twin& twin, const Expr* e, bool is_offered) {
  return cat(is_seen_after_move(twin, e) ? "gl_::moved(" : "gl_::taken(", move_source(twin, e, is_offered), ')');
}

std::string borrow(Twin& twin, const ValueDecl* reference) {
  const QualType type = reference->getType().getNonReferenceType();
  const Role role = role_of(twin.program, type);
  if ((!is_held(role) && role != Role::tensor) || type->isIncompleteType() || reference->getIdentifier() == nullptr ||
      is_outside_closure(twin.program, type) || !moves_buffers(twin.unit)) {
    return "";
  }
  twin.locals.borrowed.insert(reference);
  return cat(" gl_::Borrow gl_borrow_", local_name(reference), '(', local_name(reference), ");");
}

std::string borrow_this(Twin& twin, const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const bool has_this = method != nullptr && method->isImplicitObjectMemberFunction() &&
                        !isa<CXXConstructorDecl, CXXDestructorDecl>(method) && !isLambdaCallOperator(method);
  return has_this && moves_buffers(twin.unit) ? " const gl_::Borrow gl_this_borrow(gl_self, false);" : "";
}

std::string borrowed_object(const Twin& twin, const ValueDecl* local, const std::string& object) {
  // A lambda that has captured it by copy has an object of its own.
  const auto has_copy = [&](const FunctionDecl* function) {
    return isLambdaCallOperator(function) &&
           llvm::any_of(cast<CXXMethodDecl>(function)->getParent()->captures(), [&](const LambdaCapture& capture) {
             return capture.capturesVariable() && capture.getCapturedVar() == local &&
                    capture.getCaptureKind() == LCK_ByCopy;
           });
  };
  if (!twin.locals.borrowed.contains(local) || twin.locals.held_captures.contains(local)) return object;
  for (const FunctionDecl* function = twin.current; function != nullptr; function = enclosing_function(function)) {
    if (has_copy(function)) return object;
  }
  return cat("gl_borrow_", local_name(local), ".use(", object, ')');
}

}  // namespace graphlift::rules
