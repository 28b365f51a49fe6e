// JSON from files that may hold anything.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "formats/file.h"

namespace graph::io {

using Json = nlohmann::json;

/// Rejects the file if the text is malformed, repeats a name in an object, or is too large a tree. Messages call the
/// text `subject`.
Json parse_json(const InputFile& file, std::string_view text, const char* subject);

/// With U+FFFD for what is not part of a character.
std::string as_utf8(std::string_view text);
/// The same, in quotes and with escapes.
std::string json_string(std::string_view text);

}  // namespace graph::io
