// Which objects a trace can follow, and which fields of the user's classes it must.
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Whether a walk can enter an object of the type. A class's fields are judged one by one, where they are used.
bool is_walkable(const Program& program, clang::QualType type);

/// Refuses a type that is not, and has walks written for the classes in it.
bool require_walkable(Twin& twin, clang::QualType type, clang::SourceLocation at);
/// The same for an object that may outlive the call.
bool require_lasting(Twin& twin, clang::QualType type, clang::SourceLocation at);
/// The same for a field that a twin uses, which its class's walk will then list.
bool require_field(Twin& twin, const clang::FieldDecl* field, clang::SourceLocation at);
/// The same for every field of a class, and nothing for another type.
bool require_fields(Twin& twin, clang::QualType type, clang::SourceLocation at);
/// For an object that a twin makes or copies. Also refuses one whose copies or destruction run the user's code.
bool require_copyable(Twin& twin, clang::QualType type, clang::SourceLocation at);

/// Whether the type is a class with its own destructor or copy operations, so that its objects live in a `Scoped`.
bool is_scoped(const Program& program, clang::QualType type);
/// Null where destroying an object runs none of the class's own code.
const clang::CXXDestructorDecl* own_destructor(const clang::CXXRecordDecl* record);

}  // namespace graphlift::rules
