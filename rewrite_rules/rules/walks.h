/// Lists the fields of the user's classes for the runtime, which stages objects leaf by leaf.
///
///   struct Hit { int solid; double distance; };
/// gets
///   static void walk(const Hit* gl_object, gl_::Walker& gl_walker) { ... gl_::walk_field("solid", ...); ... }
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

void write_walk(Unit& unit, const clang::CXXRecordDecl* record);

/// Walks the bases and fields of `gl_self` with `gl_walker`.
std::string walk_statements(Twin& twin, const clang::CXXRecordDecl* record);

}  // namespace graphlift::rules
