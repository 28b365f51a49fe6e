#include "driver/compile_command.h"

#include <clang/Driver/Types.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <filesystem>

#include "analysis/clang_versions.h"
#include "driver/charset.h"
#include "driver/parse.h"
#include "rules/rewritten.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

namespace options = driver_options;
using llvm::opt::Arg;

Words expand_response_files(const Words& words, const std::string& directory) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  const std::string absolute = std::filesystem::absolute(directory);
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.setCurrentDir(absolute).expandResponseFiles(expanded)) {
    throw Misuse(llvm::toString(std::move(error)));
  }
  for (const llvm::StringRef word : expanded) {
    if (word.starts_with('@'))
      throw Misuse("the response file " + in_quotes(word.drop_front().str()) + " does not exist");
  }
  return {expanded.begin(), expanded.end()};
}

/// Calls `visit` with each option and the words that spell it.
void for_each_option(const Words& words, options::ClangVisibility visibility,
                     llvm::function_ref<void(const Arg&, const Words&)> visit) {
  std::vector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  unsigned incomplete = 0, missing_values = 0;
  const llvm::opt::InputArgList list =
      getDriverOptTable().ParseArgs(pointers, incomplete, missing_values, llvm::opt::Visibility(visibility));
  if (missing_values > 0) throw Misuse("the compiler flag " + in_quotes(words[incomplete]) + " needs a value");
  for (auto option = list.begin(); option != list.end(); ++option) {
    const auto next = std::next(option);
    const auto end = next == list.end() ? words.end() : words.begin() + (*next)->getIndex();
    visit(**option, Words(words.begin() + (*option)->getIndex(), end));
  }
}

bool is_any_of(const Arg& option, std::initializer_list<options::ID> ids) {
  return std::ranges::any_of(ids, [&](options::ID id) { return option.getOption().matches(id); });
}

/// Whether the option only says what to produce or report, and so has no bearing on what the source means.
bool concerns_output(const Arg& option) {
  using namespace options;
  return is_any_of(option, {OPT_Action_Group,
                            OPT_M_Group,
                            OPT_d_Group,
                            OPT_Diag_Group,
                            OPT_DebugInfo_Group,
                            OPT_Link_Group,
                            OPT_INPUT,
                            OPT_o,
                            OPT_x,
                            OPT_v,
                            OPT_H,
                            OPT__HASH_HASH_HASH,
                            OPT_pedantic_Group,
                            OPT_save_temps_EQ,
                            OPT__serialize_diags,
                            OPT_include_pch,
                            OPT_fplugin_EQ,
                            OPT_fplugin_arg,
                            OPT_load,
                            OPT_add_plugin,
                            OPT_plugin_arg,
                            OPT_ftime_report,
                            OPT_fdiagnostics_format_EQ});
}

bool concerns_preprocessor(const Arg& option) {
  using namespace options;
  return is_any_of(option, {OPT_Preprocessor_Group}) &&
         !is_any_of(option, {OPT_isysroot, OPT_nostdinc, OPT_nostdincxx, OPT_nostdlibinc});
}

/// Hands words to Clang's front end, past its driver.
Words past_the_driver(const Words& words) {
  Words result;
  for (const std::string& word : words) append(result, {"-Xclang", word});
  return result;
}

bool is_cxx_source(llvm::StringRef file, llvm::StringRef language) {
  namespace types = clang::driver::types;
  if (language != "none") return language == "c++";
  // A C++ compiler reads `.c` as C++ too.
  const types::ID type = types::lookupTypeForExtension(llvm::sys::path::extension(file).substr(1));
  return type == types::TY_CXX || type == types::TY_C;
}

}  // namespace

CompileCommand::CompileCommand(const Words& words, const std::string& directory)
    : arguments(expand_response_files(words, directory)) {
  using namespace options;
  std::string language = "none";
  Words front_end_words;
  std::vector<std::size_t> behind_xclang;
  bool writes_depfile = false;
  for_each_option(arguments, ClangOption, [&](const Arg& option, const Words& spelling) {
    if (is_any_of(option, {OPT_x})) language = option.getValue();
    if (is_any_of(option, {OPT_o})) output = option.getValue();
    if (is_any_of(option, {OPT_MF})) depfile = option.getValue();
    if (is_any_of(option, {OPT_MP})) phony_targets = true;
    if (is_any_of(option, {OPT_MD, OPT_MMD})) writes_depfile = true;
    if (is_any_of(option, {OPT_M, OPT_MM})) only_lists_dependencies = true;
    if (is_any_of(option, {OPT_Wp_COMMA}) && option.getNumValues() > 1 &&
        llvm::is_contained(Words{"-MD", "-MMD"}, option.getValue())) {
      depfile = option.getValue(1);
    }
    if (is_any_of(option, {OPT_INPUT}) && is_cxx_source(spelling[0], language)) sources.push_back(option.getIndex());

    if (is_any_of(option, {OPT_include, OPT_include_pch})) {
      for (std::size_t word = 0; word < spelling.size(); ++word) forced_includes.push_back(option.getIndex() + word);
    }

    // Clang rejects narrowing unless it is told not to.
    if (spelling[0].starts_with("-Wno-") && spelling[0].ends_with("narrowing")) append(preprocessor_flags, spelling);
    if (concerns_output(option)) return;
    if (is_any_of(option, {OPT_Xclang})) {
      front_end_words.emplace_back(option.getValue());
      if (spelling.size() == 2) behind_xclang.push_back(option.getIndex());
    } else if (is_any_of(option, {OPT_include})) {
      // The driver would swap the header for a precompiled one beside it, which another compiler made.
      append(front_end_words, {"-include", option.getValue()});
    } else if (is_any_of(option, {OPT_finput_charset_EQ})) {
      preprocessor_flags.push_back(std::string(kInputCharsetFlag) + option.getValue());
    } else if (is_any_of(option, {OPT_fexec_charset_EQ})) {
      if (!is_utf8(option.getValue())) preprocessor_flags.push_back(std::string("-D") + kOtherCharsetMacro);
    } else if (concerns_preprocessor(option)) {
      append(preprocessor_flags, spelling);
    } else {
      language_flags.push_back(spelling);
    }
  });
  for_each_option(front_end_words, CC1Option, [&](const Arg& option, const Words& spelling) {
    if (concerns_output(option)) return;
    if (concerns_preprocessor(option)) {
      append(preprocessor_flags, past_the_driver(spelling));
    } else {
      language_flags.push_back(past_the_driver(spelling));
    }
  });
  for (const std::size_t index : behind_xclang) {
    if (arguments[index + 1] != "-include" && arguments[index + 1] != "-include-pch") continue;
    forced_includes.insert(forced_includes.end(), {index, index + 1, index + 2, index + 3});
  }
  if (writes_depfile && depfile.empty() && !sources.empty()) {
    const std::filesystem::path source = arguments[sources.front()];
    depfile = (output.empty() ? source.filename() : std::filesystem::path(output)).replace_extension(".d");
  }
}

Words CompileCommand::flags_for_clang() const {
  Words flags;
  for (const Words& flag : language_flags) append(flags, flag);
  if (!flag_errors(flags).empty()) {
    // Asking Clang about each flag also catches GCC's own values of flags that both know.
    flags.clear();
    for (const Words& flag : language_flags) {
      Words with_flag = flags;
      append(with_flag, flag);
      if (flag_errors(with_flag).empty()) flags = std::move(with_flag);
    }
  }
  append(flags, preprocessor_flags);
  return flags;
}

}  // namespace graphlift
