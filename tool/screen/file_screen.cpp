#include "screen/file_screen.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "screen/attribute_scan.h"
#include "screen/make_syntax.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

/// Reuses the room in `text`: a source reads hundreds of headers.
bool read_into(std::string& text, const char* path) {
  const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct stat status{};
  const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  text.resize(is_file ? status.st_size : 0);
  const bool is_whole = is_file && read(descriptor, text.data(), text.size()) == status.st_size;
  close(descriptor);
  return is_whole;
}

}  // namespace

bool FileScreen::finds_from(const fs::path& file) {
  std::string text;
  for (std::vector<fs::path> pending{file}; !pending.empty();) {
    const fs::path next = std::move(pending.back());
    pending.pop_back();
    if (!seen_.insert(next).second) continue;
    if (!read_into(text, next.c_str()) || may_spell_attribute(text)) return true;
    constexpr std::string_view kInclude = "#include";
    for (std::size_t at = 0; (at = text.find(kInclude, at)) != std::string::npos;) {
      at += kInclude.size();
      const std::string_view rest_of_line = std::string_view(text).substr(at, text.find('\n', at) - at);
      if (const auto header = find_header(rest_of_line, next)) pending.push_back(header->lexically_normal());
    }
  }
  return false;
}

std::optional<fs::path> FileScreen::find_header(std::string_view directive, const fs::path& includer) {
  const std::size_t open = directive.find_first_of("\"<");
  if (open == std::string_view::npos) return std::nullopt;
  const std::string_view name = directive.substr(open + 1, directive.find_first_of("\">", open + 1) - open - 1);
  std::error_code ignored;
  fs::path beside = includer.parent_path() / name;
  if (directive[open] == '"' && fs::is_regular_file(beside, ignored)) return beside;
  for (const fs::path& folder : folders_) {
    if (fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

bool FileScreen::finds_in_depfile(const fs::path& depfile) {
  std::string rules, text;
  if (!read_into(rules, depfile.c_str())) return true;
  bool past_targets = false;
  for (std::size_t position = 0; position < rules.size();) {
    const std::string path = read_make_path(rules, position);
    if (path.empty()) ++position;
    if (path.ends_with(':')) {
      past_targets = true;
    } else if (past_targets && !path.empty() && !path.ends_with(".pch") && !path.ends_with(".gch") &&
               seen_.insert(path).second) {
      if (!read_into(text, path.c_str()) || may_spell_attribute(text)) return true;
    }
  }
  return !past_targets;
}

}  // namespace graphlift
