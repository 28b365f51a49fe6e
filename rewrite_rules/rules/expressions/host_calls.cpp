#include "rules/expressions/host_calls.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/library/library_calls.h"
#include "rules/emission/links.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/variables.h"
#include "rules/library/staged_forms.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string linked(Twin& twin, const Expr* function, unsigned tensors) {
  const Link made = link(twin, function, tensors);
  return made.function ? *made.function : twin.refuse(function, made.obstacle, made.subject).text;
}

/// The `like` of a `host_value`.
std::string model(Twin& twin, const Expr* like) {
  if (role_of(twin.program, like->getType()) != Role::carrier) return as_tensor(twin, like);
  const auto* call = dyn_cast<CallExpr>(unwrapped(like));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isInStdNamespace() || callee->getNameAsString() != "tie")
    return held(twin, like, like->getType()) + ".object";
  std::vector<std::string> tensors;
  for (const Expr* part : call->arguments()) tensors.push_back(as_tensor(twin, part));
  return cat("::std::make_tuple(", commas(tensors), ')');
}

}  // namespace

std::string host_lambda(Twin& twin, const VarDecl* variable, unsigned tensors) {
  const auto* lambda = cast<LambdaExpr>(unwrapped(variable->getInit()));
  if (lambda->isMutable() || llvm::any_of(lambda->captures(), [&](const auto& c) {
        return lambda->isInitCapture(&c) || c.getCaptureKind() == LCK_StarThis;
      })) {
    return twin.refuse(lambda, Refusal::stateful_host_lambda).text;
  }
  llvm::DenseSet<const ValueDecl*> held_inside = twin.locals.held_captures;
  const std::string captures = capture_list(twin, lambda, held_inside);
  const llvm::SaveAndRestore held_outside(twin.locals.held_captures, held_inside);
  return cat('[', captures, "] { return ", linked(twin, lambda, tensors), "; }");
}

Code host_call(Twin& twin, const CallParts& parts) {
  const unsigned position = host_function_position(parts.callee, twin.program).value_or(0);
  const Expr* written = unwrapped(parts.arguments[position]);
  const auto* name = dyn_cast<DeclRefExpr>(written);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  std::vector<std::string> tensors;
  for (const Expr* argument : llvm::drop_begin(parts.arguments, position + 1))
    tensors.push_back(as_tensor(twin, argument));
  const std::string function = variable != nullptr && twin.unit.host_code.host_lambda(twin.function, variable)
                                   ? local_object(twin, variable) + "()"
                                   : linked(twin, written, tensors.size());
  if (callee_name(parts) == "trace_time") return {cat("gl_::trace_time(", function, ')')};
  if (callee_name(parts) == "host_call") return {cat("gl_::host_call(", function, ", {", commas(tensors), "})")};
  const std::string like = model(twin, parts.arguments.front());
  return twin_result(twin, cat("gl_::host_value(", like, ", ", function, ", {", commas(tensors), "})"),
                     parts.callee->getReturnType());
}

}  // namespace graphlift::rules
