// Functions of <algorithm>, <numeric>, <functional> and <tuple> that call the user's code, or assign elements. The host
// runs the loop, in `graph/staging/algorithm.hpp`, and what one trip does is converted here.
#include "analysis/library/arrays.h"
#include "analysis/library/library_calls.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

QualType container_type(const Expr* container) {
  return container->getType()->isPointerType() ? container->getType()->getPointeeType() : container->getType();
}

/// The container of `c.begin()`, `std::end(c)` and their like, whose elements need not be known to the host.
const Expr* iterated(const Twin& twin, const Expr* e, llvm::ArrayRef<StringRef> names) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->getIdentifier() == nullptr || twin.program.origin(callee) != Origin::library ||
      !llvm::is_contained(names, callee->getName())) {
    return nullptr;
  }
  const auto* member = dyn_cast<CXXMemberCallExpr>(call);
  const Expr* container = member != nullptr ? member->getImplicitObjectArgument() : call->getArg(0);
  const QualType type = container_type(container);
  if (is_span(type)) return nullptr;
  return role_of(twin.program, type) == Role::carrier && user_class(twin.program, type) == nullptr ? container
                                                                                                   : nullptr;
}

const Expr* iterated(const Twin& twin, const Expr* e) {
  return iterated(twin, e, {"begin", "end", "cbegin", "cend", "rbegin", "rend", "crbegin", "crend"});
}

/// One call of an algorithm, whose first `count` arguments are iterators.
class Loop {
 public:
  Loop(Twin& owner, const CallParts& parts, std::size_t count)
      : twin_(owner), iterators_(llvm::ArrayRef(parts.arguments).take_front(count)) {}

  bool is_possible() const {
    return llvm::all_of(iterators_, [&](const Expr* e) { return iterated(twin_, e) != nullptr; });
  }

  /// Like the element of each range.
  std::vector<const Expr*> elements() const {
    std::vector<const Expr*> all;
    for (const Expr* iterator : iterators_.drop_front()) {
      all.push_back(resolve_operator(twin_, UO_Deref, operand(twin_, "", iterator->getType())));
    }
    return all;
  }

  /// `gl_::function(iterators..., rest...)`.
  std::string call(StringRef function, llvm::ArrayRef<std::string> rest) const {
    std::vector<std::string> texts;
    for (const Expr* iterator : iterators_) {
      const StringRef name = cast<CallExpr>(unwrapped(iterator))->getDirectCallee()->getName();
      texts.push_back(cat("::std::", name, "(gl_::intact(", accessed_object(twin_, iterated(twin_, iterator)), "))"));
    }
    llvm::append_range(texts, rest);
    return cat("gl_::", function, '(', commas(texts), ')');
  }

 private:
  Twin& twin_;
  Expressions iterators_;
};

std::optional<Code> invocation(Twin& twin, const CallParts& parts, StringRef name) {
  if (!is_callable(twin, parts.arguments.front())) return std::nullopt;
  const Callable given = callable(twin, parts.arguments.front(), Ownership::borrow);
  const Expressions arguments = llvm::ArrayRef(parts.arguments).drop_front();
  if (name == "apply" && !llvm::is_contained({"pair", "tuple", "array"}, std_name(arguments[0]->getType()))) {
    return std::nullopt;
  }
  const QualType result = parts.callee->getReturnType();
  const auto body = [&](Expressions operands) {
    const Expr* call = name == "apply" ? resolve_call(twin, given.function, tuple_elements(twin, operands[0]))
                                       : resolve_call(twin, given.function, operands);
    if (result->isVoidType()) return discarded(twin, call) + ';';
    if (result->isReferenceType() || twin.program.is_tensor(result))
      return cat("return (", expression(twin, call).text, ");");
    return cat("return ", role_of(twin.program, result) == Role::number ? number(twin, call) : held(twin, call, result),
               ';');
  };
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) texts.push_back(expression(twin, argument).text);
  return twin_result(twin, cat(operand_lambda(twin, given.capture, arguments, body), '(', commas(texts), ')'), result);
}

std::optional<Code> accumulation(Twin& twin, const CallParts& parts) {
  const QualType type = parts.call->getType();
  const Loop loop(twin, parts, 2);
  const bool adds = parts.arguments.size() == 3;
  if (!loop.is_possible() || (!adds && !is_callable(twin, parts.arguments[3]))) return std::nullopt;
  const std::string initial = held(twin, parts.arguments[2], type);
  const Callable given = adds ? Callable{"", nullptr} : callable(twin, parts.arguments[3], Ownership::copy);
  const auto body = [&](Expressions operands) {
    const Expr* total = operand(twin, expression(twin, operands[0]).text, type, VK_XValue);
    return assigned(twin, operands[0],
                    adds ? resolve_operator(twin, BO_Add, total, operands[1])
                         : resolve_call(twin, given.function, {total, operands[1]}));
  };
  const std::string step = operand_lambda(twin, given.capture, {operand(twin, "", type), loop.elements()[0]}, body);
  return twin_result(twin, loop.call("accumulate", {initial, step}), type);
}

