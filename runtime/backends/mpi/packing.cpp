#include "backends/mpi/packing.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace graph::backends::mpi {
namespace {

using Kind = Collective::Kind;

/// As `max` does: NaN wins, and 0 beats -0.
template <class T>
bool is_beaten(Kind kind, T first, T second) {
  const auto a = +first, b = +second;
  if constexpr (std::is_floating_point_v<decltype(a)>) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
    if (a == b) return std::signbit(a) == (kind == Kind::all_max);
  }
  return kind == Kind::all_max ? a < b : b < a;
}

template <class T>
T sum_of(T first, T second) {
  using Computed = decltype(+first);
  if constexpr (std::is_integral_v<Computed>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<Computed>>(+first) + +second);
  } else {
    return static_cast<T>(first + second);
  }
}

}  // namespace

void reduce(Kind kind, DType dtype, void* first, const void* second, std::size_t count) {
  detail::with_dtype(dtype, [&]<class T>(T /*model*/) {
    T* a = static_cast<T*>(first);
    const T* b = static_cast<const T*>(second);
    if (kind == Kind::all_max || kind == Kind::all_min) {
      for (std::size_t i = 0; i < count; ++i) a[i] = is_beaten(kind, a[i], b[i]) ? b[i] : a[i];
    } else {
      for (std::size_t i = 0; i < count; ++i) a[i] = sum_of(a[i], b[i]);
    }
  });
}

void Packing::lay_out(const Call& call) {
  const Kind kind = call.collective.kind;
  sums_ = kind == Kind::all_sum || kind == Kind::sum_scatter || kind == Kind::sum_to_root;
  runs_.clear();
  offsets_.clear();
  const auto run_of = [&](const Array& tensor) {
    return std::ranges::find(runs_, travels_as(tensor.dtype()), &Run::dtype);
  };
  for (const Array& tensor : call.tensors) {
    auto run = run_of(tensor);
    if (run == runs_.end()) run = runs_.insert(run, {travels_as(tensor.dtype()), 0, 0});
    offsets_.push_back(run->count * dtype_size(run->dtype));
    run->count += static_cast<std::size_t>(tensor.size()) * (is_complex(tensor.dtype()) ? 2 : 1);
  }
  bytes_ = 0;
  for (Run& run : runs_) {
    run.offset = bytes_;
    bytes_ += (run.count * dtype_size(run.dtype) + 7) / 8 * 8;
  }
  for (std::size_t i = 0; i < offsets_.size(); ++i) offsets_[i] += run_of(call.tensors[i])->offset;
}

void Packing::pack(std::span<const Array> tensors, std::byte* buffer) const {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Array& tensor = tensors[i];
    if (tensor.size() == 0) continue;
    if (!is_widened(tensor.dtype())) {
      std::memcpy(buffer + offsets_[i], tensor.data(), tensor.bytes());
      continue;
    }
    detail::with_dtype(tensor.dtype(), [&]<class T>(T /*model*/) {
      std::copy_n(tensor.as<T>(), tensor.size(), reinterpret_cast<float*>(buffer + offsets_[i]));
    });
  }
}

void Packing::unpack(const std::byte* buffer, Part from, std::span<Array> results, Part to) const {
  for (std::size_t i = 0; i < results.size(); ++i) {
    Array& result = results[i];
    const std::size_t count = static_cast<std::size_t>(result.size()) / to.of, bytes = result.bytes() / to.of;
    if (count == 0) continue;
    if (!is_widened(result.dtype())) {
      std::memcpy(result.as_mutable<std::byte>() + to.index * bytes, buffer + offsets_[i] + from.index * bytes, bytes);
      continue;
    }
    const float* sums = reinterpret_cast<const float*>(buffer + offsets_[i]) + from.index * count;
    detail::with_dtype(result.dtype(), [&]<class T>(T /*model*/) {
      std::transform(sums, sums + count, result.as_mutable<T>(), [](float sum) { return static_cast<T>(sum); });
    });
  }
}

}  // namespace graph::backends::mpi
