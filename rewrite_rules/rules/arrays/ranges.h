/// Arrays and views as the ranges of `graph/staging/algorithms/`, and the functions that are applied to their elements.
///
///   values | std::views::transform(f)
/// becomes
///   gl_::algorithms::transform_view(gl_::algorithms::all(gl_::items(values)), [&](auto&& x) { return hold(f(x)); })
#pragma once

#include <string>

#include "rules/library/element_operations.h"
#include "rules/library/operations.h"

namespace graphlift::rules {

struct Range {
  std::string text;
  const clang::Expr* element;  ///< Like one.
  bool has_iterators = true;
};

/// `gl_::algorithms::function(arguments...)`.
std::string algorithm(llvm::StringRef function, llvm::ArrayRef<std::string> arguments);

/// Whether it makes a view of the standard library's that has a range, out of an array or `views::iota`.
bool is_staged_view(const Twin& twin, const clang::Expr* e);
/// Declares a local that holds such a view. Nothing for any other.
std::optional<std::string> view_declaration(Twin& twin, const clang::VarDecl* variable);
/// Of such a view, or of an array.
Range range_of(Twin& twin, const clang::Expr* e);
/// `text` has the elements that a pointer or an iterator of this type has.
Range range_like(Twin& twin, std::string text, clang::QualType position);
/// The results of a function of the elements of one range or two. Without one, they are multiplied.
Range transformed(Twin& twin, llvm::ArrayRef<Range> ranges, const clang::Expr* function, const clang::Expr* projection);

/// A statement that returns the value as a `Held` of the type.
std::string returning(Twin& twin, const clang::Expr* value, clang::QualType type);

/// Keeps the functions of one lambda.
class Functions {
 public:
  explicit Functions(Twin& twin) : twin_(twin) {}

  /// Gives it a copy of the function. Null stays null.
  const clang::Expr* keep(const clang::Expr* function);
  /// The operand itself where there is no projection.
  const clang::Expr* project(const clang::Expr* projection, const clang::Expr* operand);
  /// `function(a, b)`, or `a op b` where there is none.
  const clang::Expr* apply(const clang::Expr* function, clang::BinaryOperatorKind op, const clang::Expr* a,
                           const clang::Expr* b);
  std::string lambda(Expressions like, LambdaBody body) { return operand_lambda(twin_, captures_, like, body); }

 private:
  Twin& twin_;
  std::string captures_;
  int count_ = 0;
};

/// Whether an algorithm can be given it.
bool is_function_for_algorithm(const Twin& twin, const clang::Expr* function);

}  // namespace graphlift::rules
