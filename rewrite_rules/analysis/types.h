#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "analysis/program.h"

namespace graphlift {

/// A `bool`, integer, floating or enum type; references are looked through.
bool is_number(clang::QualType type);

/// The name of a class of the standard library, without template arguments. Empty for any other type.
llvm::StringRef standard_class(clang::QualType type);

/// The same for a class of GraphLift's.
llvm::StringRef api_class(clang::QualType type, const Program& program);

/// A tensor or a `TensorList`, whose size is part of its value and no structure of the host's.
bool is_staged_whole(clang::QualType type, const Program& program);

/// Whether a declaration is inside `std` or a namespace of its implementation, at any depth.
bool in_standard_library(const clang::Decl* declaration);

/// Whether it is inside namespace `Eigen`.
bool in_eigen(const clang::Decl* declaration);

/// A pointer, or a library class that stands for objects which it does not own: an iterator, a span, a `tie`.
bool is_view(clang::QualType type);

/// What `std::bind`, `bind_front`, `not_fn` or `mem_fn` makes.
bool is_function_adaptor(clang::QualType type);
/// Its function, and then its bound arguments.
llvm::SmallVector<clang::QualType, 4> kept_types(clang::QualType adaptor);
/// Which argument of a call takes the place of such a one, if it is `_1` or its like.
std::optional<unsigned> placeholder_position(clang::QualType kept);

/// Says which types can lead to storage that may be written.
class Indirection {
 public:
  explicit Indirection(const Program& program) : program_(program) {}

  /// Whether a value of this type may hold a pointer, reference or view through which something can be written.
  bool holds_pointers(clang::QualType type);
  /// Whether anything can be written through a reference to this type.
  bool is_writable(clang::QualType referred);

 private:
  bool parts_hold_pointers(const clang::CXXRecordDecl* record);

  const Program& program_;
  llvm::DenseMap<const clang::CXXRecordDecl*, bool> known_;
};

}  // namespace graphlift
