// Keeps generated text from regrouping. `expression` passes what every rule writes through `as_operand`, so a rule can
// put any operator beside another rule's text. Text that is not understood gets parentheses.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace graphlift::rules {

/// In parentheses, unless it is a postfix expression: `a + b` becomes `(a + b)`, and `f(a).b` stays.
std::string as_operand(std::string text);

/// Two operands around a binary operator. `(a + b)` and `c` give `a + b + c`, since compilers limit how deep
/// parentheses nest.
std::string infix(llvm::StringRef left, llvm::StringRef sign, llvm::StringRef right);

/// An operand as a statement or an argument, where it needs no parentheses.
std::string without_parentheses(llvm::StringRef operand);

}  // namespace graphlift::rules
