/// A lambda in a twin is a twin itself. What it captures by copy is held, so a staged number goes along.
///
///   [k](int i) { return i * k; }
/// becomes
///   [&, k = gl_::hold<int>(k)](gl_::Held<int> gl_i) -> gl_::Number<int> { ... gl_::get(k.object) ... }
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

Code lambda(Twin& twin, const clang::LambdaExpr* e);

/// The default is always `&`, so only the other captures are spelt. Those that are held are added to `held_inside`.
std::string capture_list(Twin& twin, const clang::LambdaExpr* e, llvm::DenseSet<const clang::ValueDecl*>& held_inside);

/// Whether it is the type of a lambda that a twin makes.
bool is_twins_lambda(const Program& program, clang::QualType type);
/// A type that can hold such a lambda and has a name, as a helper's result must.
std::string named_lambda_type(Twin& twin, clang::QualType type);

/// How a named lambda is kept.
enum class Ownership : std::uint8_t { borrow, copy };

/// The one function that calling this lambda or named function of the user's runs. Null for anything else.
const clang::FunctionDecl* callable_target(const Twin& twin, const clang::Expr* callable);
/// A lambda that takes that function's arguments as plain objects, calls its twin, and gives the twin's result.
std::string adapted(Twin& twin, const clang::Expr* callable, Ownership ownership = Ownership::borrow);

/// The one `operator()` of a class of the user's that the program calls, unless it is virtual. Else null.
const clang::CXXMethodDecl* only_call_operator(const Twin& twin, clang::QualType type);
/// As `adapted`, for that method of an object that outlives the lambda.
std::string adapted_object(Twin& twin, const clang::Expr* object, const clang::CXXMethodDecl* method);

/// A generic lambda has a body for each of its specialisations. This first argument picks one.
std::string specialisation_tag(const clang::FunctionDecl* call_operator);

}  // namespace graphlift::rules
