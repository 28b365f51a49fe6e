/// What containers and algorithms do with one element: convert, assign, swap, compare, or call a function with it.
#pragma once

#include <optional>
#include <string>

#include "rules/expressions/lambdas.h"
#include "rules/library/operations.h"

namespace graphlift::rules {

/// A `type` that a library constructs from `value`, as a `Held`.
std::string converted(Twin& twin, const clang::Expr* value, clang::QualType type);
/// The value of an `operand` that is an `optional`.
const clang::Expr* optional_value(Twin& twin, const clang::Expr* optional);
/// A statement that runs the one or the other statements, by whether the `optional` has a value.
std::string if_engaged(const std::string& optional, const std::string& engaged, const std::string& empty);
/// As `converted`, for an `optional` that takes the value, or the emptiness, of an `optional` of another type.
std::string converted_optional(Twin& twin, const clang::Expr* other, clang::QualType type);
/// Statements that return a pair or a tuple of the operands, each converted to its element's type.
std::string assembling(Twin& twin, clang::QualType type, Expressions values);
/// What `emplace`, `make_unique` and their like make of the call's arguments, as a `Held`.
std::string emplaced(Twin& twin, const clang::CallExpr* call, clang::QualType type);
std::string emplaced(Twin& twin, Expressions arguments, clang::QualType type);

/// Whether converting between the two types can take a constructor or a conversion of the user's.
bool may_convert_by_own_code(const Twin& twin, clang::QualType from, clang::QualType to);

/// The statement `target = value;`.
std::string assigned(Twin& twin, const clang::Expr* target, const clang::Expr* value);
/// `std::get<I>(tuple)` for each `I`, where `tuple` is an `operand`.
std::vector<const clang::Expr*> tuple_elements(Twin& twin, const clang::Expr* tuple);

/// Statements that swap two operands, as `callee` does. With `by_name`, it first looks for the type's own `swap`.
std::string swapped(Twin& twin, const clang::FunctionDecl* callee, const clang::Expr* a, const clang::Expr* b,
                    bool by_name);

/// A function that a library is given, as a lambda of the twin's keeps and names it.
struct Callable {
  std::string capture;  ///< After a comma, or empty.
  const clang::Expr* function;
};
/// Whether it is a function's name, a lambda, or an object of a class with `operator()`.
bool is_callable(const Twin& twin, const clang::Expr* function);
Callable callable(Twin& twin, const clang::Expr* function, Ownership ownership);

/// A lambda that says whether one `element` goes before another: by `comparison`, or by `<` if that is null.
std::string ordering(Twin& twin, clang::QualType element, const clang::Expr* comparison);

}  // namespace graphlift::rules
