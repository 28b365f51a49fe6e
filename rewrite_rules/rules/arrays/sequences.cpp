// Strings, vectors of vectors, `std::vector<bool>`, `std::deque` and the container adaptors. What twins call for them
// is in `graph/staging/sequences.hpp`.
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringSet.h>

#include "analysis/library/arrays.h"
#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/emission/text.h"
#include "rules/library/element_operations.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string seen(const std::string& container) { return cat("gl_::seen<gl_twins>(", container, ')'); }

/// Each is an argument of one call, and compilers slow down with their number.
constexpr std::size_t kMostListedRows = 64;

/// Whether it is `table[i]`, of flat elements.
bool is_row(const Expr* e) {
  const auto* subscript = dyn_cast<CXXOperatorCallExpr>(unwrapped(e));
  return subscript != nullptr && subscript->getOperator() == OO_Subscript &&
         is_table(subscript->getArg(0)->getType()) && is_staged_array(e->getType());
}

/// Of a table or a row. It reads the sizes of both sides itself, and may leave them open.
std::optional<Code> assignment(Twin& twin, const CallParts& parts, QualType type) {
  const Expr* source = unwrapped(parts.arguments.front());
  if (!twin.context.hasSameUnqualifiedType(source->getType(), type) || runs_own_operations(twin, parts.callee) ||
      isa<ConditionalOperator>(source) || isa<ConditionalOperator>(unwrapped(parts.object))) {
    return std::nullopt;
  }
  const bool moves = parts.callee->getParamDecl(0)->getType()->isRValueReferenceType();
  twin.uses.bound_to_reference = source;
  const std::string value = converted(twin, parts.arguments.front(), type);
  return Code{cat(moves ? "gl_::replaced(" : "gl_::whole(", unannounced(twin, parts.object), ") = ", value)};
}

/// An assignment to a row, and a swap of two.
std::optional<Code> row_call(Twin& twin, const CallParts& parts) {
  std::vector<const Expr*> operands = parts.arguments;
  if (parts.object != nullptr) operands.insert(operands.begin(), parts.object);
  if (operands.size() != 2 || !is_row(operands[0]) || runs_own_operations(twin, parts.callee) ||
      !twin.context.hasSameUnqualifiedType(operands[0]->getType(), operands[1]->getType())) {
    return std::nullopt;
  }
  if (callee_name(parts) == "swap" && is_row(operands[1])) {
    if (!require_copyable(twin, operands[0]->getType(), twin.position.place)) return Code{};
    const std::string first = unannounced(twin, operands[0]);
    return Code{cat("gl_::swap_rows<gl_twins>(", first, ", ", unannounced(twin, operands[1]), ')')};
  }
  if (parts.callee->getOverloadedOperator() != OO_Equal) return std::nullopt;
  return assignment(twin, parts, operands[0]->getType());
}

/// `bits[i]`, unless its evaluation has been moved ahead.
const CXXOperatorCallExpr* as_bit(const Twin& twin, const Expr* e) {
  const auto* subscript = dyn_cast<CXXOperatorCallExpr>(unwrapped(e));
  if (subscript == nullptr || subscript->getOperator() != OO_Subscript || !is_bits(subscript->getArg(0)->getType()))
    return nullptr;
  for (const Stmt* part = e; !twin.locals.substitutes.contains(cast<Expr>(part)); part = *part->child_begin()) {
    if (part == subscript) return subscript;
  }
  return nullptr;
}

std::string bit(Twin& twin, const CXXOperatorCallExpr* subscript) {
  const std::string bits = seen(unannounced(twin, subscript->getArg(0)));
  return cat(bits, '[', offset_of(twin, subscript->getArg(1)), ']');
}

/// The methods of the proxy that `bits[i]` gives.
std::optional<Code> proxy_call(Twin& twin, const CallParts& parts) {
  const CXXOperatorCallExpr* subscript = as_bit(twin, parts.object);
  if (subscript == nullptr) return std::nullopt;
  if (isa<CXXConversionDecl>(parts.callee)) return Code{bit(twin, subscript) + ".get()", true};
  if (parts.callee->getOverloadedOperator() != OO_Equal || twin.uses.unused != parts.call) return std::nullopt;
  const Expr* source = parts.arguments.front();
  const CXXOperatorCallExpr* other = as_bit(twin, source);
  if (other == nullptr && !source->getType()->isBooleanType()) return std::nullopt;
  const std::string value = other != nullptr ? bit(twin, other) + ".get()" : number(twin, source);
  return Code{cat(bit(twin, subscript), " = ", value)};
}

