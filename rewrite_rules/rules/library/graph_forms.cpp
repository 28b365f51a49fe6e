// GraphLift's own functions that give or take plain numbers.
#include "analysis/library/arrays.h"
#include "analysis/library/library_calls.h"
#include "analysis/library/library_types.h"
#include "rules/arrays/arrays.h"
#include "rules/emission/links.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/variables.h"
#include "rules/library/library_calls.h"
#include "rules/library/operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_standard_manipulator(const Twin& twin, const FunctionDecl* function) {
  return function != nullptr && library_entry(function, twin.program).form == Form::manipulator;
}

bool is_address(QualType type) {
  return is_smart_pointer(type) || (type->isObjectPointerType() && !type->getPointeeType()->isCharType());
}

/// Whether printing it runs code that may be the user's.
bool prints_itself(const Twin& twin, const Expr* argument) {
  const QualType type = argument->getType();
  if (type->isFunctionType() || type->isFunctionPointerType()) {
    const auto* name = dyn_cast<DeclRefExpr>(unwrapped(argument));
    return name == nullptr || !is_standard_manipulator(twin, dyn_cast<FunctionDecl>(name->getDecl()));
  }
  return role_of(twin.program, type) == Role::carrier && !type->isArrayType();
}

/// The host prints the line on each run. It calls `std::setw` and its like again, since their results have no walk.
std::string print_on_host(Twin& twin, Expressions arguments) {
  std::vector<const Expr*> values;
  const auto value = [&](const Expr* e) {
    values.push_back(e);
    return cat("::std::get<", values.size() - 1, ">(::std::tie(gl_values...))");
  };
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) {
    const auto* call = dyn_cast<CallExpr>(unwrapped(argument));
    if (call == nullptr || !is_standard_manipulator(twin, call->getDirectCallee())) {
      if (is_address(argument->getType())) twin.refuse(argument, Refusal::printed_address);
      texts.push_back(value(argument));
      continue;
    }
    std::vector<std::string> settings;
    for (const Expr* setting : call->arguments()) settings.push_back(value(setting));
    texts.push_back(cat("::std::", call->getDirectCallee()->getName(), '(', commas(settings), ')'));
  }
  return cat("gl_::host_call(", with_values(twin, values, cat("::graph::print(", commas(texts), ')')), ", {})");
}

std::string printed(Twin& twin, const Expr* argument) {
  const QualType type = argument->getType();
  const Role role = role_of(twin.program, type);
  if (is_address(type)) {
    return twin.refuse(argument, Refusal::printed_address).text;
  }
  if (graph_name(twin.program, type) == "Variable") return as_tensor(twin, argument);
  if (role != Role::number) return library_argument(twin, argument, true);
  const Expr* inner = unwrapped(argument);
  if (const std::optional<Code> chosen = conditional_value(twin, inner)) return chosen->text;
  const std::optional<Code> constant = constant_value(twin, inner);
  return constant ? constant->text : expression(twin, inner).text;
}

/// Text belongs to the host, so a choice between texts becomes a choice between whole lines.
std::string print_call(Twin& twin, std::vector<const Expr*> arguments, bool runs_own_code) {
  for (const Expr*& argument : arguments) {
    const auto* choice = dyn_cast<ConditionalOperator>(unwrapped(argument));
    const Role role = role_of(twin.program, argument->getType());
    if (choice == nullptr || role == Role::number || role == Role::tensor) continue;
    std::string text = "gl_::choose<void>(" + number(twin, choice->getCond());
    for (const Expr* side : {choice->getTrueExpr(), choice->getFalseExpr()}) {
      argument = side;
      text += cat(", [&] { ",
                  side->getType()->isVoidType() ? discarded(twin, side) : print_call(twin, arguments, runs_own_code),
                  "; }");
    }
    return text + ')';
  }
  if (runs_own_code || llvm::any_of(arguments, [&](const Expr* argument) { return prints_itself(twin, argument); })) {
    return print_on_host(twin, arguments);
  }
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) texts.push_back(printed(twin, argument));
  return cat("gl_::print(", commas(texts), ')');
}

/// Braces of numbers, nested to any depth. With `as_tensors`, each is made a scalar of its dtype.
std::string braces(Twin& twin, const Expr* e, bool as_tensors, bool& is_constant) {
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(unwrapped(e))) {
    std::vector<std::string> elements;
    for (const Expr* element : list_elements(list)) elements.push_back(braces(twin, element, as_tensors, is_constant));
    return cat('{', commas(elements), '}');
  }
  if (is_complex(e->getType())) return complex_tensor(twin, e);
  if (as_tensors) return cat("gl_::exact_tensor(", number(twin, e), ')');
  const std::optional<std::string> constant = folded(twin, e);
  is_constant = is_constant && constant;
  return constant.value_or("");
}

std::optional<Code> tensor_of_numbers(Twin& twin, const CallParts& parts) {
  const TemplateArgumentList* deduced = parts.callee->getTemplateSpecializationArgs();
  if (deduced == nullptr) return std::nullopt;
  const Expr* numbers = parts.arguments.front();
  const QualType element = deduced->get(0).getAsType();
  if (role_of(twin.program, element) != Role::number && !is_complex(element)) return std::nullopt;
  if (isa<CXXStdInitializerListExpr>(unwrapped(numbers))) {
    bool is_constant = true;
    const std::string constants = braces(twin, numbers, false, is_constant);
    return Code{cat("::graph::tensor(", is_constant ? constants : braces(twin, numbers, true, is_constant), ')')};
  }
  if (!is_staged_array(numbers->getType()) || !is_flat(array_element_type(numbers->getType()))) return std::nullopt;
  std::vector<std::string> arguments{items_of(twin, numbers)};
  if (!isa<CXXDefaultArgExpr>(parts.arguments.back()))
    arguments.push_back(library_argument(twin, parts.arguments.back()));
  return Code{cat("gl_::tensor_of(", commas(arguments), ')')};
}

}  // namespace

std::optional<Code> graph_form(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  const QualType result = parts.callee->getReturnType();
  if (parts.object != nullptr) {
    const auto* method = cast<CXXMethodDecl>(parts.callee);
    if (name == "item" && is_complex(result)) return complex_item(twin, parts);
    const bool is_number = role_of(twin.program, result) == Role::number;
    if (!twin.program.is_tensor(method->getFunctionObjectParameterType()) || !is_number) return std::nullopt;
    if (isa<CXXConversionDecl>(method)) return Code{cat("gl_::truth(", accessed_object(twin, parts.object), ')'), true};
    if (name != "item") return std::nullopt;
    return Code{cat("gl_::item<", value_type_name(twin, result), ">(", accessed_object(twin, parts.object), ')'), true};
  }
  if (name == "tensor" || name == "from_span") return tensor_of_numbers(twin, parts);
  if (name != "print") return std::nullopt;
  return Code{print_call(twin, parts.arguments, runs_own_operations(twin, parts.callee))};
}

}  // namespace graphlift::rules
