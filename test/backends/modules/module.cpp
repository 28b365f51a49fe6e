// Stands in for the JIT's module.
#include "backends/backend.h"

#if defined(SOUND)

namespace {

class StandIn final : public graph::backends::Backend {
 public:
  std::string_view name() const override { return "stand-in"; }
  std::unique_ptr<graph::backends::Executable> compile(std::unique_ptr<graph::ir::Graph> graph) override {
    return graph::backends::backend_named("interpreter").compile(std::move(graph));
  }
};

}  // namespace

extern "C" graph::backends::Backend* graphlift_backend() { return new StandIn; }

#elif defined(UNSUPPORTED)

extern "C" graph::backends::Backend* graphlift_backend() { return nullptr; }

#endif
