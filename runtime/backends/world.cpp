#include "backends/world.h"

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <string>

#include "backends/module.h"
#include "core/launcher.h"
#include "graph/error.hpp"

namespace graph::backends {
namespace {

class Alone final : public World {
  void perform(const ir::Collective& /*collective*/, std::span<const ir::Array> /*operands*/,
               std::span<ir::Array> /*results*/) override {
    throw InternalError("a job of one process has no collectives");
  }
};

constinit std::atomic<World*> joined{nullptr};
constinit std::mutex joining;

/// A program that links MPI may have been started in a way that we do not know.
bool has_initialised_mpi() {
  const auto ask = reinterpret_cast<int (*)(int*)>(dlsym(RTLD_DEFAULT, "MPI_Initialized"));
  int answer = 0;
  return ask != nullptr && ask(&answer) == 0 && answer != 0;
}

World* load(std::span<const std::byte> communicator) {
  void* module = dlopen(module_path("mpi").c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = module != nullptr ? dlsym(module, "graphlift_world") : nullptr;
  if (entry == nullptr) {
    throw Error(std::string("this process is part of an MPI job, but GraphLift's MPI module cannot be loaded: ") +
                dlerror() + ". GraphLift has that module only where it was built with MPI");
  }
  return reinterpret_cast<WorldMaker>(entry)(communicator);
}

[[gnu::constructor]] void offer_communicator() {
  ir::communicator = [](const ir::Collective& collective, std::span<const ir::Array> operands,
                        std::span<ir::Array> results) { world().perform(collective, operands, results); };
}

}  // namespace

World& world() {
  if (World* known = joined.load(std::memory_order_acquire)) return *known;
  const std::scoped_lock lock(joining);
  if (joined == nullptr) joined = detail::launch() || has_initialised_mpi() ? load({}) : new Alone;
  return *joined;
}

void use_communicator(std::span<const std::byte> communicator) {
  const std::scoped_lock lock(joining);
  if (joined != nullptr) throw Error("use_communicator: call it once, before any other function of graph::distributed");
  joined = load(communicator);
}

}  // namespace graph::backends
