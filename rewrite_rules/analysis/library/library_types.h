// The standard library's classes that are made of numbers, and so stay staged through their own functions.
#pragma once

#include <clang/AST/Decl.h>

namespace graphlift {

/// The argument of a class template at that position, which must be a type.
clang::QualType type_argument(clang::QualType instance, unsigned position);

/// A `std::complex` of `float` or `double`.
bool is_complex(clang::QualType type);
/// A `std::chrono::duration` or `time_point` whose count is a number that can be staged.
bool is_timed(clang::QualType type);
/// The type of that count.
clang::QualType tick_type(clang::QualType timed);

/// Whether it is one of the library's comparisons of an `optional`.
bool compares_optional(const clang::FunctionDecl* function);

/// Whether the function's object, result or a parameter is of one of those types, and all the others are too or are
/// numbers.
bool computes_with(const clang::FunctionDecl* function, bool (*is_of_kind)(clang::QualType));

/// Whether it is the assignment of one `shared_ptr` member to another of its type, as in `hit.material = material_`.
bool shares_member(const clang::Stmt* site);

}  // namespace graphlift
