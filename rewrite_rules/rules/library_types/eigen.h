/// Eigen's dense matrices. A twin keeps their types, and works out their expressions as tensors.
///
///   velocity += dt * (rotation * thrust)
/// becomes
///   gl_::matrix_update(velocity, gl_::dense::sum) = gl_::dense::product(gl_::tensor(gl_::get(dt)),
///       gl_::dense::matrix_product(gl_::matrix_tensor(rotation), gl_::matrix_tensor(thrust)))
#pragma once

#include <optional>
#include <string>

#include "analysis/library/eigen.h"
#include "rules/expressions/calls.h"

namespace graphlift::rules {

// `eigen_matrices.cpp`

/// For `from_eigen`, `to_eigen` and any function of Eigen's, which is refused unless it has a form.
std::optional<Code> eigen_call(Twin& twin, const CallParts& parts);
/// Of a dense type, and no copy.
Code matrix_construction(Twin& twin, const clang::CXXConstructExpr* e, llvm::ArrayRef<const clang::Expr*> arguments);

// `eigen_expressions.cpp`

/// An operand as it is written, without its conversions to Eigen's bases.
const clang::Expr* eigen_operand(const clang::Expr* e);
/// Of such an operand, or of what it points to.
clang::QualType eigen_operand_type(const clang::Expr* e);
/// For the object of one of Eigen's methods. Only these take part in arithmetic, since integers overflow and divide
/// otherwise in tensors.
bool has_real_coefficients(const clang::Expr* e);
/// Each of them as a `gl_::Offset`.
std::string matrix_indices(Twin& twin, llvm::ArrayRef<const clang::Expr*> indices);

/// Eigen reads an expression's operands only while it writes the result, which shows if they overlap.
enum class Destination : std::uint8_t { new_object, existing_object };

/// Expressions or numbers as tensors, of two axes or of none.
std::string expression_tensors(Twin& twin, llvm::ArrayRef<const clang::Expr*> operands,
                               Destination destination = Destination::new_object);
/// An expression's value as a `Held` of a dense type.
std::string expression_value(Twin& twin, const clang::Expr* e, clang::QualType type,
                             Destination destination = Destination::new_object);

}  // namespace graphlift::rules
