/// `std::move` is only a cast, and whatever is made from its result does the moving.
///
///   std::vector<int> mine = std::move(theirs);
/// becomes
///   auto&& mine = gl_::moved(gl_::lvalue(std::move(theirs))).object;
#pragma once

#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

/// Whether the expression is moved from, and other code may then look at its object.
bool is_seen_after_move(const Twin& twin, const clang::Expr* e);
/// Whether the expression names an object, other than a temporary, that may be moved from.
bool is_expiring(const Twin& twin, const clang::Expr* e);
/// Such an expression as an lvalue. With `is_offered`, the callee decides whether to move from it.
std::string move_source(Twin& twin, const clang::Expr* e, bool is_offered);
/// What moving from it gives, as a `Held` of its type.
std::string moved(Twin& twin, const clang::Expr* e, bool is_offered = false);

/// In a program that moves or swaps containers, declares what lets a reference follow an element. Else empty.
std::string borrow(Twin& twin, const clang::ValueDecl* reference);
/// In such a program, declares what keeps a method's object from being moved under it.
std::string borrow_this(Twin& twin, const clang::FunctionDecl* function);
/// The object that a local refers to now, where `object` is the one that it was bound to.
std::string borrowed_object(const Twin& twin, const clang::ValueDecl* local, const std::string& object);

}  // namespace graphlift::rules
