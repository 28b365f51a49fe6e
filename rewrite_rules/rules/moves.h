/// `std::move` is only a cast, and whatever is made from its result does the moving.
///
///   std::vector<int> mine = std::move(theirs);
/// becomes
///   auto&& mine = gl_::moved(gl_::lvalue(std::move(theirs))).object;
#pragma once

#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

/// Whether the expression names an object, other than a temporary, that may be moved from.
bool is_expiring(const Twin& twin, const clang::Expr* e);
/// What moving from such an expression gives, as a `Held` of its type.
std::string moved(Twin& twin, const clang::Expr* e);

/// In a program that moves or swaps containers, declares what lets a reference follow an element. Else empty.
std::string borrow(Twin& twin, const clang::ValueDecl* reference);
/// The object that a local refers to now, where `object` is the one that it was bound to.
std::string borrowed_object(const Twin& twin, const clang::ValueDecl* local, const std::string& object);

}  // namespace graphlift::rules
