#include "core/calling_line.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ios>
#include <span>
#include <sstream>
#include <vector>

#include "core/raise.h"

namespace graph::detail {
namespace {

const link_map* object_at(const void* address) {
  Dl_info symbol{};
  void* object = nullptr;
  return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(object) : nullptr;
}

/// Empty if the program cannot be run.
std::string output_of(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const bool has_started = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> part{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(ends[0], part.data(), part.size()))) > 0;)
    output.append(part.data(), static_cast<std::size_t>(count));
  close(ends[0]);
  if (has_started) TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return output;
}

/// A line for each call, and for each that was inlined around it, from the innermost on.
std::string lines_of(const link_map& object, std::span<void* const> returns) {
  const bool is_program = *object.l_name == '\0';
  std::vector<std::string> command{"addr2line", "--inlines",
                                   "--exe=" + (is_program ? concatenate("/proc/", getpid(), "/exe") : object.l_name)};
  // A return address is past its call, and may be another line's.
  for (const void* address : returns)
    command.push_back(concatenate(std::hex, reinterpret_cast<std::uintptr_t>(address) - 1 - object.l_addr));
  return output_of(std::move(command));
}

bool is_in_library_header(const std::string& place) {
  return place.find("include/graph/") != std::string::npos || place.find("include/c++/") != std::string::npos;
}

}  // namespace

std::optional<std::string> calling_line() {
  std::array<void*, 256> stack{};
  const auto end = stack.begin() + backtrace(stack.data(), stack.size());
  const link_map* const own = object_at(reinterpret_cast<const void*>(&object_at));
  const auto is_own = [&](const void* address) { return object_at(address) == own; };
  // A sanitizer's `backtrace` comes before our frames. A transform's template calls back into the library, so these
  // may alternate with the program's.
  for (auto first = std::find_if(stack.begin(), end, is_own); (first = std::find_if_not(first, end, is_own)) != end;) {
    const link_map* const object = object_at(*first);
    if (object == nullptr) break;
    const auto last = std::find_if(first, end, [&](const void* address) { return object_at(address) != object; });
    std::istringstream lines(lines_of(*object, {first, last}));
    for (std::string place; std::getline(lines, place);) {
      place = place.substr(0, place.rfind(" (discriminator "));
      if (is_in_library_header(place)) continue;
      return place.ends_with(":?") || place.ends_with(":0") ? std::nullopt : std::optional(place);
    }
    first = last;
  }
  return std::nullopt;
}

}  // namespace graph::detail
