#include "screen/make_syntax.h"

#include <algorithm>

namespace graphlift {

// Backslashes stand for themselves, except before a blank, where they are doubled and one more is added.

std::string escape_for_make(std::string_view path) {
  std::string escaped;
  std::size_t slashes = 0;
  for (const char letter : path) {
    if (letter == ' ' || letter == '\t') escaped.append(slashes + 1, '\\');
    if (letter == '#') escaped += '\\';
    if (letter == '$') escaped += '$';
    escaped += letter;
    slashes = letter == '\\' ? slashes + 1 : 0;
  }
  return escaped;
}

std::string read_make_path(std::string_view text, std::size_t& position) {
  std::string path;
  while (position < text.size() && text[position] != ' ' && text[position] != '\n') {
    const std::string_view pair = text.substr(position, 2);
    if (pair == "\\\n") break;
    const std::size_t end = std::min(text.find_first_not_of('\\', position), text.size() - 1);
    if (end > position && (text[end] == ' ' || text[end] == '\t')) {
      path.append((end - position) / 2, '\\');
      position = end;
    } else if (pair == "\\#" || pair == "$$") {
      ++position;
    }
    path += text[position++];
  }
  return path;
}

}  // namespace graphlift
