#include "trace/arrays/packing.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "trace/caller/extent_map.h"

namespace graph::trace {
namespace {

class Surveyor final : public staging::Walker {
 public:
  Surveyor(const void* start, Packing& packing) : start_(number_of(start)), packing_(packing) {}

  bool is_flat = true;

 private:
  void tensor(const Tensor& /*tensor*/) override { is_flat = false; }
  void variable(const Variable& /*variable*/) override { is_flat = false; }
  bool pointer(const staging::Pointer& /*pointer*/) override { return is_flat = false; }
  void number(const void* address, NumberType type) override {
    packing_.numbers.emplace(number_of(address) - start_, type);
  }
  bool sequence(const staging::Sequence& /*sequence*/) override { return expects_size_ = true; }
  void structure(const void* /*address*/, std::uint64_t /*value*/) override {
    if (!std::exchange(expects_size_, false)) is_flat = false;
  }

  std::uintptr_t start_;
  Packing& packing_;
  bool expects_size_ = false;  ///< An inner array's, which its type fixes.
};

}  // namespace

std::optional<Packing> Packing::of(const staging::ArrayElement& element) {
  if (element.walk == nullptr) return std::nullopt;
  const std::vector<std::max_align_t> zeros(element.size / sizeof(std::max_align_t) + 1);
  Packing packing{element.size};
  Surveyor surveyor(zeros.data(), packing);
  element.walk(zeros.data(), surveyor);
  if (!surveyor.is_flat || packing.numbers.empty()) return std::nullopt;
  const NumberType first = packing.numbers.begin()->second;
  if (first.bytes == dtype_size(first.dtype) && packing.numbers.size() * first.bytes == packing.size &&
      std::ranges::all_of(packing.numbers, [&](const auto& each) { return each.second == first; })) {
    packing.uniform = first;
  }
  return packing;
}

}  // namespace graph::trace
