/// Names a place in the user's text by a type, which the original and a twin can both spell. The text of a template
/// serves all its instantiations, so the type has their arguments.
///
///   template <class T, int N> ... f(...) { HERE }
/// is, in the original and in the twin of one instantiation,
///   gl_::Instance<7, T, gl_::Value<N>>      gl_::Instance<7, float, gl_::Value<3>>
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/twin.h"

namespace graphlift::rules {

struct Instance {
  std::string in_original;
  std::optional<std::string> in_twin;  ///< Nothing when a template argument has no name at the end of the file.
};

/// `function` is the innermost one around the place. With `is_per_file`, each source file has its own type.
Instance instance_of(Twin& twin, const clang::FunctionDecl* function, std::uint64_t place, bool is_per_file);

/// The function as it is written: a template's, for an instantiation.
const clang::FunctionDecl* pattern_of(const clang::FunctionDecl* function);

}  // namespace graphlift::rules
