// Which device a value is on. The rules are the same for eager and staged values, so a trace decides as eager code
// does.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "graph/detail/contents.hpp"

namespace graph::detail {

extern constinit std::atomic<bool> has_left_cpu;

/// False until the program first asks for another device. So far every placement is `own`, and nothing here is needed.
inline bool devices_in_use() { return has_left_cpu.load(std::memory_order_relaxed); }

/// What `GRAPH_DEVICE` names. Throws for an unknown name.
Device default_device();

/// Never `own`.
DevicePlacement placement_of(const Contents& x);
Device device_of(DevicePlacement placement);

constexpr bool is_firm(DevicePlacement placement) { return placement >= DevicePlacement::cpu; }
constexpr bool clash(DevicePlacement a, DevicePlacement b) { return is_firm(a) && is_firm(b) && a != b; }
/// Where an op on both runs.
constexpr DevicePlacement meet(DevicePlacement a, DevicePlacement b) { return std::max(a, b); }
DevicePlacement meet(std::span<const Contents> operands);

/// The one placement that a tensor with these contents has: a scalar follows others, and anything else stays where it
/// is.
DevicePlacement settled_placement(const Contents& x);
/// Moves known elements to the memory of their settled placement. A scalar may stay on the host, which hands it to
/// kernels.
void move_to_placement(Contents& x);

/// Replaces a device's arrays by copies on the host.
void fetch_all(std::span<Array> arrays);

/// `x`, placed as `model` is.
inline Contents beside(Contents x, const Contents& model) {
  if (devices_in_use()) x.placement = placement_of(model);
  return x;
}

/// Throws when the device cannot be used.
Contents moved_to(Contents x, Device device);

}  // namespace graph::detail
