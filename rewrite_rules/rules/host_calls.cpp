#include "rules/host_calls.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/walk.h"
#include "rules/instances.h"
#include "rules/lambdas.h"
#include "rules/names.h"
#include "rules/staged_forms.h"
#include "rules/tracking.h"
#include "rules/types.h"
#include "rules/variables.h"

namespace graphlift::rules {
namespace {

using namespace clang;

constexpr const char* kWriteInPlace = "write a lambda in the call itself";

/// What an expression takes from the function around it.
struct Needs {
  llvm::SetVector<const ValueDecl*> locals;
  bool self = false;
};

Needs needs_of(Twin& twin, const Expr* function) {
  Needs needs;
  walk(function, twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    needs.self = needs.self || isa<CXXThisExpr>(node);
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (name != nullptr && twin.locals.contains(name->getDecl()) &&
        (variable == nullptr || !variable->isStaticLocal())) {
      needs.locals.insert(name->getDecl());
    }
  });
  return needs;
}

/// The original's declarations do not run in a graph, and a static that the twin uses is kept elsewhere.
void refuse_unready_statics(Twin& twin, const Expr* function) {
  visit_text(function, [&](const Stmt* node) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || !variable->isStaticLocal() || !twin.locals.contains(variable)) return true;
    if (!is_constant(twin, variable)) {
      twin.refuse(name, cat("the static local '", variable->getName(), "' cannot be shared with the host's function"),
                  "move it to namespace scope");
    }
    return true;
  });
}

std::string capture(Twin& twin, const ValueDecl* local) {
  const QualType type = local->getType().getNonReferenceType();
  const bool is_reference = local->getType()->isReferenceType();
  const auto is_closure = [](QualType part) { return part->isRecordType() && part->getAsCXXRecordDecl()->isLambda(); };
  if (local_name(local) != local->getName()) {
    twin.refuse(twin.place, "the host's function cannot capture a parameter pack", "put the pack in a tuple");
  } else if (is_closure(type) && (!is_reference || role_of(twin.program, type) == Role::closure)) {
    twin.refuse(twin.place, cat("the host's function cannot use the lambda '", local->getName(), '\''),
                "write its code in the host's function, or make it outside and take it by reference");
  }
  // Asking for a copy of what a reference names would make every field of its class an input of the graph.
  const auto is_users = [&](QualType part) {
    return user_class(twin.program, part) != nullptr || is_closure(part) || std_name(part) == "unique_ptr";
  };
  const bool is_copied = is_reference ? is_walkable(twin.program, type) && !any_part(twin.program, type, is_users)
                                      : !is_scoped(twin.program, type);
  return cat('{', quoted(local->getName()), is_copied ? ", gl_::Copyable::of(" : ", {gl_::Object::unread(",
             local_object(twin, local), is_copied ? ")}" : ")}}");
}

/// Wraps the expression in the original, and gives the twin's `HostFunction` for it.
std::string linked(Twin& twin, const Expr* function, unsigned tensors) {
  twin.place = function->getBeginLoc();
  refuse_unready_statics(twin, function);
  const Needs needs = needs_of(twin, function);
  std::vector<std::string> parameters, captures;
  std::string arguments;
  for (const ValueDecl* local : needs.locals) {
    parameters.push_back(cat("decltype((", local->getName(), ")) ", local->getName()));
    arguments += cat(", ", local->getName());
    captures.push_back(capture(twin, local));
  }
  if (needs.self) captures.emplace_back(R"({"this", {gl_::Object::unread(gl_self)}})");

  const Instance place = instance_of(twin, twin.current, twin.unit.number_of(function->getBeginLoc()), true);
  const std::string before = cat("gl_::linked<", place.in_original, ", ", tensors, ">(", needs.self ? "[this](" : "[](",
                                 commas(parameters), ") -> decltype(auto) { return (");
  if (!place.in_twin || !twin.unit.edits.wrap(function->getSourceRange(), before, cat("); }", arguments, ')'))) {
    return twin
        .refuse(function, "the host's function cannot be reached in a macro, or in a template over a lambda",
                "move this call into a plain function")
        .text;
  }
  return cat("gl_::HostFunction{gl_::run_linked<", *place.in_twin, ">, {", commas(captures), "}}");
}

}  // namespace

std::string host_lambda(Twin& twin, const VarDecl* variable, unsigned tensors) {
  const auto* lambda = cast<LambdaExpr>(unwrapped(variable->getInit()));
  if (lambda->isMutable() ||
      llvm::any_of(lambda->captures(), [&](const auto& c) { return lambda->isInitCapture(&c); })) {
    return twin.refuse(lambda, "a lambda with state of its own cannot be kept for the host", kWriteInPlace).text;
  }
  llvm::DenseSet<const ValueDecl*> held_inside = twin.held_captures;
  const std::string captures = capture_list(twin, lambda, held_inside);
  const llvm::SaveAndRestore held_outside(twin.held_captures, held_inside);
  return cat('[', captures, "] { return ", linked(twin, lambda, tensors), "; }");
}

Code host_call(Twin& twin, const CallParts& parts) {
  const Expr* written = unwrapped(parts.arguments.front());
  const auto* name = dyn_cast<DeclRefExpr>(written);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  std::vector<std::string> tensors;
  for (const Expr* argument : llvm::drop_begin(parts.arguments)) tensors.push_back(as_tensor(twin, argument));
  const std::string function = variable != nullptr && twin.unit.host_code.host_lambda(twin.function, variable)
                                   ? local_object(twin, variable) + "()"
                                   : linked(twin, written, tensors.size());
  if (callee_name(parts) == "trace_time") return {cat("gl_::trace_time(", function, ')')};
  return {cat("gl_::host_call(", function, ", {", commas(tensors), "})")};
}

}  // namespace graphlift::rules