/// The arguments of the constructor or of `assign` and `resize`, that repeat one row or bit.
std::optional<std::string> count_and_value(Twin& twin, QualType type, Expressions arguments) {
  arguments = arguments.take_until([](const Expr* each) { return isa<CXXDefaultArgExpr>(each); });
  const QualType each = type_argument(type, 0);
  const bool has_value = arguments.size() == 2 && twin.context.hasSameUnqualifiedType(arguments[1]->getType(), each);
  if ((!has_value && arguments.size() != 1) || !arguments[0]->getType()->isIntegerType() ||
      !require_copyable(twin, type, twin.position.place)) {
    return std::nullopt;
  }
  const std::string count = number_operand(twin, arguments[0], twin.context.getSizeType());
  return cat(count, ", ",
             has_value ? converted(twin, arguments[1], each) : cat("gl_::Held<", value_type_name(twin, each), ">()"));
}

/// A method by the name that a `std::deque` has for it. `container` writes the wrapper.
std::optional<Code> method(Twin& twin, const CallParts& parts, QualType type, StringRef name,
                           llvm::function_ref<std::string()> container) {
  const bool has_bits = is_bits(type), can_grow = is_queue(type) || is_table(type) || is_staged_array(type);
  if (name == "size" || name == "length" || name == "empty")
    return Code{cat(container(), name == "empty" ? ".empty()" : ".size()"), true};
  if (parts.callee->getOverloadedOperator() == OO_Subscript && (!has_bits || parts.call->getType()->isBooleanType())) {
    const std::string object = container();
    return Code{cat(object, '[', offset_of(twin, parts.arguments[0]), has_bits ? "].get()" : "]"), has_bits};
  }
  if ((!has_bits && (name == "front" || name == "back")) || (can_grow && (name == "pop_back" || name == "pop_front")))
    return Code{cat(container(), '.', name, "()")};
  if (name == "at" && is_table(type)) {
    const std::string object = container();
    return Code{cat(object, ".at(", offset_of(twin, parts.arguments[0]), ')')};
  }
  if (name == "clear" && (has_bits || is_table(type))) return Code{container() + ".clear()"};
  if (can_grow && (name == "push_back" || name == "emplace_back")) {
    const std::string object = container();
    return Code{cat(object, ".push_back(", emplaced(twin, parts.call, type_argument(type, 0)), ')')};
  }
  if ((name != "assign" && name != "resize") || (!has_bits && !is_table(type)) ||
      runs_own_operations(twin, parts.callee))
    return std::nullopt;
  const std::string object = container();
  const std::optional<std::string> arguments = count_and_value(twin, type, parts.arguments);
  return arguments ? std::optional(Code{
                         cat(object, '.', name, parts.arguments.size() == 1 ? "_by_default(" : "(", *arguments, ')')})
                   : std::nullopt;
}

std::optional<Code> heap_change(Twin& twin, const CallParts& parts, QualType type, const std::string& heap) {
  const QualType element = type_argument(type, 0);
  const BinaryOperatorKind op = standard_class(type_argument(type, 2)) == "less" ? BO_LT : BO_GT;
  const Expr* like = operand(twin, "", element.withConst());
  const bool pops = callee_name(parts) == "pop";
  const std::string value = pops ? "" : emplaced(twin, parts.call, element) + ", ";
  const std::string less = operand_lambda(twin, "", {like, like}, [&](Expressions pair) {
    return cat("return ", number(twin, resolve_condition(twin, resolve_operator(twin, op, pair[0], pair[1]))), ';');
  });
  return Code{cat(pops ? "gl_::pop_from_heap(" : "gl_::push_to_heap(", heap, ", ", value, less, ')')};
}

