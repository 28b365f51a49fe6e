#include "driver/process.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "support/files.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

int execute(const Words& command, llvm::ArrayRef<std::optional<llvm::StringRef>> redirects) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) throw Misuse("cannot run " + in_quotes(command.front()) + ": " + program.getError().message());
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string error;
  bool did_not_start = false;
  const int status = llvm::sys::ExecuteAndWait(*program, words, std::nullopt, redirects, 0, 0, &error, &did_not_start);
  if (did_not_start) throw Misuse("cannot run " + in_quotes(command.front()) + ": " + error);
  if (status >= 0) return status;
  llvm::errs() << "graphlift: error: " << in_quotes(command.front()) << " stopped: " << error << '\n';
  return kExitRefused;
}

}  // namespace

int run_program(const Words& command) { return execute(command, {}); }

std::optional<std::string> output_of(const Words& command) {
  llvm::SmallString<128> file;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("graphlift", "txt", file)) {
    throw Misuse("cannot create a temporary file: " + error.message());
  }
  const llvm::FileRemover remover(file);
  if (execute(command, {llvm::StringRef(), file.str(), file.str()}) != 0) return std::nullopt;
  return read_file(file.c_str());
}

}  // namespace graphlift
