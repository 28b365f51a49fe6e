#include "driver/user_compiler.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "driver/process.h"
#include "support/installation.h"

namespace graphlift {
namespace {

/// What the user's compiler brings to a source without being asked.
struct UserCompiler {
  /// Its predefined object-like macros.
  std::map<std::string, std::string> macros;
  /// Flags that give Clang the same standard library and system headers.
  Words include_flags;
};

/// A compiler's own `stdarg.h` and intrinsics work for it alone, so Clang's take their place. The rest of that folder
/// (`omp.h`, `quadmath.h`) is searched last.
Words include_flags(const Words& folders) {
  // GCC's omp.h gives this attribute an argument, which Clang does not take.
  Words flags = {"-nostdinc", "-D__malloc__(...)=__malloc__"};
  bool replaced = false;
  for (const std::string& folder : folders) {
    if (!replaced && std::filesystem::exists(std::filesystem::path(folder) / "stdarg.h")) {
      append(flags, {"-isystem", clang_resource_directory() / "include"});
      if (!std::filesystem::exists(std::filesystem::path(folder) / "__stddef_max_align_t.h")) {
        append(flags, {"-idirafter", folder});
      }
      replaced = true;
    } else {
      append(flags, {"-isystem", folder});
    }
  }
  return replaced ? flags : Words();
}

/// Empty if the compiler is missing or rejects the flags, which a build will then report.
UserCompiler ask(const Words& question) {
  const std::optional<std::string> answer = output_of(question);
  if (!answer) return {};

  UserCompiler facts;
  Words folders;
  bool in_search_list = false;
  for (llvm::StringRef line : llvm::split(*answer, '\n')) {
    if (line.consume_front("#define ")) {
      const auto [name, value] = line.split(' ');
      if (!name.contains('(')) facts.macros.emplace(name, value);
    } else if (in_search_list && line.consume_front(" ")) {
      folders.emplace_back(line);
    } else {
      in_search_list = line == "#include <...> search starts here:";
    }
  }
  facts.include_flags = include_flags(folders);
  return facts;
}

}  // namespace

ParseJob job_as_compiled(const std::string& compiler, const CompileCommand& command, const std::string& source,
                         const std::string& directory) {
  Words question = {"env", "-C", directory.empty() ? "." : directory, "LC_ALL=C", compiler};
  for (const Words& flag : command.language_flags) append(question, flag);
  append(question, {"-w", "-E", "-dM", "-v", "-x", "c++", "-"});

  static std::mutex mutex;
  static std::map<Words, UserCompiler> answers;
  ParseJob job{source, command.flags_for_clang(), directory};
  const std::scoped_lock lock(mutex);
  const auto [answer, is_new] = answers.try_emplace(question);
  if (is_new) answer->second = ask(question);
  job.macros.predefined = answer->second.macros;
  append(job.flags, answer->second.include_flags);
  // What Clang rejects only by default, such as narrowing, is for the user's compiler to judge.
  job.flags.emplace_back("-Wno-everything");
  return job;
}

}  // namespace graphlift
