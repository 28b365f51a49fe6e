// What CMake runs in place of `graphlift launch`, with the same arguments. Loading Clang and preprocessing a source
// only to find no graph function would slow each compilation by a tenth or more. So this compiles a source that seems
// to have none as it is, and then searches the files that the compiler says it read. Whatever is in doubt is handed on.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "screen/attribute_scan.h"
#include "screen/file_screen.h"
#include "screen/untranspiled.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// A command in the form that CMake writes.
struct Compilation {
  fs::path source, object, depfile;
  std::vector<fs::path> include_folders, forced_includes;
};

std::optional<Compilation> understand(Words words) {
  std::erase(words, "-Xclang");
  const auto is_in_doubt = [](const std::string& word) {
    return word.starts_with('@') || word == "-MMD" || word == "-E" || may_spell_attribute(word);
  };
  if (std::ranges::count(words, "-MD") == 0 || std::ranges::any_of(words, is_in_doubt)) return std::nullopt;
  Compilation found;
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string &word = words[index], &next = words[index + 1];
    if (word == "-c" && index + 2 == words.size()) found.source = next;
    if (word == "-o") found.object = next;
    if (word == "-MF") found.depfile = next;
    if (word == "-include") found.forced_includes.emplace_back(next);
    if (word.starts_with("-I")) found.include_folders.emplace_back(word == "-I" ? next : word.substr(2));
  }
  if (found.source.empty() || found.object.empty() || found.depfile.empty()) return std::nullopt;
  return found;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The exit status, or nothing if the program does not start.
std::optional<int> run_program(Words command) {
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, command[0].c_str(), nullptr, nullptr, pointers_to(command).data(), environ) != 0) return {};
  if (waitpid(child, &status, 0) < 0) return kExitRefused;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  std::fprintf(stderr, "graphlift: error: '%s' stopped: %s\n", command[0].c_str(), strsignal(WTERMSIG(status)));
  return kExitRefused;
}

/// The compiler's exit status, or nothing if the source may have graph functions.
std::optional<int> compile_plain_source(Words words) {
  if (!words.empty() && words[0].starts_with(kUntranspiledFlag)) words.erase(words.begin());
  const auto compiler = std::find(words.rbegin(), words.rend(), "--").base();
  if (compiler == words.begin()) return std::nullopt;
  const std::optional<Compilation> compilation = understand({compiler, words.end()});
  if (!compilation) return std::nullopt;
  words.erase(compiler - 1);

  FileScreen screen(compilation->include_folders);
  if (screen.finds_from(compilation->source)) return std::nullopt;
  std::error_code ignored;
  for (const fs::path& header : compilation->forced_includes) {
    if (screen.finds_from(header)) return std::nullopt;
    // GCC would not list what went into the precompiled header.
    if (fs::exists(header.native() + ".gch", ignored)) words.emplace_back("-fpch-deps");
  }
  const std::optional<int> status = run_program(words);
  if (status != 0 || !screen.finds_in_depfile(compilation->depfile)) return status;
  // If the source is now refused, Make must not find an eager object that seems up to date.
  if (fs::is_regular_file(compilation->object, ignored)) fs::remove(compilation->object, ignored);
  return std::nullopt;
}

int hand_on(Words words) {
  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path().parent_path();
  words.insert(words.begin(), {prefix / "bin/graphlift", "launch"});
  execv(words[0].c_str(), pointers_to(words).data());
  std::fprintf(stderr, "graphlift: error: cannot run '%s': %s\n", words[0].c_str(), std::strerror(errno));
  return kExitMisuse;
}

}  // namespace
}  // namespace graphlift

int main(int argc, char** argv) {
  const graphlift::Words words(argv + 1, argv + argc);
  const std::optional<int> status = graphlift::compile_plain_source(words);
  return status ? *status : graphlift::hand_on(words);
}
