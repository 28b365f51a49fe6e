#include "backends/backend.h"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "backends/interpreter/interpreter.h"
#include "backends/module.h"
#include "core/block_allocator.h"
#include "graph/error.hpp"

namespace graph::backends {
namespace {

constexpr std::string_view kJit = "jit", kCuda = "cuda";

/// A dangling link or an unreadable folder is a broken install, not an absent one, and so must not pass unnoticed.
bool is_installed(std::string_view name) {
  std::error_code ignored;
  return std::filesystem::symlink_status(module_path(name), ignored).type() != std::filesystem::file_type::not_found;
}

Backend& load_jit() {
  if (!is_installed(kJit)) {
    throw Error("the back end 'jit' is not installed: there is no " + module_path(kJit).string() +
                ". Install it, or set GRAPH_BACKEND=interpreter");
  }
  return load_module(module_path(kJit));
}

Backend& load_cuda() {
  if (!is_installed(kCuda)) {
    throw Error("cannot use cuda: there is no " + module_path(kCuda).string() +
                ". GraphLift has its CUDA back end only where it was built with the CUDA 13 toolkit");
  }
  return load_module(module_path(kCuda));
}

[[gnu::constructor]] void offer_accelerator() {
  detail::accelerator = []() -> detail::Accelerator& { return *backend_for(cuda).accelerator(); };
}

}  // namespace

bool Executable::run_reading(std::span<const Array* const> inputs, std::span<Array> results, Host& host) const {
  detail::BlockVector<Array> own;
  own.reserve(inputs.size());
  for (const Array* input : inputs) own.push_back(*input);
  return run(own, results, host);
}

bool Executable::run_at(void* const* /*elements*/, Host& /*host*/) const {
  throw InternalError("this back end runs only on arrays");
}

Backend& backend_named(std::string_view name) {
  if (name == interpreter::backend().name()) return interpreter::backend();
  if (name != kJit) {
    throw Error("unknown back end '" + std::string(name) + "': GRAPH_BACKEND may be 'interpreter' or 'jit'");
  }
  static Backend& jit = load_jit();
  return jit;
}

Backend& default_backend() {
  const char* requested = std::getenv("GRAPH_BACKEND");
  const bool is_requested = requested != nullptr && *requested != '\0';
  if (!is_requested && !is_installed(kJit)) return interpreter::backend();
  Backend& chosen = backend_named(is_requested ? requested : kJit);
  return chosen.can_compile() ? chosen : interpreter::backend();
}

Backend& backend_for(Device device) {
  if (device == cpu) return default_backend();
  static Backend& loaded = load_cuda();
  return loaded;
}

bool perform(Host& host, const ir::Node& node, std::span<const Array> values, std::span<Array> results) {
  if (!host.perform(node, values, results)) return false;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i] || !conforms(results[i], node.results[i]->type))
      throw InternalError("the host gave a wrong result");
    results[i] = results[i].on_host();
  }
  return true;
}

}  // namespace graph::backends
