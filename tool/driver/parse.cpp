#include "driver/parse.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

#include "analysis/clang_versions.h"
#include "attributes.h"
#include "driver/charset.h"
#include "support/installation.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

/// Returns null, and sets `errors`, when the flags are wrong.
Invocation make_invocation(const Words& flags, const std::string& file, const FileSystem& files, std::string& errors) {
  static const std::string resources = clang_resource_directory();
  // Warnings are left to the user's compiler. A limit on errors would hide refusals.
  Words words = {"clang++", "-fsyntax-only", "-std=c++20", "-w", "-ferror-limit=0", "-resource-dir", resources};
  append(words, flags);
  append(words, {"-x", "c++", file.starts_with('-') && file != "-" ? "./" + file : file});
  std::vector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());

  auto buffer = std::make_unique<clang::TextDiagnosticBuffer>();
  const clang::TextDiagnosticBuffer& said = *buffer;
  const auto listener = make_compiler(std::make_shared<clang::CompilerInvocation>(), files, std::move(buffer));
  clang::CreateInvocationOptions options;
  options.Diags = &listener->getDiagnostics();
  options.VFS = files;
  Invocation invocation = clang::createInvocation(pointers, options);
  // Only this finds an unknown processor.
  if (invocation) make_target(*options.Diags, *invocation);
  for (auto error = said.err_begin(); error != said.err_end(); ++error) {
    errors += (errors.empty() ? "" : "; ") + error->second;
  }
  if (!invocation && errors.empty()) errors = "they describe no compilation";
  if (!errors.empty()) return nullptr;

  // Clang's own program reads this flag before its driver runs.
  invocation->getDiagnosticOpts().ShowColors = clang::CreateAndPopulateDiagOpts(pointers)->ShowColors;
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getDependencyOutputOpts() = {};
  return invocation;
}

class FilesRead : public clang::DependencyCollector {
  bool needSystemDependencies() override { return true; }
};

/// The compiler reads the rewritten text as it does the source.
void convert_back(ParseResult& result, const std::string& charset) {
  if (auto& rewritten = result.outcome.rewritten) {
    for (std::string* text : {&rewritten->text, &rewritten->macro_checks, &rewritten->compiler_checks})
      *text = from_utf8(*text, charset);
  }
  // A fix's offsets count bytes of the converted text.
  for (Finding& finding : result.findings) {
    finding.fix.clear();
    for (Remark& note : finding.notes) note.fix.clear();
  }
}

/// Runs the action, and fills in all of `result` but its outcome. Returns whether there was no error.
bool run_action(const ParseJob& job, std::unique_ptr<clang::FrontendAction> action, ParseResult& result) {
  const std::filesystem::path directory =
      job.directory.empty() ? std::filesystem::current_path() : std::filesystem::absolute(job.directory);
  Words flags = job.flags;
  const std::string charset = take_input_charset(flags);
  const FileSystem files = files_as_utf8(charset);
  if (const std::error_code error = files->setCurrentWorkingDirectory(directory.native())) {
    throw Misuse("cannot enter " + in_quotes(job.directory) + ": " + error.message());
  }
  std::string errors;
  const auto invocation = make_invocation(flags, job.file, files, errors);
  if (!invocation) throw Misuse("wrong compiler flags for " + in_quotes(job.file) + ": " + errors);

  const auto files_read = std::make_shared<FilesRead>();
  const auto compiler =
      make_compiler(invocation, files, collect_findings(result.findings, invocation->getDiagnosticOpts()));
  compiler->setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
  compiler->addDependencyCollector(files_read);
  const bool succeeded = compiler->ExecuteAction(*with_macro_view(std::move(action), job.macros));
  for (const std::string& file : files_read->getDependencies()) result.files_read.push_back(directory / file);
  if (!charset.empty()) convert_back(result, charset);
  return succeeded;
}

/// Looks among the tokens that macros expand to.
class AttributeSearch : public clang::PreprocessorFrontendAction {
 public:
  explicit AttributeSearch(bool& found) : found_(found) {}

 private:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.IgnorePragmas();
    refuse_feature_tests(preprocessor);
    preprocessor.EnterMainSourceFile();
    AttributeSpelling spelling(preprocessor.getDiagnostics());
    clang::Token token{};
    do {
      preprocessor.Lex(token);
      spelling.see(token);
      found_ = !spelling.annotations().empty();
    } while (!found_ && token.isNot(clang::tok::eof));
  }

  bool& found_;
};

ParseResult parse_once(const ParseJob& job) {
  ParseResult result;
  const bool succeeded = run_action(job, make_transpile_action(result.outcome), result);
  if (!succeeded && result.outcome.status == Outcome::Status::clean) result.outcome = {};
  return result;
}

}  // namespace

ParseResult transpile_source(const ParseJob& job) {
  ParseResult result = parse_once(job);
  if (result.outcome.status != Outcome::Status::does_not_compile || job.macros.predefined.empty()) return result;
  // A library on the user's include path may answer the other compiler's macros with its extensions.
  ParseJob again = job;
  again.macros.covers_headers = false;
  return parse_once(again);
}

Sighting look_for_attribute(const ParseJob& job) {
  bool found = false;
  ParseResult ignored;
  const bool succeeded = run_action(job, std::make_unique<AttributeSearch>(found), ignored);
  return found ? Sighting::attribute : succeeded ? Sighting::none : Sighting::none_but_errors;
}

std::string flag_errors(const Words& flags) {
  std::string errors;
  make_invocation(flags, "-", FileSystem(llvm::vfs::createPhysicalFileSystem()), errors);
  return errors;
}

}  // namespace graphlift
