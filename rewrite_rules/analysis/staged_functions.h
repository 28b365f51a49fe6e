// The library functions that can take a staged number. The rules write their staged forms, and the checks refuse a
// number from a tensor as the argument of any other.
#pragma once

#include <clang/AST/Decl.h>

#include <cstdint>
#include <optional>

namespace graphlift {

/// A function from numbers to a number, of `<cmath>`, `<cstdlib>`, `<bit>`, `<numeric>` or `<utility>`.
struct MathFunction {
  enum class Form : std::uint8_t {
    libm,      ///< The `libm` primitive computes it.
    floating,  ///< `graph/staging/math.hpp` composes it, for arguments of one floating type.
    scaling,   ///< The same, but the last argument stays an integer.
    absolute,  ///< The same, in the type of its result.
    as_given,  ///< The same, for arguments of the types that they have.
  };
  Form form;
  /// The name of the staged form. Its result is converted to the function's type.
  llvm::StringRef name;
};

std::optional<MathFunction> math_function(const clang::FunctionDecl* callee);

/// Whether a library function computes with, stores or hands on a number that is not known while tracing.
bool takes_staged_numbers(const clang::FunctionDecl* callee);

}  // namespace graphlift
