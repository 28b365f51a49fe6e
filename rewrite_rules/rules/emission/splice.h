#pragma once

#include "rules/emission/edits.h"
#include "rules/emission/includes.h"
#include "rules/rewritten.h"

namespace graphlift::rules {

/// The main file's text with the edits.
///
/// Only that file goes to the compiler in a new form, so an edited header is written into it, in place of its
/// `#include`. So is every header that includes such a one, or the compiler would also read the original.
Rewritten splice(const Edits& edits, const Includes& includes, const clang::Preprocessor& preprocessor);

}  // namespace graphlift::rules
