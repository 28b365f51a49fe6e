#include "support/terminal.h"

#include <llvm/Support/raw_ostream.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace graphlift {
namespace {

llvm::StringRef setting(const char* name) { return std::getenv(name); }

bool is_capable_terminal() { return isatty(STDERR_FILENO) != 0 && setting("TERM") != "dumb"; }

std::size_t terminal_width() {
  constexpr std::size_t kUsualWidth = 80;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

}  // namespace

std::string colour_flag(Colour choice) {
  const bool suits = is_capable_terminal() && setting("NO_COLOR").empty();
  const bool is_on = choice == Colour::always || (choice == Colour::automatic && suits);
  return is_on ? "-fcolor-diagnostics" : "-fno-color-diagnostics";
}

ProgressLine::ProgressLine() : is_enabled_(is_capable_terminal()) {}

void ProgressLine::show(std::size_t done, std::size_t total, const std::string& file) {
  if (!is_enabled_) return;
  std::string line = "[" + std::to_string(done) + "/" + std::to_string(total) + "] " + file;
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
  // A line that wraps could not be written over. It is cut between characters.
  std::size_t width = std::min(line.size(), terminal_width() - 1);
  while (width > 0 && (line[width] & 0xC0) == 0x80) --width;
  llvm::errs() << "\r" + line.substr(0, width) + "\x1b[K";
  is_shown_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) llvm::errs() << "\r\x1b[K";
}

}  // namespace graphlift
