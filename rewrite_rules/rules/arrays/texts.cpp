// What makes, changes, searches or compares a `std::string`. What twins call for that is in `graph/staging/texts.hpp`.
// Any other use announces the string, which leaves it to the host.
#include <clang/AST/ExprCXX.h>

#include "analysis/library/arrays.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/emission/text.h"
#include "rules/expressions/conditionals.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/objects/moves.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

constexpr const char* kNothing = R"(gl_::Text(""))";

Expressions written(Expressions arguments) {
  return arguments.take_until([](const Expr* each) { return isa<CXXDefaultArgExpr>(each); });
}

bool is_character(const Expr* e) { return e->isPRValue() && e->getType()->isCharType() && !is_flat(e->getType()); }
bool is_count(const Expr* e) { return e->isPRValue() && e->getType()->isIntegerType() && !is_character(e); }

std::string length(Twin& twin, const Expr* e) { return number_operand(twin, e, twin.context.getSizeType()); }

/// A string that is only read. A choice between two is made by value.
std::string source(Twin& twin, const Expr* e) {
  const std::optional<Code> chosen = conditional_value(twin, e);
  return chosen ? chosen->text + ".object" : unannounced(twin, e);
}

/// Whether the arguments are a string, a `const char*`, a character, or a count and a character.
bool is_text(const Twin& twin, Expressions arguments) {
  if (arguments.size() == 2) return is_count(arguments[0]) && is_character(arguments[1]);
  if (arguments.size() != 1) return false;
  const QualType type = arguments[0]->getType();
  if (type->isPointerType()) return type->getPointeeType().isConstQualified() && type->getPointeeType()->isCharType();
  return is_character(arguments[0]) || (is_string(type) && !is_expiring(twin, arguments[0]));
}

/// Whether it is a literal, or a choice among literals.
bool is_literal(const Expr* e) {
  const auto* choice = dyn_cast<ConditionalOperator>(e->IgnoreParenImpCasts());
  if (choice == nullptr) return isa<StringLiteral>(e->IgnoreParenImpCasts());
  return is_literal(choice->getTrueExpr()) && is_literal(choice->getFalseExpr());
}

bool is_choice_of_literals(const Expr* e) {
  return isa<ConditionalOperator>(e->IgnoreParenImpCasts()) && is_literal(e);
}

/// That as a `gl_::Held` string. Only the host could choose between the pointers.
std::string chosen_literal(Twin& twin, const Expr* e) {
  const auto* choice = dyn_cast<ConditionalOperator>(e->IgnoreParenImpCasts());
  if (choice == nullptr) return cat("gl_::string_of(gl_::Text(", plain(twin, e), "))");
  const std::string condition = number(twin, choice->getCond()), first = chosen_literal(twin, choice->getTrueExpr());
  return cat("gl_::choose<::std::string>(", condition, ", [&] { return ", first, "; }, [&] { return ",
             chosen_literal(twin, choice->getFalseExpr()), "; })");
}

std::string text(Twin& twin, Expressions arguments) {
  const Expr* last = arguments.back();
  if (is_choice_of_literals(last)) return cat("gl_::Text(", chosen_literal(twin, last), ".object)");
  if (!is_character(last))
    return cat("gl_::Text(", is_string(last->getType()) ? source(twin, last) : plain(twin, last), ')');
  const std::string count = arguments.size() == 2 ? length(twin, arguments[0]) : "1";
  return cat("gl_::Text(", count, ", ", number(twin, last), ')');
}

/// A `gl_::Held` with the value of a string, which may be moved from.
std::string value(Twin& twin, const Expr* e) {
  const Expr* inner = unwrapped(e);
  if (inner->isPRValue() || isa<ConditionalOperator>(inner))
    return held(twin, inner, e->getType().getUnqualifiedType());
  if (!is_expiring(twin, e)) return cat("gl_::hold<::std::string>(", unannounced(twin, e), ')');
  const auto* call = dyn_cast<CallExpr>(inner);
  const Expr* named = call != nullptr && call->isCallToStdMove() ? call->getArg(0) : e;
  return cat(is_seen_after_move(twin, e) ? "gl_::moved" : "gl_::taken", "(gl_::lvalue(", unannounced(twin, named),
             "))");
}

/// An iterator that is written as `s.begin()` or `s.end()` of a named string, perhaps with an offset.
struct Iterator {
  const Expr* string;
  bool is_from_end, is_reversed;
  const Expr* offset = nullptr;
  bool goes_back = false;
};

