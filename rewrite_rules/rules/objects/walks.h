/// Lists the fields of the user's classes for the runtime, which stages objects leaf by leaf. A field that no twin uses
/// is left out, so it may be of any type, and changing it costs no trace.
///
///   struct Hit { int solid; double distance; };
/// gets
///   static void walk(gl_::Reach<...>, const Hit*, gl_::Walker&) { ... gl_::walk_field(..., "solid", ...); ... }
#pragma once

#include <vector>

#include "rules/twin.h"

namespace graphlift::rules {

/// Call it after all twins are written.
void write_walk(Unit& unit, const clang::CXXRecordDecl* record);

/// Has a walk written for a `std::function`, with those of its targets.
void require_function_walk(Twin& twin, clang::QualType type);
void write_function_walks(Unit& unit);

/// Walks the bases and the used fields of `gl_self` with `gl_reach` and `gl_walker`.
std::string walk_statements(Twin& twin, const clang::CXXRecordDecl* record);

/// The classes that an object of this polymorphic one may have, as far as this source file can walk and name them.
std::vector<const clang::CXXRecordDecl*> dynamic_types(Twin& twin, const clang::CXXRecordDecl* record);

}  // namespace graphlift::rules
