#include "backends/module.h"

#include <dlfcn.h>

#include <string>
#include <system_error>

#include "graph/error.hpp"

namespace graph::backends {
namespace {

const std::filesystem::path& library_directory() {
  // Never destroyed, since a static object's destructor may call a graph function.
  static const auto* const kDirectory = [] {
    Dl_info library{};
    if (dladdr(reinterpret_cast<const void*>(&library_directory), &library) == 0) {
      throw InternalError("the GraphLift runtime cannot find its own file");
    }
    std::error_code failure;
    const std::filesystem::path real = std::filesystem::canonical(library.dli_fname, failure);
    return new std::filesystem::path((failure ? library.dli_fname : real).parent_path());
  }();
  return *kDirectory;
}

/// The loader's path for this library may be relative, so it is resolved before the program can change directory.
[[gnu::constructor]] void find_library_early() { library_directory(); }

}  // namespace

Backend& load_module(const std::filesystem::path& path) {
  const auto failure = [&](const std::string& reason) {
    return Error("cannot load the back end " + path.string() + ": " + reason + ". Reinstall GraphLift" +
                 (path == module_path("cuda") ? "" : ", or set GRAPH_BACKEND=interpreter"));
  };
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (module == nullptr) throw failure(dlerror());
  const auto entry = reinterpret_cast<Backend* (*)()>(dlsym(module, "graphlift_backend"));
  if (entry == nullptr) throw failure("it does not export graphlift_backend");
  Backend* backend = entry();
  if (backend == nullptr) throw failure("it does not support this machine");
  return *backend;
}

std::filesystem::path module_path(std::string_view name) {
  return library_directory() / "graphlift" / ("libgraphlift_" + std::string(name) + ".so");
}

}  // namespace graph::backends
