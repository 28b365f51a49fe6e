#pragma once

#include <map>
#include <memory>
#include <string>

namespace clang {
class FrontendAction;
}

namespace graphlift {

/// Shows the user's code the predefined macros of the compiler that will build it, so that `#ifdef __clang__` and
/// `#if __GNUC__ >= 12` pick the same text for both. System headers keep Clang's, since Clang must parse them.
struct MacroView {
  /// That compiler's object-like macros and their values. Empty for Clang's own view.
  std::map<std::string, std::string> predefined;
  /// Whether the user's headers share the view, or only the source itself has it.
  bool covers_headers = true;
};

std::unique_ptr<clang::FrontendAction> with_macro_view(std::unique_ptr<clang::FrontendAction> action,
                                                       const MacroView& view);

}  // namespace graphlift
