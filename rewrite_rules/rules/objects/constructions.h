/// Making objects. One that can contain numbers is put together from held parts, so that those stay staged.
///
///   std::tuple{x, it}
/// becomes
///   gl_::Held<std::tuple<Tensor, int>>{gl_::parts, gl_::hold<Tensor>(x), gl_::hold<int>(it)}
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Nothing when the expression makes no object.
std::optional<Code> construction(Twin& twin, const clang::Expr* e);

/// A `type` made of the expressions, each converted to its element type.
Code from_parts(Twin& twin, clang::QualType type, llvm::ArrayRef<const clang::Expr*> parts);

/// One base or field of a new object, as a `Held` or, for a reference, a `Referent`. `initial` may be null.
std::string member_value(Twin& twin, clang::QualType type, const clang::Expr* initial);
/// Those of an aggregate, each after a comma.
std::string aggregate_parts(Twin& twin, clang::QualType type, const clang::Expr* initial);

llvm::ArrayRef<const clang::Expr*> list_elements(const clang::CXXStdInitializerListExpr* list);
/// The elements of a braced list, as a `Held` array.
std::string held_list(Twin& twin, const clang::CXXStdInitializerListExpr* list);

}  // namespace graphlift::rules
