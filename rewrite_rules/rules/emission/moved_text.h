// Some insertions put the user's text into a lambda, or make a variable's name a reference. These keep its meaning.
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Before `text` moves into a lambda: has its `__func__` and the like still name the function around it.
/// Returns false where that cannot be done: in a macro, and for a `std::source_location`.
[[nodiscard]] bool keep_function_name(Twin& twin, const clang::Stmt* text);

/// Before the variable's name becomes a reference in `text`: has `decltype(name)` there stay its declared type.
/// Returns false where that cannot be done: in a macro, and for `decltype(auto)`.
[[nodiscard]] bool keep_declared_type(Twin& twin, const clang::ValueDecl* variable, const clang::Stmt* text);

/// `__func__` and its like. Each compiler spells `__PRETTY_FUNCTION__` in its own way, so the original hands that over.
Code function_name(Twin& twin, const clang::PredefinedExpr* e);

/// Whether the expression is `std::source_location::current()`.
bool is_current_location(const clang::Expr* e);

}  // namespace graphlift::rules
