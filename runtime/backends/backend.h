#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "ir/accelerator.h"
#include "ir/graph.h"
#include "operands/placement.h"

namespace graph::backends {

using detail::Array;

/// The host's side of a run.
class Host {
 public:
  virtual ~Host() = default;
  /// Performs a `print`, a `host_call`, a `store` or a failed `check`. It may keep the values, so they are not the
  /// run's scratch memory. Returns false when the run must end, as it always must after a check. It throws nothing,
  /// but a thread that is cancelled in it unwinds through the run. If the run goes on, `results` has the node's.
  virtual bool perform(const ir::Node& node, std::span<const Array> values, std::span<Array> results) = 0;
};

/// `host.perform`, which throws `InternalError` for results that lack the node's types.
bool perform(Host& host, const ir::Node& node, std::span<const Array> values, std::span<Array> results);

/// How a device runs a graph's control flow, and why not in a faster way. Both are our own text, for the report.
struct Route {
  std::string name, reason;
};

/// Machine code that needs neither a host nor scratch memory, and so can be called as it is.
struct BareCode {
  /// As `Executable::run_at`. False when there is no such code.
#if defined(__clang__)
  // UBSan would look for the callee's type in the bytes before its code, which are not mapped.
  [[clang::no_sanitize("function")]]
#endif
  bool run(void* const* elements) const {
    return entry != nullptr && entry(elements, constants, nullptr, nullptr, nullptr);
  }

  /// It does not read the last three.
  bool (*entry)(void* const* elements, const void* const* constants, void*, void*, void*) = nullptr;
  const void* const* constants = nullptr;
};

/// A compiled graph. Any number of threads may run it at once.
class Executable {
 public:
  virtual ~Executable() = default;
  /// May move from the inputs, and then changes only elements that nothing else shares. Fills `results` with arrays
  /// that no later run changes. Returns false, with no results, when the host ended the run.
  virtual bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const = 0;
  /// The same for inputs that outlive the run, unchanged. It spares a short call the counting of references.
  virtual bool run_reading(std::span<const Array* const> inputs, std::span<Array> results, Host& host) const;
  /// Whether it has `run_at`, which needs fixed sizes and the host's memory.
  virtual bool runs_at_addresses() const { return false; }
  /// Takes the elements of each input, which it only reads, and then room for those of each result.
  virtual bool run_at(void* const* elements, Host& host) const;
  virtual BareCode bare_code() const { return {}; }
  /// One on the CPU takes only the host's arrays. Others take and give arrays in either memory.
  virtual Device device() const { return cpu; }
  /// Empty on the CPU.
  virtual Route route() const { return {}; }
};

/// Puts the inputs where the executable can read them.
inline void prepare_inputs(const Executable& executable, std::span<Array> inputs) {
  if (detail::devices_in_use() && executable.device() == cpu) detail::fetch_all(inputs);
}

class Backend {
 public:
  virtual ~Backend() = default;
  /// As in `GRAPH_BACKEND` and the report.
  virtual std::string_view name() const = 0;
  /// False once the process, as it exits, has destroyed something that `compile` needs.
  virtual bool can_compile() const { return true; }
  /// Whether it makes use of `Graph::own_inputs`. A run that runs out of memory then leaves in such an input the
  /// changes that it has made so far.
  virtual bool changes_own_inputs() const { return false; }
  /// Takes a verified graph that `passes::optimise` has run on. Thread-safe.
  virtual std::unique_ptr<Executable> compile(std::unique_ptr<ir::Graph> graph) = 0;
  /// Null for a back end of the CPU.
  virtual detail::Accelerator* accelerator() { return nullptr; }
};

/// The back end of that name, loaded on first use. Throws `Error` when it is unknown or not installed.
Backend& backend_named(std::string_view name);

/// The one that `GRAPH_BACKEND` names; without it, `jit` where that is installed, and else `interpreter`.
/// The interpreter also stands in for one that can no longer compile.
Backend& default_backend();

/// Throws `Error`, saying what is missing, when the device cannot be used.
Backend& backend_for(Device device);

}  // namespace graph::backends
