// Which of Eigen's types a graph can hold, and what its methods write.
#pragma once

#include <clang/AST/DeclCXX.h>

#include <cstdint>
#include <optional>

namespace graphlift {

/// An `Eigen::Matrix` or `Eigen::Array` of numbers that a tensor stores as they are.
struct DenseType {
  static constexpr std::int64_t kDynamic = -1;

  bool is_fixed() const { return rows != kDynamic && columns != kDynamic; }
  bool is_vector() const { return rows == 1 || columns == 1; }
  bool has_count(std::int64_t count) const { return is_fixed() && rows * columns == count; }

  clang::QualType scalar;
  std::int64_t rows, columns;
};

std::optional<DenseType> dense_type(clang::QualType type);

/// The name of one of Eigen's classes or class templates, or else empty.
llvm::StringRef eigen_class(clang::QualType type);

/// Whether one of Eigen's methods changes the coefficients of its object, and does not just give access to them.
bool writes_coefficients(const clang::CXXMethodDecl* method);

}  // namespace graphlift
