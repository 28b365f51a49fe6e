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

DevicePlacement placement_of(const Contents& x) {
  if (x.placement != DevicePlacement::own) return x.placement;
  if (is_scalar(x)) return DevicePlacement::nowhere;
  return x.array.device() == cuda ? DevicePlacement::cuda : DevicePlacement::cpu;
}

Device device_of(DevicePlacement placement) {
  if (placement == DevicePlacement::nowhere) return default_device();
  return placement == DevicePlacement::cuda || placement == DevicePlacement::near_cuda ? cuda : cpu;
}

DevicePlacement meet(std::span<const Contents> operands) {
  DevicePlacement placement = DevicePlacement::nowhere;
  for (const Contents& x : operands) placement = meet(placement, placement_of(x));
  return placement;
}

DevicePlacement settled_placement(const Contents& x) {
  const DevicePlacement placement = placement_of(x);
  if (!is_scalar(x)) return device_of(placement) == cuda ? DevicePlacement::cuda : DevicePlacement::own;
  if (device_of(placement) == default_device()) return DevicePlacement::own;
  return device_of(placement) == cuda ? DevicePlacement::near_cuda : DevicePlacement::near_cpu;
}

void move_to_placement(Contents& x) {
  if ((x.placement == DevicePlacement::own && !is_scalar(x) ? cpu : device_of(placement_of(x))) == cpu) {
    if (x.array.device() != cpu) x.array = x.array.on_host();
  } else if (x.placement == DevicePlacement::cuda && x.array.device() == cpu && x.array.size() > 0) {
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
  if (devices_in_use()) x.placement = device == cuda ? DevicePlacement::cuda : DevicePlacement::cpu;
  return x;
}

}  // namespace graph::detail
