/// A local of a class that has a lambda as a member, such as a scope guard. A twin's lambda has another type, so the
/// members become locals, and the object is a struct of references to them.
///
///   Finally done{[&] { ... }};
/// becomes
///   auto gl_done_f = [&]() -> void { ... };
///   struct { decltype(gl_done_f)& f; } gl_done{gl_done_f};
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Declares the object under the name `object`. `initial` is its braces or its construction.
std::string lambda_owner(Twin& twin, const std::string& object, const clang::Expr* initial);

}  // namespace graphlift::rules