/// Whether a `priority_queue` orders its elements by their own `<` or `>`.
bool has_plain_order(const Twin& twin, QualType heap) {
  const QualType order = type_argument(heap, 2);
  return llvm::is_contained({"less", "greater"}, standard_class(order)) &&
         (type_argument(order, 0)->isVoidType() ||
          twin.context.hasSameType(type_argument(order, 0), type_argument(heap, 0)));
}

std::optional<Code> adaptor_call(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef kind = standard_class(type);
  const QualType inner = type_argument(type, 1);
  const bool is_heap = kind == "priority_queue";
  if (role_of(twin.program, type) != Role::carrier || !(is_staged_array(inner) || (is_queue(inner) && !is_heap)) ||
      (is_heap && !has_plain_order(twin, type))) {
    return std::nullopt;
  }
  const auto container = [&] {
    return cat(is_queue(inner) ? "gl_::seen" : "gl_::items", "<gl_twins>(gl_::adapted(",
               unannounced(twin, parts.object), "))");
  };
  StringRef name = callee_name(parts);
  const bool pushes = name == "push" || name == "emplace";
  if (is_heap && (pushes || name == "pop")) return heap_change(twin, parts, type, container());
  if (name == "top") name = is_heap ? "front" : "back";
  if (name == "pop") name = kind == "stack" ? "pop_back" : "pop_front";
  return method(twin, parts, inner, pushes ? "push_back" : name, container);
}

}  // namespace

std::optional<Code> character_call(Twin& twin, const CallParts& parts) {
  static const llvm::StringSet<> kNames{"isalnum", "isalpha", "isblank", "iscntrl", "isdigit",  "isgraph", "islower",
                                        "isprint", "ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper"};
  if (!parts.callee->isExternC() || !kNames.contains(callee_name(parts))) return std::nullopt;
  return Code{cat("gl_::of_character([](int gl_character) { return ", library_callee(twin, parts),
                  "(gl_character); }, ", number(twin, parts.arguments.front()), ')'),
              true};
}

std::optional<Code> sequence_call(Twin& twin, const CallParts& parts) {
  if (std::optional<Code> code = row_call(twin, parts)) return code;
  if (parts.object == nullptr) return std::nullopt;
  if (std::optional<Code> code = proxy_call(twin, parts)) return code;
  const QualType type = cast<CXXMethodDecl>(parts.callee)->getFunctionObjectParameterType().getUnqualifiedType();
  if (llvm::is_contained({"stack", "queue", "priority_queue"}, standard_class(type)))
    return adaptor_call(twin, parts, type);
  if (!is_seen_as_array(type)) return std::nullopt;
  if (is_table(type) && parts.callee->getOverloadedOperator() == OO_Equal) return assignment(twin, parts, type);
  return method(twin, parts, type, callee_name(parts), [&] { return seen(unannounced(twin, parts.object)); });
}

std::optional<Code> sequence_construction(Twin& twin, const CXXConstructExpr* e) {
  const QualType type = e->getType().getUnqualifiedType();
  if ((!is_table(type) && !is_bits(type)) || runs_own_operations(twin, e->getConstructor())) return std::nullopt;
  // A copy reads its source's size itself.
  if (is_table(type) && e->getConstructor()->isCopyConstructor())
    twin.uses.bound_to_reference = unwrapped(e->getArg(0));
  const auto* list = e->getNumArgs() > 0 ? dyn_cast<CXXStdInitializerListExpr>(unwrapped(e->getArg(0))) : nullptr;
  if (list != nullptr && is_table(type) && list_elements(list).size() <= kMostListedRows) {
    if (!require_copyable(twin, type, twin.position.place)) return Code{};
    std::vector<std::string> rows;
    for (const Expr* row : list_elements(list)) rows.push_back(held(twin, row, row->getType()));
    // Braces, so that the rows are evaluated in their order.
    return Code{cat("gl_::BoundOperands{", commas(rows), "}.pass_to([](auto&... gl_rows) { return gl_::table_of<",
                    value_type_name(twin, type), ", gl_twins>(gl_rows...); })"),
                true};
  }
  const std::optional<std::string> arguments = count_and_value(twin, type, {e->getArgs(), e->getNumArgs()});
  if (!arguments) return std::nullopt;
  return Code{cat("gl_::sized_sequence<", value_type_name(twin, type), ", gl_twins>(", *arguments, ')'), true};
}

}  // namespace graphlift::rules
