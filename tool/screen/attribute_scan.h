#pragma once

#include <string_view>

namespace graphlift {

/// Whether the text, outside comments and literals, spells `graph::function`, a part of it that macros could complete,
/// or a misspelling. It errs towards yes, and needs no preprocessor.
bool may_spell_attribute(std::string_view text);

}  // namespace graphlift
