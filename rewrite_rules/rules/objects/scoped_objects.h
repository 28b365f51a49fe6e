/// Objects of a class with its own destructor or copy operations, or with such a member. Each lives in a `Scoped`, and
/// the twins of its destructors are called where its life ends.
///
///   use(Timer(clock));
/// becomes
///   gl_::with_temporaries([&](gl_::Temporaries& gl_temporaries) {
///     (gl_use_1(gl_temporaries.keep(new auto(gl_make_1(...)), [](Timer& t) { gl_destroy_1(t); })),
///      gl_temporaries.finish());
///   });
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Without the casts that only name the type.
const clang::Expr* making_of(const clang::Expr* initial);

/// The `Scoped` that a construction or a braced list makes. `initial` may be null.
std::string scoped_value(Twin& twin, clang::QualType type, const clang::Expr* initial);

/// Statements that run the destructors of the object, and then those of its members and bases.
std::string destruction(Twin& twin, clang::QualType type, const std::string& object);
std::string destruction_of_parts(Twin& twin, const clang::CXXRecordDecl* record, const std::string& object);
/// A function that destroys the bases and fields of an object without running any of the user's code.
std::string dismantler(Twin& twin, const clang::CXXRecordDecl* record);

bool has_scoped_parts(const Program& program, clang::QualType type);
/// Such a base or field of a new object, as a part. It is kept in `gl_members`, which `with_members` declares.
std::string scoped_part(Twin& twin, clang::QualType type, const clang::Expr* initial);
std::string with_members(const std::string& statements);

/// Whether the function's result is such an object, which its last statement makes and no other `return` does.
bool returns_scoped(const Program& program, const clang::FunctionDecl* function);
/// That statement. The function's frame has no result, since the object is kept in `gl_result`.
std::string scoped_return(Twin& twin, const clang::Expr* value);

/// A temporary of a class that has only copy operations of its own, and so needs no care. Else nothing.
std::optional<std::string> scoped_without_destructor(Twin& twin, const clang::Expr* e);

/// A full expression that has such temporaries, or one of those. Nothing for any other expression.
std::optional<Code> scoped_temporaries(Twin& twin, const clang::Expr* e);

}  // namespace graphlift::rules
