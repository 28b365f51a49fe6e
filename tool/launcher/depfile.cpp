#include "launcher/depfile.h"

#include "screen/make_syntax.h"
#include "support/files.h"

namespace graphlift {

std::string patch_depfile(std::string_view text, const DepfilePatch& patch) {
  // Another launcher may have respelled the paths.
  FileSet staged, named;
  staged.insert(patch.staged);
  named.insert(patch.source);
  std::string rule;
  size_t position = 0;
  while (position < text.size() && (text[position] != '\n' || rule.ends_with('\\'))) {
    const size_t start = position;
    const std::string path = read_make_path(text, position);
    if (path.empty()) ++position;
    named.insert(path);
    rule += staged.find(path) ? escape_for_make(patch.source) : text.substr(start, position - start);
  }
  std::string other_rules(text.substr(position));
  for (const std::string& input : patch.further_inputs) {
    if (!named.insert(input)) continue;
    rule += " \\\n " + escape_for_make(input);
    if (patch.phony_targets) other_rules += "\n" + escape_for_make(input) + ":\n";
  }
  return rule + other_rules;
}

}  // namespace graphlift
