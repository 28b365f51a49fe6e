#include "launcher/user_compiler.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "installation.h"
#include "launcher/process.h"

namespace graphlift {
namespace {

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

}  // namespace

UserCompiler ask_compiler(const std::string& compiler, const CompileCommand& command) {
  Words question = {compiler};
  for (const Words& flag : command.language_flags) append(question, flag);
  append(question, {"-w", "-E", "-dM", "-v", "-x", "c++", "-"});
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

}  // namespace graphlift
