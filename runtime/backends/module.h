#pragma once

#include <filesystem>

#include "backends/backend.h"

namespace graph::backends {

/// Loads a shared object that exports `extern "C" graph::backends::Backend* graphlift_backend()`, and keeps it until
/// the process ends. Throws `Error`, with the path and the loader's reason, when that fails.
Backend& load_module(const std::filesystem::path& path);

/// Where the named back end's module is when installed: `graphlift/libgraphlift_NAME.so` beside this library.
std::filesystem::path module_path(std::string_view name);

}  // namespace graph::backends
