// What takes a vector's elements from a range or gives them up, and comparisons of whole arrays.
#include <clang/AST/ExprCXX.h>

#include "analysis/library/arrays.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"
#include "rules/emission/text.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_position(const Expr* e) { return is_staged_position(e->getType()); }

bool are_ends(Expressions arguments) { return arguments.size() == 2 && llvm::all_of(arguments, is_position); }

Range between(Twin& twin, Expressions ends) {
  const std::string first = placed(twin, ends[0]);
  return range_like(twin, algorithm("between", {first, plain(twin, ends[1])}), ends[0]->getType());
}

/// The range, and the conversion of its elements for the vector.
std::string with_conversion(Twin& twin, const Range& range, QualType vector) {
  const auto convert = [&](Expressions each) { return returning(twin, each[0], array_element_type(vector)); };
  return cat(range.text, ", ", operand_lambda(twin, "", {range.element}, convert));
}

/// What `insert` is given after its position.
std::optional<Range> inserted(Twin& twin, Expressions arguments, QualType vector) {
  if (are_ends(arguments)) return between(twin, arguments);
  if (is_span(arguments[0]->getType())) return range_of(twin, arguments[0]);
  const QualType element = array_element_type(vector);
  if (!twin.context.hasSameUnqualifiedType(arguments.back()->getType(), element)) return std::nullopt;
  const std::string count = arguments.size() == 2
                                ? cat("gl_::Items<", value_type_name(twin, vector), ">::insertable(",
                                      number_operand(twin, arguments[0], twin.context.getSizeType()), ')')
                                : "1";
  return Range{algorithm("repeat_view", {count, converted(twin, arguments.back(), element)}),
               operand(twin, "", element)};
}

}  // namespace

std::optional<Code> vector_of_range(Twin& twin, const CXXConstructExpr* e) {
  const Expressions arguments = Expressions(e->getArgs(), e->getNumArgs()).take_until([](const Expr* each) {
    return isa<CXXDefaultArgExpr>(each);
  });
  const bool is_list = arguments.size() == 1 && is_span(arguments[0]->getType()) &&
                       !isa<CXXStdInitializerListExpr>(unwrapped(arguments[0]));
  if ((!is_list && !are_ends(arguments)) || runs_own_operations(twin, e->getConstructor())) return std::nullopt;
  if (!require_copyable(twin, e->getType(), e->getExprLoc())) return Code{};
  const Range range = is_list ? range_of(twin, arguments[0]) : between(twin, arguments);
  const std::string form = cat("vector_of<", value_type_name(twin, e->getType()), '>');
  return Code{algorithm(form, {with_conversion(twin, range, e->getType())}), true};
}

std::optional<Code> vector_edit(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const Expressions arguments = parts.arguments;
  if (arguments.empty() || twin.uses.is_in_library_call || runs_own_operations(twin, parts.callee)) return std::nullopt;
  if (name == "assign" && are_ends(arguments)) {
    const std::string vector = unannounced(twin, parts.object);
    const std::string form = cat("vector_of<", value_type_name(twin, type), '>');
    return Code{cat("(void)(gl_::whole(", vector,
                    ") = ", algorithm(form, {with_conversion(twin, between(twin, arguments), type)}), ')')};
  }
  if (name == "erase") {
    const std::string vector = items_of(twin, parts.object);
    const std::string gone =
        arguments.size() == 2 ? between(twin, arguments).text : algorithm("counted", {placed(twin, arguments[0]), "1"});
    return Code{algorithm(name, {vector, gone})};
  }
  const bool copies_one = name == "emplace" && arguments.size() == 2 &&
                          twin.context.hasSameUnqualifiedType(arguments[1]->getType(), array_element_type(type));
  if (name != "insert" && !copies_one) return std::nullopt;
  const std::string vector = items_of(twin, parts.object), position = placed(twin, arguments[0]) + ".position";
  const std::optional<Range> range = inserted(twin, arguments.drop_front(), type);
  return range ? std::optional(Code{algorithm("insert", {vector, position, with_conversion(twin, *range, type)})})
               : std::nullopt;
}

std::optional<Code> equal_arrays(Twin& twin, const CallParts& parts) {
  if (parts.callee->getOverloadedOperator() != OO_EqualEqual || parts.arguments.size() != 2 ||
      !llvm::all_of(parts.arguments, [](const Expr* each) { return is_flat(array_element_type(each->getType())); })) {
    return std::nullopt;
  }
  const Range left = range_of(twin, parts.arguments[0]), right = range_of(twin, parts.arguments[1]);
  const std::string equal = operand_lambda(twin, "", {left.element, right.element}, [&](Expressions pair) {
    return cat("return ", number(twin, resolve_condition(twin, resolve_operator(twin, BO_EQ, pair[0], pair[1]))), ';');
  });
  return Code{algorithm("equal", {left.text, right.text, equal}), true};
}

}  // namespace graphlift::rules
