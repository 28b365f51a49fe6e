// Arrays whose index may be staged, and what points into them.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/Type.h>

namespace graphlift {

/// Nothing but numbers, which can be copied as bytes. A `char` is text, and counts only as a member.
bool is_flat(clang::QualType type);

/// A `std::bitset` of 1 to 64 bits, which is one number.
bool is_word(clang::QualType type);

/// The element type of a vector, a built-in or standard array, a span or an `initializer_list`. Else null.
clang::QualType array_element_type(clang::QualType container);
/// A `std::span` or a `std::initializer_list`, of anything but text.
bool is_span(clang::QualType type);
/// A vector or an array of flat elements, or any span.
bool is_staged_array(clang::QualType type);
/// An iterator of one of those, in either direction, that is not a plain pointer.
bool is_staged_iterator(clang::QualType type);
clang::QualType iterated_type(clang::QualType position);
/// That, or a pointer to something flat.
bool is_staged_position(clang::QualType type);

/// A `std::vector<bool>`.
bool is_bits(clang::QualType type);
/// A vector of vectors of bits or of flat elements.
bool is_table(clang::QualType type);
/// A `std::deque` of flat elements.
bool is_queue(clang::QualType type);
/// A `std::string`.
bool is_string(clang::QualType type);
/// One of those four.
bool is_seen_as_array(clang::QualType type);

/// An argument as it is before it becomes a `void*`.
const clang::Expr* typed_pointer(const clang::Expr* argument);
/// Whether it calls `memset`, `memcpy` or `memmove` on flat elements of one type.
bool works_on_flat_bytes(const clang::CallExpr* call);

/// Whether it is a library function on those that takes its integers staged.
bool takes_staged_index(const clang::FunctionDecl* callee);
/// Whether a position or a span may be given this value under staged control. A null pointer and a variable's address
/// are in no array.
bool may_lie_in_array(const clang::Expr* value);

}  // namespace graphlift
