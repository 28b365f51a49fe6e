#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace graphlift {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// The arguments of one run of GCC or Clang, sorted by what they are for.
struct CompileCommand {
  /// Expands response files, which are relative to `directory`.
  explicit CompileCommand(const Words& words, const std::string& directory = ".");

  /// The flags that decide what the source means, without those that Clang rejects.
  Words flags_for_clang() const;

  Words arguments;
  /// Where the C++ sources stand in `arguments`. A header that is being precompiled is not one.
  std::vector<std::size_t> sources;
  /// Where the words stand that force a header in, precompiled or not.
  std::vector<std::size_t> forced_includes;
  std::string output;
  std::string depfile;
  bool phony_targets = false;
  bool only_lists_dependencies = false;
  /// Macros, include paths and forced includes.
  Words preprocessor_flags;
  /// The dialect, the target and code generation: one entry for each flag, with its value.
  std::vector<Words> language_flags;
};

}  // namespace graphlift
