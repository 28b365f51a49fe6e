// `value_and_grad` and `grad`, which call the user's function.
#include "rules/expressions/function_objects.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {

using namespace clang;

namespace {

std::string called_indirectly(Twin& twin, const Expr* function, Expressions arguments) {
  std::vector<const Expr*> like;
  for (const Expr* argument : arguments) {
    const bool is_container = role_of(twin.program, argument->getType()) == Role::carrier;
    like.push_back(operand(twin, "", (is_container ? argument->getType() : twin.program.tensor_type()).withConst()));
  }
  const Callable given = callable(twin, function, Ownership::borrow);
  return operand_lambda(twin, given.capture, like, [&](Expressions operands) {
    const Expr* call = resolve_call(twin, given.function, operands);
    return cat("return gl_::staged(", held(twin, call, call->getType()), ".object);");
  });
}

}  // namespace

std::optional<Code> gradient_form(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  if (parts.object != nullptr || (name != "value_and_grad" && name != "grad")) return std::nullopt;
  const Expr* function = parts.arguments.front();
  std::vector<std::string> arguments;
  if (callable_target(twin, function) != nullptr) {
    arguments.push_back(adapted(twin, function));
  } else if (const CXXMethodDecl* method = only_call_operator(twin, function->getType())) {
    arguments.push_back(adapted_object(twin, function, method));
  } else if (is_function_object(function->getType()) || function->getType()->isFunctionPointerType()) {
    arguments.push_back(called_indirectly(twin, function, llvm::ArrayRef(parts.arguments).drop_front()));
  } else {
    return twin.refuse(function, Refusal::unseen_differentiated);
  }
  for (const Expr* argument : llvm::drop_begin(parts.arguments)) {
    const bool is_container = role_of(twin.program, argument->getType()) == Role::carrier;
    arguments.push_back(is_container ? plain(twin, argument) : as_tensor(twin, argument));
  }
  const QualType result = parts.callee->getReturnType();
  return twin_result(twin, cat("gl_::", name, '<', type_name(twin, result), ">(", commas(arguments), ')'), result);
}

}  // namespace graphlift::rules
