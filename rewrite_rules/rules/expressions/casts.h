/// Conversions. Those of staged numbers are spelt out, implicit ones too, so arithmetic is C++'s.
///
///   double mean = total / 2.0;  // int total
/// becomes
///   ... gl_::cast<double>(gl_::get(total)) / 2.0
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

Code conversion(Twin& twin, const clang::CastExpr* e);

/// The value of a number glvalue.
Code read_number(Twin& twin, const clang::Expr* glvalue);

}  // namespace graphlift::rules
