/// A local `std::ostringstream`. Each use but `str()` counts as a change, which only the host may decide on.
///
///   text << n;
/// becomes
///   gl_::mutated(text).stream << gl_::host(gl_::get(n));
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// The declaration of such a variable. Nothing for any other.
std::optional<std::string> stream_declaration(Twin& twin, const clang::VarDecl* variable);

struct Message {
  std::string text;
  std::size_t statements = 0;  ///< How many of those given it stands for.
};

/// Where the statements start by declaring such a stream, writing to it, and throwing or printing its text: has the
/// host do that on each run, so that the numbers may be staged. Else empty.
Message message_on_host(Twin& twin, llvm::ArrayRef<clang::Stmt*> statements);

/// Its name, its `str()`, or a manipulator's being written to it. Nothing for any other expression.
std::optional<Code> stream_form(Twin& twin, const clang::Expr* e);

}  // namespace graphlift::rules
