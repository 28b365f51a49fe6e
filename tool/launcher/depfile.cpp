#include "launcher/depfile.h"

#include <utility>

namespace graphlift {
namespace {

std::string escape(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

/// Reads the path that starts at `position`, and moves past it.
std::string read_path(std::string_view text, size_t& position) {
  std::string path;
  while (position < text.size() && text[position] != ' ' && text[position] != '\n') {
    const std::string_view pair = text.substr(position, 2);
    if (pair == "\\\n") break;
    if (pair == "\\ " || pair == "\\#" || pair == "$$") ++position;
    path += text[position++];
  }
  return path;
}

}  // namespace

std::string patch_depfile(std::string_view text, const std::filesystem::path& staged, const std::string& source,
                          const std::string& tool) {
  std::string patched;
  bool named_tool = false;
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    const std::filesystem::path path = read_path(text, position);
    if (path.empty()) {
      const bool ends_rule = text[position] == '\n' && !patched.ends_with('\\');
      if (ends_rule && !std::exchange(named_tool, true)) patched += " \\\n " + escape(tool);
      patched += text[position++];
      continue;
    }
    // Another launcher may have respelled the path.
    std::error_code ignored;
    const bool is_staged = path.filename() == staged.filename() && std::filesystem::equivalent(path, staged, ignored);
    patched += is_staged ? escape(source) : text.substr(start, position - start);
  }
  return patched;
}

}  // namespace graphlift