/// `for_each`, and those that ask a question of each element.
std::optional<Code> visit(Twin& twin, const CallParts& parts, StringRef name) {
  const Loop loop(twin, parts, 2);
  const bool asks = name != "for_each";
  if (!loop.is_possible() || !is_callable(twin, parts.arguments[2]) || (!asks && twin.uses.unused != parts.call)) {
    return std::nullopt;
  }
  const Callable given = callable(twin, parts.arguments[2], Ownership::copy);
  const auto body = [&](Expressions element) {
    const Expr* call = resolve_call(twin, given.function, element);
    return asks ? cat("return ", number(twin, resolve_condition(twin, call)), ';') : discarded(twin, call) + ';';
  };
  return Code{loop.call(name, {operand_lambda(twin, given.capture, loop.elements(), body)}), asks};
}

/// `copy` and `transform`, into a range or a `back_inserter`.
std::optional<Code> output(Twin& twin, const CallParts& parts, bool transforms) {
  const std::size_t count = parts.arguments.size() - (transforms ? 1 : 0);
  const Expr* grown = iterated(twin, parts.arguments[count - 1], {"back_inserter"});
  const Loop loop(twin, parts, count - (grown != nullptr ? 1 : 0));
  if (!loop.is_possible() || (transforms && !is_callable(twin, parts.arguments.back())) ||
      (grown != nullptr && twin.uses.unused != parts.call)) {
    return std::nullopt;
  }
  Callable given = transforms ? callable(twin, parts.arguments.back(), Ownership::copy) : Callable{"", nullptr};
  if (grown != nullptr) given.capture += ", &gl_output = " + expression(twin, grown).text;
  const auto body = [&](Expressions elements) {
    const Expressions sources = elements.drop_back(grown != nullptr ? 0 : 1);
    const Expr* value = transforms ? resolve_call(twin, given.function, sources) : sources[0];
    if (grown == nullptr) return assigned(twin, elements.back(), value);
    const QualType type = part_types(twin.program, grown->getType()).front();
    return cat("gl_::push_back(gl_output, ", held(twin, resolve_conversion(twin, value, type), type), ");");
  };
  const std::vector<const Expr*> elements = loop.elements();
  return Code{
      loop.call(elements.size() == 1 ? "for_each" : "zip", {operand_lambda(twin, given.capture, elements, body)})};
}

std::optional<Code> fill(Twin& twin, const CallParts& parts) {
  const Loop loop(twin, parts, 2);
  if (!loop.is_possible()) return std::nullopt;
  const Expr* value = parts.arguments[2];
  const auto body = [&](Expressions operands) { return assigned(twin, operands[0], operands[1]); };
  const std::string text = expression(twin, value).text;
  return Code{loop.call("fill", {text, operand_lambda(twin, "", {loop.elements()[0], value}, body)})};
}

std::optional<Code> reverse(Twin& twin, const CallParts& parts) {
  const Loop loop(twin, parts, 2);
  if (!loop.is_possible()) return std::nullopt;
  const Expr* element = loop.elements()[0];
  const auto body = [&](Expressions pair) { return swapped(twin, parts.callee, pair[0], pair[1], true); };
  return Code{loop.call("reverse", {operand_lambda(twin, "", {element, element}, body)})};
}

}  // namespace

std::optional<Code> algorithm_form(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  if (!parts.callee->isInStdNamespace() || parts.arguments.empty()) return std::nullopt;
  if (name == "invoke" || name == "apply") return invocation(twin, parts, name);
  if (name == "reverse") return reverse(twin, parts);
  if (name == "fill") return fill(twin, parts);
  if (name == "copy" || name == "transform") return output(twin, parts, name == "transform");
  if (name == "accumulate") return accumulation(twin, parts);
  if (llvm::is_contained({"for_each", "any_of", "all_of", "none_of", "count_if"}, name))
    return visit(twin, parts, name);
  return std::nullopt;
}

std::optional<Code> operation_form(Twin& twin, const CallParts& parts) {
  static const llvm::StringMap<BinaryOperatorKind> kBinary{
      {"plus", BO_Add},       {"minus", BO_Sub},   {"multiplies", BO_Mul},   {"divides", BO_Div},
      {"modulus", BO_Rem},    {"equal_to", BO_EQ}, {"not_equal_to", BO_NE},  {"less", BO_LT},
      {"less_equal", BO_LE},  {"greater", BO_GT},  {"greater_equal", BO_GE}, {"logical_and", BO_LAnd},
      {"logical_or", BO_LOr}, {"bit_and", BO_And}, {"bit_or", BO_Or},        {"bit_xor", BO_Xor}};
  static const llvm::StringMap<UnaryOperatorKind> kUnary{
      {"negate", UO_Minus}, {"logical_not", UO_LNot}, {"bit_not", UO_Not}};
  const QualType result = parts.callee->getReturnType();
  if (library_entry(parts.callee, twin.program).form != Form::operation ||
      parts.callee->getOverloadedOperator() != OO_Call || result->isReferenceType() || result->isVoidType() ||
      parts.object->HasSideEffects(twin.context, false) || parts.arguments[0]->getType()->isPointerType()) {
    return std::nullopt;
  }
  const StringRef name = cast<CXXMethodDecl>(parts.callee)->getParent()->getName();
  const std::string text = with_operands(twin, parts.arguments, [&](Expressions operands) {
    const Expr* value = operands.size() == 1 ? resolve_operator(twin, kUnary.at(name), operands[0])
                                             : resolve_operator(twin, kBinary.at(name), operands[0], operands[1]);
    return cat("return gl_::staged(", held(twin, resolve_conversion(twin, value, result), result), ".object);");
  });
  return twin_result(twin, text, result);
}

}  // namespace graphlift::rules
