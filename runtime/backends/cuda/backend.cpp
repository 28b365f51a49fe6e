#include "backends/backend.h"

#include <utility>

#include "backends/cuda/driver/context.h"
#include "backends/cuda/eager.h"
#include "backends/cuda/executable.h"
#include "passes/inline_decompositions.h"
#include "passes/spell_out_windows.h"

namespace graph::backends::gpu {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend() { the_gpu(); }

  std::string_view name() const override { return "cuda"; }
  detail::Accelerator* accelerator() override { return &eager_accelerator(); }

  std::unique_ptr<Executable> compile(std::unique_ptr<ir::Graph> graph) override {
    passes::spell_out_einsums(*graph);
    passes::spell_out_windows(*graph);
    return make_executable(std::move(graph));
  }
};

}  // namespace
}  // namespace graph::backends::gpu

/// The module's one export. It throws `Error` when there is no GPU to use.
extern "C" [[gnu::visibility("default")]] graph::backends::Backend* graphlift_backend() {
  static auto* const kBackend = new graph::backends::gpu::CudaBackend;
  return kBackend;
}
