#include "launcher/depfile.h"

#include "files.h"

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

std::string patch_depfile(std::string_view text, const DepfilePatch& patch) {
  // Another launcher may have respelled the paths.
  FileSet staged, named;
  staged.insert(patch.staged);
  named.insert(patch.source);
  std::string rule;
  size_t position = 0;
  while (position < text.size() && (text[position] != '\n' || rule.ends_with('\\'))) {
    const size_t start = position;
    const std::string path = read_path(text, position);
    if (path.empty()) ++position;
    named.insert(path);
    rule += staged.find(path) ? escape(patch.source) : text.substr(start, position - start);
  }
  std::string other_rules(text.substr(position));
  for (const std::string& input : patch.further_inputs) {
    if (!named.insert(input)) continue;
    rule += " \\\n " + escape(input);
    if (patch.phony_targets) other_rules += "\n" + escape(input) + ":\n";
  }
  return rule + other_rules;
}

}  // namespace graphlift
