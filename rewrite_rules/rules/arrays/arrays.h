/// Arrays whose index may be staged, spans, and pointers and iterators into them. What twins call for them is in
/// `graph/staging/arrays.hpp`.
///
///   v[i] = *p++
/// becomes
///   gl_::at(gl_::items<gl_twins>(v)[gl_::get(i)]) = gl_::get(gl_::pointee(gl_::stepping(p)++))
#pragma once

#include <optional>
#include <string>

#include "rules/expressions/calls.h"
#include "rules/twin.h"

namespace graphlift::rules {

// Each gives nothing for what is not its own.

/// Built-in subscripts and operators on pointers, and the construction of an iterator.
std::optional<Code> position_expression(Twin& twin, const clang::Expr* e);
/// The operators of iterators, and `std::next` and its like.
std::optional<Code> position_call(Twin& twin, const CallParts& parts);

/// The construction of a span, an `initializer_list`, or a vector of a size.
std::optional<Code> array_expression(Twin& twin, const clang::Expr* e);
/// The methods of arrays, and `std::size` and its like.
std::optional<Code> array_call(Twin& twin, const CallParts& parts);

/// The methods of what is seen as an array, and of the container adaptors.
std::optional<Code> sequence_call(Twin& twin, const CallParts& parts);
/// A table or a vector of bits, from a count and a value.
std::optional<Code> sequence_construction(Twin& twin, const clang::CXXConstructExpr* e);
/// What makes, changes, searches or compares a `std::string`.
std::optional<Code> text_call(Twin& twin, const CallParts& parts);
std::optional<Code> text_expression(Twin& twin, const clang::Expr* e);
/// The functions of <cctype>.
std::optional<Code> character_call(Twin& twin, const CallParts& parts);
std::optional<Code> bytes_call(Twin& twin, const CallParts& parts);

std::optional<Code> algorithm_call(Twin& twin, const CallParts& parts);
std::optional<Code> vector_of_range(Twin& twin, const clang::CXXConstructExpr* e);
/// `insert`, `erase`, and `assign` of a range.
std::optional<Code> vector_edit(Twin& twin, const CallParts& parts, clang::QualType type);
std::optional<Code> equal_arrays(Twin& twin, const CallParts& parts);

/// A vector, array or span, or a pointer to one, as a `gl_::Items`.
std::string items_of(Twin& twin, const clang::Expr* container);
/// The same without that wrapper. Nothing has announced its size.
std::string unannounced(Twin& twin, const clang::Expr* container);
/// An object whose address is taken. Only that of a flat one may be a stand-in's.
std::string addressed(clang::QualType type, const std::string& object);
/// Whether a pointer of this type may hold the address of a stand-in.
bool may_point_to_stand_in(const Twin& twin, clang::QualType pointer);
/// An integer as a `gl_::Offset`.
std::string offset_of(Twin& twin, const clang::Expr* integer);
/// A pointer or an iterator as a `gl_::Placed`.
std::string placed(Twin& twin, const clang::Expr* position);

}  // namespace graphlift::rules
