#include "backends/cuda/driver/library.h"

#include <dlfcn.h>
#include <glob.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "core/raise.h"

namespace graph::backends::gpu {

using detail::concatenate;

namespace {

namespace fs = std::filesystem;

/// Only the pattern may have wildcards.
std::vector<fs::path> matches(const fs::path& folder, const std::string& pattern) {
  std::string whole;
  for (const char letter : folder.native()) whole += letter == '/' ? std::string("/") : std::string{'\\', letter};
  glob_t found{};
  glob(concatenate(whole, '/', pattern).c_str(), 0, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::vector<fs::path> copies_of(const char* file) {
  std::vector<fs::path> prefixes;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const char* prefix = secure_getenv(variable); prefix != nullptr && *prefix == '/')
      prefixes.emplace_back(prefix);
  }
  prefixes.insert(prefixes.end(), {fs::path(GRAPHLIFT_CUDA_LIBRARIES).parent_path(), "/usr/local/cuda", "/opt/cuda"});
  if (const char* home = secure_getenv("HOME"); home != nullptr && *home == '/')
    prefixes.push_back(fs::path(home) / ".local");
  prefixes.insert(prefixes.end(), {"/usr/local", "/usr"});
  std::vector<fs::path> copies;
  for (const fs::path& prefix : prefixes) {
    for (const char* folder : {"lib64", "lib", "lib/python3*/*-packages/nvidia/cu13/lib", "cuda-13*/lib64"}) {
      for (fs::path& copy : matches(prefix, concatenate(folder, '/', file))) copies.push_back(std::move(copy));
    }
  }
  return copies;
}

void* open_library(const fs::path& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }

}  // namespace

void unavailable(const std::string& reason) { detail::raise("cannot use cuda: ", reason); }

Library::Library(const char* file, const char* role, const char* companion) : file_(file), handle_(open_library(file)) {
  if (handle_ != nullptr) return;
  const std::string reason = dlerror();
  for (const fs::path& copy : copies_of(file)) {
    for (const fs::path& other :
         companion != nullptr ? matches(copy.parent_path(), companion) : std::vector<fs::path>())
      open_library(other);
    if (handle_ = open_library(copy); handle_ != nullptr) return;
  }
  unavailable(concatenate(role, " is missing (", reason, ')'));
}

void* Library::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) unavailable(concatenate(file_, " is too old: it lacks ", symbol, ", and CUDA 13 is needed"));
  return address;
}

}  // namespace graph::backends::gpu