const ValueDecl* variable_of(const Expr* e) {
  const auto* name = dyn_cast<DeclRefExpr>(unwrapped(e));
  return name != nullptr && is_string(e->getType()) ? name->getDecl() : nullptr;
}

std::optional<Iterator> as_iterator(const Twin& twin, const Expr* e) {
  if (twin.locals.substitutes.contains(e)) return std::nullopt;
  const Expr* inner = unwrapped(e);
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(inner)) return as_iterator(twin, cast->getSubExpr());
  if (const auto* made = dyn_cast<CXXConstructExpr>(inner))
    return made->getNumArgs() == 1 && is_iterator(made->getType()) ? as_iterator(twin, made->getArg(0)) : std::nullopt;
  if (const auto* step = dyn_cast<CXXOperatorCallExpr>(inner)) {
    const bool is_step = step->getNumArgs() == 2 && llvm::is_contained({OO_Plus, OO_Minus}, step->getOperator()) &&
                         is_count(step->getArg(1)) &&
                         twin.unit.effects.of(step->getArg(1)) < OperandEffects::Level::writes;
    std::optional<Iterator> start = is_step ? as_iterator(twin, step->getArg(0)) : std::nullopt;
    if (!start || start->offset != nullptr) return std::nullopt;
    start->offset = step->getArg(1);
    start->goes_back = step->getOperator() == OO_Minus;
    return start;
  }
  const auto* call = dyn_cast<CXXMemberCallExpr>(inner);
  const CXXMethodDecl* method = call != nullptr ? call->getMethodDecl() : nullptr;
  if (method == nullptr || method->getIdentifier() == nullptr ||
      variable_of(call->getImplicitObjectArgument()) == nullptr)
    return std::nullopt;
  StringRef name = method->getName();
  name.consume_front("c");
  const bool is_reversed = name.consume_front("r");
  if (name != "begin" && name != "end") return std::nullopt;
  return Iterator{call->getImplicitObjectArgument(), name == "end", is_reversed};
}

/// Nothing unless all are such iterators of one string, in one direction.
std::vector<Iterator> as_iterators(const Twin& twin, Expressions arguments) {
  std::vector<Iterator> all;
  for (const Expr* argument : arguments) {
    const std::optional<Iterator> each = as_iterator(twin, argument);
    if (!each || (!all.empty() && (variable_of(each->string) != variable_of(all.front().string) ||
                                   each->is_reversed != all.front().is_reversed)))
      return {};
    all.push_back(*each);
  }
  return all;
}

std::string index(Twin& twin, const Iterator& iterator) {
  std::string start = "gl_::Offset(0)";
  if (iterator.is_from_end)
    start = cat("gl_::cast<::std::ptrdiff_t>(gl_::seen<gl_twins>(", unannounced(twin, iterator.string), ").size())");
  return iterator.offset == nullptr ? start
                                    : cat(start, iterator.goes_back ? " - " : " + ", offset_of(twin, iterator.offset));
}

/// The string and the indices.
std::string bounds(Twin& twin, llvm::ArrayRef<Iterator> iterators) {
  std::vector<std::string> parts{unannounced(twin, iterators.front().string)};
  for (const Iterator& each : iterators) parts.push_back(index(twin, each));
  return commas(parts);
}

/// The string, a position, and a count that may be left out.
std::string part(Twin& twin, const std::string& string, Expressions arguments) {
  const std::string first = arguments.empty() ? "0" : length(twin, arguments[0]);
  return cat(string, ", ", first, ", ", arguments.size() > 1 ? length(twin, arguments[1]) : "gl_::kRestOfText");
}

std::optional<Code> construction(Twin& twin, const CXXConstructExpr* e) {
  const Expressions arguments = written({e->getArgs(), e->getNumArgs()});
  if (arguments.empty()) return std::nullopt;
  if (e->getConstructor()->isCopyOrMoveConstructor()) return Code{value(twin, arguments[0]), true};
  if (arguments.size() == 1 && is_choice_of_literals(arguments[0]))
    return Code{chosen_literal(twin, arguments[0]), true};
  if (arguments.size() == 2 && is_text(twin, arguments))
    return Code{cat("gl_::string_of(", text(twin, arguments), ')'), true};
  if (arguments.size() > 1 && is_string(arguments[0]->getType()) && llvm::all_of(arguments.drop_front(), is_count)) {
    return Code{cat("gl_::substring(", part(twin, source(twin, arguments[0]), arguments.drop_front()),
                    ", gl_::TextMethod::construct)"),
                true};
  }
  const std::vector<Iterator> ends = as_iterators(twin, arguments);
  if (ends.size() != 2) return std::nullopt;
  return Code{cat("gl_::string_between(", bounds(twin, ends), ends[0].is_reversed ? ", true)" : ", false)"), true};
}

