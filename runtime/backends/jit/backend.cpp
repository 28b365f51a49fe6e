#include "backends/backend.h"

#include <utility>

#include "backends/jit/executable.h"
#include "backends/jit/lifetime.h"

namespace graph::backends::jit {
namespace {

class JitBackend final : public Backend {
 public:
  std::string_view name() const override { return "jit"; }
  bool changes_own_inputs() const override { return true; }
  bool can_compile() const override { return !llvm_is_gone(); }
  std::unique_ptr<Executable> compile(std::unique_ptr<ir::Graph> graph) override {
    return make_executable(std::move(graph));
  }
};

}  // namespace
}  // namespace graph::backends::jit

/// The module's one export.
extern "C" [[gnu::visibility("default")]] graph::backends::Backend* graphlift_backend() {
  static auto* const kBackend = new graph::backends::jit::JitBackend;
  graph::backends::jit::watch_llvm_statics();
  return kBackend;
}
