/// `?:`, `&&` and `||`. The operands that may be skipped become lambdas.
///
///   i < n && x[i] > 0
/// becomes
///   gl_::and_(gl_::truth(i < n), [&] { return gl_::truth(x[i] > 0); })
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

Code short_circuit(Twin& twin, const clang::BinaryOperator* e);
Code conditional(Twin& twin, const clang::ConditionalOperator* e);
std::string discarded_conditional(Twin& twin, const clang::ConditionalOperator* e);

/// For an object that `?:` chooses, applies `use` to each side, since only a tensor or number can have a stand-in.
/// `type` is what that gives. Nothing for any other expression.
std::optional<std::string> on_each_side(Twin& twin, const clang::Expr* object, const std::string& type,
                                        llvm::function_ref<std::string(const std::string&)> use);

/// A copy of a glvalue `?:`, made on each side. Its operands may then be objects of any kind, and temporaries.
std::optional<Code> conditional_value(Twin& twin, const clang::Expr* glvalue);

}  // namespace graphlift::rules
