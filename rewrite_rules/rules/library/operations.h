/// The operations that a library template applies to the program's types: conversions, operators and calls. A form
/// that stands for such a template asks Clang to resolve each one, and converts the result like the user's own code.
///
///   std::fill(v.begin(), v.end(), n)        // The elements have their own `operator=(int)`.
/// becomes
///   gl_::fill(begin(v), end(v), n, [&](auto&& element, auto&& value) { gl_operator_1(element, hold<int>(value)); })
#pragma once

#include <string>
#include <vector>

#include "rules/twin.h"

namespace graphlift::rules {

using Expressions = llvm::ArrayRef<const clang::Expr*>;

/// An object that generated code spells as `text`.
const clang::Expr* operand(Twin& twin, const std::string& text, clang::QualType type,
                           clang::ExprValueKind kind = clang::VK_LValue);

// Each gives the expression that C++ makes of the operands. In an editor, which resolves nothing, it is a placeholder.

const clang::Expr* resolve_operator(Twin& twin, clang::BinaryOperatorKind op, const clang::Expr* left,
                                    const clang::Expr* right);
const clang::Expr* resolve_operator(Twin& twin, clang::UnaryOperatorKind op, const clang::Expr* argument);
const clang::Expr* resolve_call(Twin& twin, const clang::Expr* function, Expressions arguments);
const clang::Expr* resolve_call(Twin& twin, const clang::FunctionDecl* function, Expressions arguments);
/// `type(arguments...)`.
const clang::Expr* resolve_construction(Twin& twin, clang::QualType type, Expressions arguments);
/// `type object = value`.
const clang::Expr* resolve_conversion(Twin& twin, const clang::Expr* value, clang::QualType type);
/// `if (value)`.
const clang::Expr* resolve_condition(Twin& twin, const clang::Expr* value);

/// The statements of a lambda, given its parameters.
using LambdaBody = llvm::function_ref<std::string(Expressions)>;

/// A lambda with a parameter for each of `like`, of the same type and value category. `captures` starts with a comma.
std::string operand_lambda(Twin& twin, const std::string& captures, Expressions like, LambdaBody body);
/// Evaluates the arguments once, from left to right, and calls such a lambda with them.
std::string with_operands(Twin& twin, Expressions arguments, LambdaBody body);

/// Refuses the call of a library function that may run an operation of the user's which `converted`, the text that
/// stands for it, does not call the twin of. Returns whether there is none.
bool require_converted(Twin& twin, const clang::Expr* site, const clang::FunctionDecl* callee,
                       llvm::StringRef converted);

/// Whether a library function may run a function of the user's other than a lambda.
bool runs_own_operations(const Twin& twin, const clang::FunctionDecl* callee);

}  // namespace graphlift::rules
