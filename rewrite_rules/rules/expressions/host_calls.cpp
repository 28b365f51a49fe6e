#include "rules/expressions/host_calls.h"

#include <llvm/Support/SaveAndRestore.h>

#include "rules/emission/links.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/variables.h"
#include "rules/library/staged_forms.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string linked(Twin& twin, const Expr* function, unsigned tensors) {
  const Link made = link(twin, function, tensors);
  return made.function ? *made.function : twin.refuse(function, made.obstacle, made.subject).text;
}

}  // namespace

std::string host_lambda(Twin& twin, const VarDecl* variable, unsigned tensors) {
  const auto* lambda = cast<LambdaExpr>(unwrapped(variable->getInit()));
  if (lambda->isMutable() ||
      llvm::any_of(lambda->captures(), [&](const auto& c) { return lambda->isInitCapture(&c); })) {
    return twin.refuse(lambda, Refusal::stateful_host_lambda).text;
  }
  llvm::DenseSet<const ValueDecl*> held_inside = twin.locals.held_captures;
  const std::string captures = capture_list(twin, lambda, held_inside);
  const llvm::SaveAndRestore held_outside(twin.locals.held_captures, held_inside);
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
