// Free functions of <algorithm>, <utility>, <tuple> and <cassert>.
#include "analysis/library/library_types.h"
#include "rules/arrays/arrays.h"
#include "rules/library/element_operations.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/library/tuple_comparisons.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string argument_list(Twin& twin, const CallParts& parts) {
  std::vector<std::string> arguments;
  for (const Expr* argument : parts.arguments) arguments.push_back(expression(twin, argument).text);
  return cat('(', commas(arguments), ')');
}

std::optional<Code> extreme(Twin& twin, const CallParts& parts, StringRef name) {
  const QualType type = parts.call->getType();
  const Role role = role_of(twin.program, type);
  const bool is_tensor = twin.program.is_tensor(type);
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(unwrapped(parts.arguments.front()));
  std::size_t count = name == "clamp" ? 3 : 2;
  if (parts.call->isPRValue()) count = 1;
  const Expr* comparison = parts.arguments.size() > count ? parts.arguments.back() : nullptr;
  const bool is_own = comparison != nullptr || runs_own_operations(twin, parts.callee) || is_timed(type);
  if ((role != Role::number && !is_tensor && !(is_own && is_held(role))) || (count == 1 && list == nullptr) ||
      (comparison != nullptr && !is_callable(twin, comparison))) {
    return std::nullopt;
  }
  std::vector<std::string> arguments;
  for (const Expr* argument : llvm::ArrayRef(parts.arguments).take_front(count)) {
    arguments.push_back(count == 1 ? held_list(twin, list) : expression(twin, argument).text);
  }
  if (is_own) arguments.push_back(ordering(twin, type.withConst(), comparison));
  const std::string text =
      cat("gl_::", name, count == 1 ? "_of<" : "<", is_tensor ? "::graph::Tensor" : value_type_name(twin, type), ">(",
          commas(arguments), ')');
  return count == 1 ? twin_result(twin, text, type) : Code{text};
}

Code cast_to_rvalue(Twin& twin, const CallParts& parts) {
  const Code source = expression(twin, parts.arguments.front());
  return parts.call->isLValue() ? source : Code{cat("::std::move(", source.text, ')')};
}

std::optional<Code> exchanged(Twin& twin, const CallParts& parts, StringRef name) {
  const QualType type = parts.arguments.front()->getType();
  const Role role = role_of(twin.program, type);
  const bool is_own = runs_own_operations(twin, parts.callee);
  if (role == Role::other || role == Role::closure) return std::nullopt;
  if (name == "swap" && is_own) {
    return Code{with_operands(twin, parts.arguments,
                              [&](Expressions pair) { return swapped(twin, parts.callee, pair[0], pair[1], false); })};
  }
  if (!require_copyable(twin, type, twin.position.place)) return Code{};
  if (name == "swap") return Code{"gl_::swap_objects" + argument_list(twin, parts)};
  if (!is_own) {
    const std::string object = expression(twin, parts.arguments[0]).text;
    return twin_result(twin, cat("gl_::exchange(", object, ", ", converted(twin, parts.arguments[1], type), ')'), type);
  }
  const auto body = [&](Expressions operands) {
    return cat("const auto gl_before = ", held(twin, operands[0], type), "; ", assigned(twin, operands[0], operands[1]),
               " return gl_::staged(gl_before.object);");
  };
  return twin_result(twin, with_operands(twin, parts.arguments, body), type);
}

}  // namespace

std::optional<Code> utility_form(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  if (name == "__builtin_unreachable" || name == "__builtin_trap") return Code{"gl_::halt([] { __builtin_trap(); })"};
  if (parts.callee->isNoReturn() && parts.callee->isExternC()) {
    std::vector<std::string> arguments{library_callee(twin, parts)};
    for (const Expr* argument : parts.arguments) arguments.push_back(library_argument(twin, argument));
    return Code{cat("gl_::end_with(", commas(arguments), ')')};
  }
  if (name == "__builtin_expect") return Code{cat('(', number(twin, parts.arguments.front()), ')'), true};
  if (std::optional<Code> code = bytes_call(twin, parts)) return code;
  if (std::optional<Code> code = character_call(twin, parts)) return code;
  if (!parts.callee->isInStdNamespace() || parts.arguments.empty()) return std::nullopt;

  const std::size_t count = parts.arguments.size();
  if (parts.callee->getOverloadedOperator() == OO_EqualEqual)
    return tuple_comparison(twin, BO_EQ, parts.arguments[0], parts.arguments[1]);
  if (name == "min" || name == "max" || name == "clamp") return extreme(twin, parts, name);
  if ((name == "swap" || name == "exchange") && count == 2) return exchanged(twin, parts, name);
  if ((name == "move" || name == "forward") && count == 1) return cast_to_rvalue(twin, parts);
  if (name == "make_tuple" || name == "make_pair") return from_parts(twin, parts.call->getType(), parts.arguments);
  if (llvm::is_contained({"get", "as_const", "size", "ssize", "empty", "addressof"}, name) && count == 1 &&
      role_of(twin.program, parts.arguments.front()->getType()) != Role::other) {
    std::string object = expression(twin, parts.arguments.front()).text;
    if (name == "addressof") object = addressed(parts.arguments.front()->getType(), object);
    const bool counts = name == "size" || name == "ssize" || name == "empty";
    return Code{cat(library_callee(twin, parts), '(', counts ? cat("gl_::intact(", object, ')') : object, ')')};
  }
  return std::nullopt;
}

}  // namespace graphlift::rules
