// Which types a twin can work with, and how.
#pragma once

#include <cstdint>
#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

enum class Role : std::uint8_t {
  number,
  tensor,   ///< Tells the trace of its own copies and writes: `Tensor`, `Element`, `Range`.
  closure,  ///< Made by a twin, and so in the twin's form.
  carrier,  ///< Takes staged numbers along when it is copied: tuples, arrays, vectors, optionals, the user's classes.
  host,     ///< Has known contents whenever it is a value: strings, shapes, pointers.
  other,    ///< Of use only as a temporary that library functions pass on.
};

Role role_of(const Program& program, clang::QualType type);

/// Whether a variable of the type lives in a `Held`.
inline bool is_held(Role role) { return role == Role::number || role == Role::carrier || role == Role::host; }

/// The name of a class or class template of namespace `std`, or else empty.
llvm::StringRef std_name(clang::QualType type);
/// The same for GraphLift's classes.
llvm::StringRef graph_name(const Program& program, clang::QualType type);
/// The user's own class, or null.
const clang::CXXRecordDecl* user_class(const Program& program, clang::QualType type);

/// The types of the elements of a tuple or pair; the one element type of an array, vector or optional; the bases and
/// fields of the user's class; what a pointer points to.
std::vector<clang::QualType> part_types(const Program& program, clang::QualType type);

/// Whether the type, or a part of it at any depth, passes the test.
bool any_part(const Program& program, clang::QualType type, llvm::function_ref<bool(clang::QualType)> test);

/// Refuses a type whose objects cannot be walked, and has walks written for the classes in it.
bool require_walkable(Twin& twin, clang::QualType type, clang::SourceLocation at);
/// Also refuses one whose copies or destruction run the user's code.
bool require_copyable(Twin& twin, clang::QualType type, clang::SourceLocation at);

}  // namespace graphlift::rules