/// `erase` and `insert` at iterators, whose own result is not used.
std::optional<Code> edit_at(Twin& twin, const CallParts& parts, bool erases) {
  const Expressions arguments = parts.arguments;
  const std::vector<Iterator> ends = as_iterators(twin, erases ? arguments : arguments.take_front());
  if (ends.empty() || twin.uses.unused != parts.call || variable_of(parts.object) != variable_of(ends[0].string) ||
      (!erases && (!is_text(twin, arguments.drop_front()) ||
                   parts.call->getArg(arguments.size() - 1)->HasSideEffects(twin.context))))
    return std::nullopt;
  const std::string where = bounds(twin, ends);
  if (ends.size() == 2) return Code{cat("gl_::replace_between(", where, ", ", kNothing, ')')};
  return Code{cat("gl_::replace_at(", where, erases ? ", 1, " : ", 0, ",
                  erases ? kNothing : text(twin, arguments.drop_front()), ')')};
}

/// `erase`, `insert` and `replace`.
std::optional<Code> edit(Twin& twin, const CallParts& parts, StringRef name) {
  const Expressions arguments = written(parts.arguments);
  const bool erases = name == "erase", inserts = name == "insert";
  if (!arguments.empty() && !is_count(arguments[0]))
    return erases || inserts ? edit_at(twin, parts, erases) : std::nullopt;
  const Expressions added = erases ? Expressions() : arguments.drop_front(inserts ? 1 : 2);
  if (!erases && !is_text(twin, added)) return std::nullopt;
  const std::string target = unannounced(twin, parts.object);
  const std::string where =
      inserts ? cat(target, ", ", length(twin, arguments[0]), ", 0") : part(twin, target, arguments.take_front(2));
  return Code{cat("gl_::replace_text(", where, ", ", erases ? kNothing : text(twin, added), ", gl_::TextMethod::", name,
                  inserts && added.size() == 2 ? "_copies)" : ")")};
}

std::optional<Code> assignment(Twin& twin, const CallParts& parts) {
  const Expressions arguments = parts.arguments;
  const bool is_whole = arguments.size() == 1 && is_string(arguments[0]->getType());
  if (!is_whole && !is_text(twin, arguments)) return std::nullopt;
  const bool moves = is_whole && parts.callee->getParamDecl(0)->getType()->isRValueReferenceType();
  const std::string given = is_whole ? value(twin, arguments[0]) : cat("gl_::string_of(", text(twin, arguments), ')');
  return Code{cat(moves ? "gl_::replaced(" : "gl_::whole(", unannounced(twin, parts.object), ") = ", given)};
}

Code swap(Twin& twin, const Expr* one, const Expr* other) {
  const std::string first = unannounced(twin, one);
  return {cat("gl_::swap_objects(", first, ", ", unannounced(twin, other), ')')};
}

std::optional<Code> change(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const Expressions arguments = parts.arguments;
  if (op == OO_Equal || name == "assign") return assignment(twin, parts);
  if (name == "erase" || name == "insert" || name == "replace") return edit(twin, parts, name);
  if (name == "swap") return swap(twin, parts.object, arguments[0]);
  const bool appends = (op == OO_PlusEqual || name == "append" || name == "push_back") && is_text(twin, arguments);
  const bool is_sized = (name == "resize" || name == "reserve") && !arguments.empty();
  if (!appends && !is_sized && name != "clear" && name != "pop_back") return std::nullopt;
  const std::string target = unannounced(twin, parts.object);
  if (appends)
    return Code{
        cat(name == "push_back" ? "(void)" : "", "gl_::append_text(", target, ", ", text(twin, arguments), ')')};
  if (name == "clear") return Code{cat("(void)(gl_::whole(", target, ") = gl_::Held<::std::string>())")};
  if (name == "pop_back") return Code{cat("gl_::pop_character(", target, ')')};
  const std::string size = length(twin, arguments[0]);
  if (name == "reserve") return Code{cat("gl_::reserve_text(", target, ", ", size, ')')};
  return Code{cat("gl_::resize_text(", target, ", ", size, ", ",
                  arguments.size() == 2 ? number(twin, arguments[1]) : "'\\0'", ')')};
}

