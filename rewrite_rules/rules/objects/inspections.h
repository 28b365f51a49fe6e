/// Announces structure before a twin reads it: a size, a text, a pointer's value. It may be the caller's, and a call
/// reads only what its trace has announced.
///
///   layers.size()
/// becomes
///   gl_::inspected<gl_twins>(gl_self.layers).size()
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Whether the expression names an object with structure of its own that may be the caller's, in order to use it.
bool needs_inspection(Twin& twin, const clang::Expr* e);
/// The same for any object of the type.
bool needs_inspection(Twin& twin, clang::QualType type);

/// Of a user's class, this reads the reference members and the dynamic type.
std::string inspected(const std::string& object);
/// The same, with the text of a view. `e` is the expression that names the object, if there is one.
std::string inspected(const Twin& twin, const clang::Expr* e, clang::QualType type, const std::string& object);

/// A pointer that is only compared, and so may be stale.
std::string tested_pointer(Twin& twin, const clang::Expr* pointer);

}  // namespace graphlift::rules
