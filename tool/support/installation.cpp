#include "support/installation.h"

#include <clang/Basic/Version.h>
#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>

#include "support/misuse.h"

namespace graphlift {

namespace fs = std::filesystem;

const char* own_version() { return GRAPHLIFT_VERSION; }

fs::path own_executable() {
  return llvm::sys::fs::getMainExecutable("graphlift", reinterpret_cast<void*>(&own_executable));
}

fs::path own_include_directory() {
  const fs::path directory = own_executable().parent_path().parent_path() / "include";
  if (!fs::exists(directory / "graph")) {
    throw Misuse("GraphLift's headers are not in " + in_quotes(directory) + "; move or copy an install as a whole");
  }
  return directory;
}

fs::path clang_resource_directory() {
  const std::string major = CLANG_VERSION_MAJOR_STRING;
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&clang::getClangFullVersion), &library);
  const fs::path beside = fs::path(library.dli_fname ? library.dli_fname : "").parent_path();
  // Debian keeps the library apart from the rest of LLVM.
  for (const fs::path& libraries :
       {beside, beside / "../lib", beside / ("../llvm-" + major) / "lib", fs::path(GRAPHLIFT_LLVM_LIBRARY_DIR)}) {
    const fs::path directory = libraries / "clang" / major;
    if (fs::exists(directory / "include/stddef.h")) return fs::canonical(directory);
  }
  throw Misuse("cannot find Clang " + major + "'s built-in headers (Debian: libclang-common-" + major + "-dev)");
}

}  // namespace graphlift
