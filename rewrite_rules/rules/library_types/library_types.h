/// Types of the standard library that have rules of their own, one family in each file of this folder. What twins call
/// for them is in `graph/staging/types/`.
#pragma once

#include <optional>
#include <vector>

#include "rules/expressions/calls.h"
#include "rules/types.h"

namespace graphlift::rules {

struct LibraryType {
  Role role;
  /// The types of what it holds or refers to.
  std::vector<clang::QualType> parts = {};
  /// Whether its parts are other objects, as a pointer's target is.
  bool refers = false;
};

// Each gives nothing for what is of no family here.
std::optional<LibraryType> library_type(const Program& program, clang::QualType type);
std::optional<Code> library_type_call(Twin& twin, const CallParts& parts);
/// `arguments` are those that are written.
std::optional<Code> library_type_construction(Twin& twin, const clang::CXXConstructExpr* e,
                                              llvm::ArrayRef<const clang::Expr*> arguments);
/// For the expressions that are neither.
std::optional<Code> library_type_expression(Twin& twin, const clang::Expr* e);

/// A number operand as a `Number` of `type`, whether it is passed by value or by reference.
std::string number_operand(Twin& twin, const clang::Expr* e, clang::QualType type);
/// An operand of a class that is only read, as an object or a `Held`.
std::string read_operand(Twin& twin, const clang::Expr* e);
/// The value of a constant whose object is made of numbers, as literals in their order.
std::optional<std::vector<std::string>> constant_numbers(Twin& twin, const clang::Expr* e, clang::QualType number);

/// Whether a value of the type is passed on as a `Number` or a `Held`, since the host may not know all of it.
bool may_hold_staged_value(const Program& program, clang::QualType type);
/// Statements that return what a call gives from a lambda, as a twin returns a `result`.
std::string returned(Twin& twin, const clang::Expr* call, clang::QualType result);

// By family.
std::optional<Code> complex_call(Twin& twin, const CallParts& parts);
std::optional<Code> complex_construction(Twin& twin, const clang::CXXConstructExpr* e);
/// A `std::complex` as a weak scalar, and `x.item<std::complex<T>>()`.
std::string complex_tensor(Twin& twin, const clang::Expr* e);
Code complex_item(Twin& twin, const CallParts& parts);

std::optional<Code> duration_call(Twin& twin, const CallParts& parts);
/// A `constexpr` duration that counts in `long double`. A twin does not declare it, since its uses are folded.
bool is_wide_time_constant(const clang::VarDecl* variable);
/// `a < b` and its like, where C++ calls `<=>`.
std::optional<Code> duration_comparison(Twin& twin, const clang::CXXRewrittenBinaryOperator* e);
std::optional<Code> duration_construction(Twin& twin, const clang::CXXConstructExpr* e);

std::optional<Code> optional_call(Twin& twin, const CallParts& parts);
std::optional<Code> optional_comparison(Twin& twin, const clang::CXXRewrittenBinaryOperator* e);
std::optional<Code> optional_construction(Twin& twin, const clang::CXXConstructExpr* e);

std::optional<Code> function_adaptor_call(Twin& twin, const CallParts& parts);

std::optional<LibraryType> variant_type(clang::QualType type);
std::optional<Code> variant_call(Twin& twin, const CallParts& parts);
std::optional<Code> variant_construction(Twin& twin, const clang::CXXConstructExpr* e);
/// A variant of which nothing is said holds its first alternative.
Code default_variant(Twin& twin, clang::QualType type);

/// A class of the user's that only derives from lambdas of a twin, as a visitor does.
bool is_overload_set(const Program& program, clang::QualType type);
std::optional<Code> overload_set_expression(Twin& twin, const clang::Expr* e);

std::optional<LibraryType> container_type(const Program& program, clang::QualType type);
std::optional<Code> container_construction(Twin& twin, const clang::CXXConstructExpr* e,
                                           llvm::ArrayRef<const clang::Expr*> arguments);
std::optional<Code> container_call(Twin& twin, const CallParts& parts);

std::optional<Code> bitset_call(Twin& twin, const CallParts& parts);
std::optional<Code> bitset_construction(Twin& twin, const clang::CXXConstructExpr* e);

std::optional<LibraryType> reference_type(const Program& program, clang::QualType type);
std::optional<Code> reference_call(Twin& twin, const CallParts& parts);
std::optional<Code> reference_construction(Twin& twin, const clang::CXXConstructExpr* e);

std::optional<std::string> member_pointer_name(Twin& twin, clang::QualType type);
std::optional<std::string> member_pointer_name(Twin& twin, const clang::CXXRecordDecl* record, clang::QualType type);
std::optional<Code> member_pointer_expression(Twin& twin, const clang::Expr* e);

/// A `std::unique_ptr` that a twin can make: to one object, whose type is that of the pointer.
bool is_owner(clang::QualType type);
std::optional<Code> owner_call(Twin& twin, const CallParts& parts);
std::optional<Code> owner_construction(Twin& twin, const clang::CXXConstructExpr* e);

}  // namespace graphlift::rules