std::optional<Code> method(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  const Expressions arguments = written(parts.arguments);
  if (name == "substr")
    return Code{cat("gl_::substring(", part(twin, source(twin, parts.object), arguments), ", gl_::TextMethod::substr)"),
                true};
  if (name == "find" && arguments.size() <= 2 && is_text(twin, arguments.take_front())) {
    const std::string whole = source(twin, parts.object), wanted = text(twin, arguments.take_front());
    return Code{cat("gl_::find_text(", whole, ", ", wanted, ", ",
                    arguments.size() == 2 ? length(twin, arguments[1]) : "0", ')'),
                true};
  }
  if (isa<ConditionalOperator>(unwrapped(parts.object))) return std::nullopt;
  if (name != "at") return parts.object->isXValue() ? std::nullopt : change(twin, parts);
  const std::string whole = unannounced(twin, parts.object);
  return Code{cat("gl_::character_at<gl_twins>(", whole, ", ", length(twin, arguments[0]), ')')};
}

bool are_texts(const Twin& twin, const Expr* left, const Expr* right) {
  return (is_string(left->getType()) || is_string(right->getType())) && is_text(twin, left) && is_text(twin, right);
}

std::string on_texts(Twin& twin, StringRef function, const Expr* left, const Expr* right) {
  const std::string first = text(twin, left);
  return cat("gl_::", function, '(', first, ", ", text(twin, right), ')');
}

}  // namespace

std::optional<Code> text_call(Twin& twin, const CallParts& parts) {
  if (parts.object != nullptr) return is_string(object_type(twin, parts)) ? method(twin, parts) : std::nullopt;
  const StringRef name = callee_name(parts);
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const Expressions arguments = parts.arguments;
  if (name == "to_string" && arguments.size() == 1 && is_count(arguments[0])) {
    const QualType wide = twin.context.getIntTypeForBitwidth(64, arguments[0]->getType()->isSignedIntegerType());
    return Code{cat("gl_::decimal(", number_operand(twin, arguments[0], wide), ')'), true};
  }
  if (arguments.size() != 2) return std::nullopt;
  if ((op == OO_Plus || op == OO_EqualEqual) && are_texts(twin, arguments[0], arguments[1]))
    return Code{on_texts(twin, op == OO_Plus ? "joined" : "are_equal_texts", arguments[0], arguments[1]), true};
  if (name == "swap" && is_string(arguments[0]->getType())) return swap(twin, arguments[0], arguments[1]);
  const std::vector<Iterator> ends = name == "reverse" ? as_iterators(twin, arguments) : std::vector<Iterator>();
  // A run writes the caller's characters one by one.
  const auto* local = ends.empty() ? nullptr : dyn_cast<VarDecl>(variable_of(ends[0].string));
  if (local == nullptr || ends[0].is_reversed || local->getType()->isReferenceType() || !local->hasLocalStorage())
    return std::nullopt;
  return Code{cat("gl_::reverse_between(", bounds(twin, ends), ')')};
}

std::optional<Code> text_expression(Twin& twin, const Expr* e) {
  if (const auto* made = dyn_cast<CXXConstructExpr>(e); made != nullptr && is_string(e->getType()))
    return require_copyable(twin, e->getType(), e->getExprLoc()) ? construction(twin, made) : Code{};
  const auto* comparison = dyn_cast<CXXRewrittenBinaryOperator>(e);
  if (comparison == nullptr || !BinaryOperator::isRelationalOp(comparison->getOperator())) return std::nullopt;
  const CXXRewrittenBinaryOperator::DecomposedForm form = comparison->getDecomposedForm();
  const auto* inner = dyn_cast<CallExpr>(unwrapped(form.InnerBinOp));
  if (inner == nullptr || inner->getDirectCallee() == nullptr || twin.program.in_user_code(inner->getDirectCallee()) ||
      !are_texts(twin, form.LHS, form.RHS))
    return std::nullopt;
  return Code{cat('(', on_texts(twin, "order_of_texts", form.LHS, form.RHS), ' ', comparison->getOpcodeStr(),
                  " gl_::Number<int>(0))"),
              true};
}

}  // namespace graphlift::rules
