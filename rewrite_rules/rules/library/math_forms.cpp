// The functions from numbers to a number that `analysis/library/library.def` lists.
#include "analysis/library/library_table.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// `float` when every argument is one. Integers count as `double`.
QualType floating_type(const Twin& twin, llvm::ArrayRef<const Expr*> arguments) {
  const auto is_float = [](const Expr* e) { return e->getType()->isSpecificBuiltinType(BuiltinType::Float); };
  return llvm::all_of(arguments, is_float) ? twin.context.FloatTy : twin.context.DoubleTy;
}

/// The type in which the staged form takes an argument.
QualType operand_type(const Twin& twin, const CallParts& parts, Form form, std::size_t index) {
  if (form == Form::as_given || (form == Form::scaling && index > 0)) return parts.arguments[index]->getType();
  if (form == Form::absolute) return parts.call->getType();
  return floating_type(twin, llvm::ArrayRef(parts.arguments).drop_back(form == Form::scaling ? 1 : 0));
}

}  // namespace

std::optional<Code> math_form(Twin& twin, const CallParts& parts) {
  const std::optional<LibraryEntry> function = math_function(parts.callee);
  const auto is_number = [&](const Expr* e) {
    return e->isPRValue() && role_of(twin.program, e->getType()) == Role::number;
  };
  if (!function || !is_number(parts.call) || !llvm::all_of(parts.arguments, is_number)) return std::nullopt;

  std::vector<std::string> operands;
  for (std::size_t index = 0; index < parts.arguments.size(); ++index) {
    const QualType type = operand_type(twin, parts, function->form, index);
    const std::string text = number(twin, parts.arguments[index]);
    const bool stays = twin.context.hasSameUnqualifiedType(parts.arguments[index]->getType(), type);
    operands.push_back(stays ? text : cat("gl_::cast<", type_name(twin, type), ">(", text, ')'));
  }
  const std::string text = function->form == Form::libm
                               ? cat("gl_::math(", quoted(function->staged_name), ", ", commas(operands), ')')
                               : cat("gl_::", function->staged_name, '(', commas(operands), ')');
  const QualType result = parts.call->getType();
  const bool converts = result->isIntegerType() && !result->isBooleanType() && function->form != Form::absolute;
  return Code{converts ? cat("gl_::cast<", value_type_name(twin, result), ">(", text, ')') : text, true};
}

}  // namespace graphlift::rules
