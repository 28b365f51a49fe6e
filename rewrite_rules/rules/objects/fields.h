/// The fields of unions and of anonymous structs. A union is tracked when all its members are other names for the
/// numbers of its first one, since a trace knows a number by its address.
///
///   union { struct { float x, y; }; struct { float u, v; }; };
/// has the fields `x` and `y`.
#pragma once

#include <vector>

#include "analysis/program.h"

namespace graphlift::rules {

/// The class's fields, with those that an anonymous one stands for in its place.
std::vector<const clang::FieldDecl*> tracked_fields(const clang::RecordDecl* record);
/// Those that one field stands for.
std::vector<const clang::FieldDecl*> tracked_fields(const clang::FieldDecl* field);

/// Whether the field, of a class or of an anonymous one in it, shares no bytes with a member of another type, but
/// for an `overlaid_number`.
bool has_one_type(const clang::FieldDecl* field);

/// For an integer in a union whose first member is made of other integers that are no wider, their type. Else null.
clang::QualType overlaid_number(const clang::FieldDecl* field);

/// The tracked field that has the same bytes and type as the member. Null if there is none.
const clang::FieldDecl* tracked_namesake(const clang::FieldDecl* member);

/// Whether it is a member of a union, or of an anonymous struct.
bool may_have_namesakes(const clang::FieldDecl* field);

}  // namespace graphlift::rules
