// clangd, linked from its own libraries with the checks inside, so that the two cannot be of different versions.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "editor/live_checks.h"
#include "support/installation.h"
#include "support/misuse.h"

// NOLINTBEGIN(readability-identifier-naming): these are clangd's names. It installs no headers.
namespace clang::clangd {

int clangdMain(int argc, char** argv);

class SymbolIndex {};

namespace remote {

/// The client for an index on another machine needs gRPC. Without one, clangd uses its local index.
std::unique_ptr<SymbolIndex> getClient(llvm::StringRef address, llvm::StringRef /*root*/) {
  llvm::errs() << "graphlift-clangd: cannot use the remote index at " << address << '\n';
  return nullptr;
}

}  // namespace remote
}  // namespace clang::clangd
// NOLINTEND(readability-identifier-naming)

namespace graphlift {
namespace {

/// The environment's folders are searched after those of a file's own flags.
void add_own_headers() {
  const std::string headers = own_include_directory();
  if (headers == "/usr/include") return;
  const char* others = std::getenv("CPLUS_INCLUDE_PATH");
  setenv("CPLUS_INCLUDE_PATH", (others != nullptr && *others != 0 ? others + (":" + headers) : headers).c_str(), 1);
}

int run(std::vector<char*> arguments) {
  // clangd would look beside this program.
  std::string resources = "--resource-dir=" + clang_resource_directory().native();
  const char* flags = std::getenv("CLANGD_FLAGS");
  const auto names_resources = [](llvm::StringRef word) { return word.contains("-resource-dir"); };
  if (llvm::none_of(arguments, names_resources) && !names_resources(flags != nullptr ? flags : "")) {
    arguments.insert(arguments.begin() + 1, resources.data());
  }
  add_own_headers();
  register_live_checks();
  arguments.push_back(nullptr);
  return clang::clangd::clangdMain(static_cast<int>(arguments.size()) - 1, arguments.data());
}

}  // namespace
}  // namespace graphlift

int main(int argc, char** argv) {
  try {
    return graphlift::run({argv, argv + argc});
  } catch (const graphlift::Misuse& misuse) {
    llvm::errs() << "graphlift-clangd: error: " << misuse.what() << '\n';
    return graphlift::kExitMisuse;
  }
}
