// The functions that take trees: transforms such as `grad` and `vmap`, which call the user's functions, and
// collectives.
#include "analysis/function_targets.h"
#include "analysis/library/collectives.h"
#include "analysis/types.h"
#include "rules/expressions/function_objects.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {

using namespace clang;

namespace {

QualType tree_type(const Twin& twin, QualType type) {
  return (role_of(twin.program, type) == Role::carrier ? type : twin.program.tensor_type()).withConst();
}

std::string called_indirectly(Twin& twin, const Expr* function, llvm::ArrayRef<QualType> parameters) {
  std::vector<const Expr*> like;
  for (const QualType parameter : parameters) like.push_back(operand(twin, "", tree_type(twin, parameter)));
  const Callable given = callable(twin, function, Ownership::borrow);
  return operand_lambda(twin, given.capture, like, [&](Expressions operands) {
    const Expr* call = resolve_call(twin, given.function, operands);
    return cat("return gl_::staged(", held(twin, call, call->getType()), ".object);");
  });
}

std::string transformed(Twin& twin, const Expr* function, llvm::ArrayRef<QualType> parameters) {
  if (callable_target(twin, function) != nullptr) return adapted(twin, function);
  if (const CXXMethodDecl* method = only_call_operator(twin, function->getType()))
    return adapted_object(twin, function, method);
  if (is_function_object(function->getType()) ||
      (standard_class(function->getType()).empty() && is_callable(twin, function)) ||
      function->getType()->isFunctionPointerType() || function->getType()->isFunctionType())
    return called_indirectly(twin, function, parameters);
  return twin.refuse(function, Refusal::unseen_differentiated).text;
}

std::string tree(Twin& twin, const Expr* argument) {
  const QualType type = argument->getType();
  if (graph_name(twin.program, type) == "Variable") return plain(twin, argument);
  if (graph_name(twin.program, type) == "TensorList") return expression(twin, argument).text;
  if (role_of(twin.program, type) != Role::carrier) return as_tensor(twin, argument);
  return require_copyable(twin, type, argument->getExprLoc()) ? expression(twin, argument).text : "gl_refused";
}

Code collective_form(Twin& twin, const CallParts& parts) {
  std::vector<std::string> peers;
  for (const Expr* peer : Expressions(parts.arguments).slice(1, parts.callee->getNumParams() - 2))
    peers.push_back(as_tensor(twin, peer));
  return twin_result(twin,
                     cat("gl_::staged(::graph::distributed::detail::communicated<gl_::StagedWay>(",
                         "::graph::distributed::detail::Operation::", callee_name(parts), ", ",
                         tree(twin, parts.arguments[0]), ", {", commas(peers), "}).object)"),
                     parts.callee->getReturnType());
}

}  // namespace

std::optional<Code> gradient_form(Twin& twin, const CallParts& parts) {
  if (is_collective(parts.callee)) return collective_form(twin, parts);
  if (parts.object != nullptr || !is_transform(parts.callee)) return std::nullopt;
  const StringRef name = callee_name(parts);
  const QualType result = parts.callee->getReturnType();
  const bool has_backward = name == "custom_gradient";
  const Expressions trees = Expressions(parts.arguments).drop_front(has_backward ? 2 : 1);
  std::vector<QualType> parameters;
  for (const Expr* each : name == "jvp" || name == "vjp" ? trees.take_front() : trees)
    parameters.push_back(name == "map_tensors" ? twin.program.tensor_type() : each->getType());

  std::vector<std::string> arguments{transformed(twin, parts.arguments[0], parameters)};
  parameters.insert(parameters.begin(), 2, result);
  if (has_backward) arguments.push_back(transformed(twin, parts.arguments[1], parameters));
  for (const Expr* each : trees) arguments.push_back(tree(twin, each));
  if (role_of(twin.program, result) == Role::carrier) require_copyable(twin, result, parts.call->getExprLoc());
  return twin_result(twin, cat("gl_::", name, '<', type_name(twin, result), ">(", commas(arguments), ')'), result);
}

}  // namespace graphlift::rules
