#include "operands/placement.h"

#include <cstdlib>
#include <string_view>

#include "core/raise.h"
#include "ir/accelerator.h"
#include "ir/graph.h"

namespace graph::detail {
namespace {

std::string_view requested_device() {
  const char* setting = std::getenv("GRAPH_DEVICE");
  return setting != nullptr && *setting != '\0' ? setting : "cpu";
}

[[gnu::constructor]] void note_requested_device() { has_left_cpu = requested_device() != "cpu"; }

bool is_scalar(const Contents& x) { return (x.staged != nullptr ? x.staged->type.shape : x.array.shape()).empty(); }

}  // namespace

constinit std::atomic<bool> has_left_cpu{false};

Device default_device() {
  static const Device kDevice = [] {
    const std::string_view name = requested_device();
    if (name != "cpu" && name != "cuda") raise("GRAPH_DEVICE must be cpu or cuda, not '", name, "'");
    return name == "cpu" ? cpu : cuda;
  }();
  return kDevice;
}

Home home_of(const Contents& x) {
  if (x.home != Home::own) return x.home;
  if (is_scalar(x)) return Home::nowhere;
  return x.array.device() == cuda ? Home::cuda : Home::cpu;
}

Device device_of(Home home) {
  if (home == Home::nowhere) return default_device();
  return home == Home::cuda || home == Home::near_cuda ? cuda : cpu;
}

Home meet(std::span<const Contents> operands) {
  Home home = Home::nowhere;
  for (const Contents& x : operands) home = meet(home, home_of(x));
  return home;
}

Home settled_home(const Contents& x) {
  const Home home = home_of(x);
  if (!is_scalar(x)) return device_of(home) == cuda ? Home::cuda : Home::own;
  if (device_of(home) == default_device()) return Home::own;
  return device_of(home) == cuda ? Home::near_cuda : Home::near_cpu;
}

void move_home(Contents& x) {
  if ((x.home == Home::own && !is_scalar(x) ? cpu : device_of(home_of(x))) == cpu) {
    if (x.array.device() != cpu) x.array = x.array.on_host();
  } else if (x.home == Home::cuda && x.array.device() == cpu && x.array.size() > 0) {
    x.array = accelerator().upload(x.array);
  }
}

void fetch_all(std::span<Array> arrays) {
  for (Array& array : arrays) {
    if (array.device() != cpu) array = array.on_host();
  }
}

Contents moved_to(Contents x, Device device) {
  if (device == cuda) {
    accelerator();
    has_left_cpu = true;
  }
  if (devices_in_use()) x.home = device == cuda ? Home::cuda : Home::cpu;
  return x;
}

}  // namespace graph::detail
