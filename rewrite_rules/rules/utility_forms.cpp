// Free functions of <algorithm>, <utility>, <tuple> and <cassert>.
#include "rules/constructions.h"
#include "rules/library_calls.h"
#include "rules/names.h"
#include "rules/staged_forms.h"
#include "rules/tracking.h"
#include "rules/tuple_comparisons.h"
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
  const bool is_tensor = twin.program.is_tensor(type);
  if (role_of(twin.program, type) != Role::number && !is_tensor) return std::nullopt;
  const std::string function =
      cat("gl_::", name, '<', is_tensor ? "::graph::Tensor" : value_type_name(twin, type), '>');
  if (parts.arguments.size() == (name == "clamp" ? 3 : 2) && parts.call->isGLValue())
    return Code{function + argument_list(twin, parts)};
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(unwrapped(parts.arguments.front()));
  if (parts.arguments.size() != 1 || list == nullptr) return std::nullopt;
  return Code{cat("gl_::extreme(", function, ", ", held_list(twin, list), ')'), !is_tensor};
}

Code moved(Twin& twin, const CallParts& parts) {
  const Expr* source = parts.arguments.front();
  const Role role = role_of(twin.program, source->getType());
  if (parts.call->isLValue()) return expression(twin, source);
  if ((role == Role::carrier || role == Role::host) && twin.bound_to_reference != parts.call) {
    if (!require_copyable(twin, source->getType(), twin.place)) return {};
    return {cat("gl_::moved(gl_::lvalue(", expression(twin, source).text, ")).object")};
  }
  return {cat("::std::move(", expression(twin, source).text, ')')};
}

std::optional<Code> exchanged(Twin& twin, const CallParts& parts, StringRef name) {
  const QualType type = parts.arguments.front()->getType();
  const Role role = role_of(twin.program, type);
  if (role == Role::other || role == Role::closure || !require_copyable(twin, type, twin.place)) return std::nullopt;
  if (name == "swap") return Code{"gl_::swap" + argument_list(twin, parts)};
  const std::string object = expression(twin, parts.arguments[0]).text;
  const Code code{cat("gl_::exchange(", object, ", ", held(twin, unwrapped(parts.arguments[1]), type), ')'),
                  !twin.program.is_tensor(type)};
  return role == Role::number || role == Role::carrier ? code : Code{plain(code)};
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
  if (!parts.callee->isInStdNamespace() || parts.arguments.empty()) return std::nullopt;

  const std::size_t count = parts.arguments.size();
  if (parts.callee->getOverloadedOperator() == OO_EqualEqual)
    return tuple_comparison(twin, BO_EQ, parts.arguments[0], parts.arguments[1]);
  if (name == "min" || name == "max" || name == "clamp") return extreme(twin, parts, name);
  if ((name == "swap" || name == "exchange") && count == 2) return exchanged(twin, parts, name);
  if ((name == "move" || name == "forward") && count == 1) return moved(twin, parts);
  if (name == "make_tuple" || name == "make_pair") return from_parts(twin, parts.call->getType(), parts.arguments);
  if (llvm::is_contained({"get", "as_const", "size", "ssize", "empty", "addressof"}, name) && count == 1 &&
      role_of(twin.program, parts.arguments.front()->getType()) != Role::other) {
    return Code{library_callee(twin, parts) + argument_list(twin, parts)};
  }
  return std::nullopt;
}

}  // namespace graphlift::rules
