// What `std::bind`, `bind_front`, `not_fn` and `mem_fn` make. A twin's functions have other types, so the twin keeps
// the function and its bound arguments in a tuple, and Clang resolves each call.
//
//   std::bind(f, _1, gain)(x)
// becomes
//   [&](auto&& kept, auto&& x) { return std::get<0>(kept)(x, std::get<2>(kept).object); }(std::make_tuple(f, 0, ...),
//   x)
#include <clang/AST/DeclTemplate.h>

#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

Code made(Twin& twin, const CallParts& parts) {
  std::vector<std::string> kept;
  for (const auto [argument, type] : llvm::zip(parts.arguments, kept_types(parts.call->getType()))) {
    // A `bind` inside another would be called, and not passed on.
    if (!kept.empty() && std_name(type) == "_Bind") return twin.refuse(argument, Refusal::function_to_library);
    const Role role = role_of(twin.program, type);
    if (placeholder_position(type)) {
      kept.emplace_back("0");
    } else {
      kept.push_back(role == Role::closure ? expression(twin, argument).text : held(twin, argument, type));
    }
  }
  return {cat("::std::make_tuple(", commas(kept), ')')};
}

Code called(Twin& twin, const CallParts& parts, const Expr* object) {
  const QualType adaptor = object->getType();
  const QualType result = parts.callee->getReturnType();
  const auto body = [&](Expressions operands) {
    const std::string tuple = expression(twin, operands.front()).text;
    const Expressions given = operands.drop_front();
    std::vector<const Expr*> all;
    for (const QualType type : kept_types(adaptor)) {
      if (const std::optional<unsigned> position = placeholder_position(type)) {
        all.push_back(given[*position]);
        continue;
      }
      const std::string text =
          cat("::std::get<", all.size(), ">(", tuple, role_of(twin.program, type) == Role::closure ? ")" : ").object");
      const bool is_unwrapped = !all.empty() && std_name(adaptor) == "_Bind" && std_name(type) == "reference_wrapper";
      all.push_back(is_unwrapped ? operand(twin, text + ".get()", type_argument(type, 0))
                                 : operand(twin, text, adaptor.isConstQualified() ? type.withConst() : type));
    }
    if (std_name(adaptor) != "_Bind") llvm::append_range(all, given);
    const Expr* call = resolve_call(twin, all.front(), Expressions(all).drop_front());
    return returned(twin, std_name(adaptor) == "_Not_fn" ? resolve_operator(twin, UO_LNot, call) : call, result);
  };
  std::vector<const Expr*> operands{operand(twin, expression(twin, object).text, adaptor)};
  llvm::append_range(operands, parts.arguments);
  return twin_result(twin, with_operands(twin, operands, body), result);
}

}  // namespace

std::optional<Code> function_adaptor_call(Twin& twin, const CallParts& parts) {
  if (parts.object == nullptr) {
    const bool makes = parts.call->isPRValue() && is_function_adaptor(parts.call->getType());
    return makes ? std::optional(made(twin, parts)) : std::nullopt;
  }
  if (parts.callee->getOverloadedOperator() != OO_Call) return std::nullopt;
  if (standard_class(parts.object->getType()) == "identity" && !parts.object->HasSideEffects(twin.context, false)) {
    const std::string text = cat("gl_::lvalue(", expression(twin, parts.arguments[0]).text, ')');
    return Code{parts.call->isLValue() ? text : cat("::std::move(", text, ')')};
  }
  // `mem_fn`'s operator belongs to a base.
  const Expr* object = parts.object;
  while (!is_function_adaptor(object->getType()) && isa<ImplicitCastExpr>(object))
    object = cast<CastExpr>(object)->getSubExpr();
  return is_function_adaptor(object->getType()) ? std::optional(called(twin, parts, object)) : std::nullopt;
}

}  // namespace graphlift::rules
