// A twin often has another form than its source: a method's object becomes an argument, and an operator a call. That
// would change the order of the operands, and GCC and Clang differ where C++ leaves it open. So where the order can
// show, the operands are evaluated first, in a form to which the compiler gives the source's order.
//
//   next().add(draw(), draw())
// becomes
//   (gl_::evaluate(gl_operands.keep<Sum>(0, gl_next_1())),
//    gl_::evaluate(gl_operands.keep<...>(1, gl_draw_1()), gl_operands.keep<...>(2, gl_draw_1())),
//    gl_add_1(gl_operands.get<Sum&>(0), ...))
//
// The rules know nothing of this: `expression` hands them the `get` in place of the operand.
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Writes an expression by its rule, and evaluates its operands in the source's order.
Code in_evaluation_order(Twin& twin, const clang::Expr* e, llvm::function_ref<Code()> write);

/// Writes an expression that may be such an operand. `is_value` says that the text is a prvalue.
Code as_ordered_operand(Twin& twin, const clang::Expr* e, bool is_value, llvm::function_ref<Code()> write);

/// The declaration of `gl_operands`, if the function needs it.
std::string declare_operands(Twin& twin, const clang::FunctionDecl* function);

}  // namespace graphlift::rules
