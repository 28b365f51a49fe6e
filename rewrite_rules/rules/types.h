// Which types a twin can work with, and how.
#pragma once

#include <cstdint>
#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

enum class Role : std::uint8_t {
  number,
  tensor,   ///< Tells the trace of its own copies and writes: `Tensor`, `Element`, `TensorList`, `Range`, `Generator`.
  closure,  ///< In the twin's own form: a lambda that it makes, or a class with such a lambda.
  carrier,  ///< Takes staged numbers along when it is copied: tuples, containers, optionals, the user's classes.
  host,     ///< Has known contents whenever it is a value: strings, shapes, pointers, iterators, variables.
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

/// One of a standard container's. It may be a local, but nothing tells a trace which container the caller's is in.
bool is_iterator(clang::QualType type);
bool is_smart_pointer(clang::QualType type);
/// The result of a `<=>`.
bool is_ordering(clang::QualType type);
/// Whether an object of the type may hold a twin's lambda, which cannot outlive its trace.
bool holds_function(const Program& program, clang::QualType type);
/// Whether an object of the type refers to another, which may change although it does not.
bool is_handle(const Program& program, clang::QualType type);
/// Whether it is a class of the user's, without bases, that has a twin's lambda as a member.
bool is_lambda_owner(const Program& program, clang::QualType type);
/// Whether the type is that of a lambda which no twin makes.
bool is_outside_closure(const Program& program, clang::QualType type);

/// The types of the elements of a tuple or pair; the one element type of an array, vector or optional; a map's key and
/// value; the bases and fields of the user's class; what a pointer points to. A reference member counts as a pointer.
std::vector<clang::QualType> part_types(const Program& program, clang::QualType type);
/// Without the library's bases that hold nothing of interest.
std::vector<clang::QualType> walked_bases(const Program& program, const clang::CXXRecordDecl* record);
/// What is captured by reference is a pointer.
std::vector<clang::QualType> capture_types(const clang::CXXRecordDecl* closure);

/// Which parts a search enters.
struct Through {
  bool pointers = true;
  bool fields = true;  ///< Of the user's classes.
};

/// Whether the type, or a part of it at any depth, passes the test.
bool any_part(const Program& program, clang::QualType type, Through through,
              llvm::function_ref<bool(clang::QualType)> test);
inline bool any_part(const Program& program, clang::QualType type, llvm::function_ref<bool(clang::QualType)> test) {
  return any_part(program, type, {}, test);
}

}  // namespace graphlift::rules
