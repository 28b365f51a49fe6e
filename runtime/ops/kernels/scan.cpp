// Primitives that turn each line along an axis into one as long.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "ops/kernels/primitive.h"
#include "ops/kernels/scalar.h"
#include "ops/kernels/strided.h"

namespace graph::kernels {
namespace {

template <Domain kDomain>
Type infer_scan(const Use& use) {
  use.require_operands(1);
  use.require_axis();
  return {use.require_dtype(kDomain), use.operands[0].shape};
}

Array cumsum(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const AroundAxis around(result.shape, attributes.axis);
  with_dtype_in<kNumbers>(result.dtype, [&]<class T>(T) {
    const T* x = operands[0].as<T>();
    T* out = output.as_mutable<T>();
    for (std::int64_t line = 0; line < around.lines(); ++line) {
      Accumulator<T> total = 0;
      for (std::int64_t i = 0, at = around.line_start(line); i < around.size; ++i, at += around.inner) {
        total = Add{}(total, Accumulator<T>{x[at]});
        out[at] = static_cast<T>(total);
      }
    }
  });
  return output;
}

Type infer_argsort(const Use& use) { return {i64, infer_scan<kAnyDType>(use).shape}; }

/// An integer that orders as the element does, so that one sort serves every dtype.
template <class T>
std::uint64_t sort_key(T x) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(x)) return ~std::uint64_t{0};
    const auto bits = std::bit_cast<std::uint64_t>(x == 0 ? 0.0 : double{x});
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  } else {
    return static_cast<std::uint64_t>(x) ^ (std::is_signed_v<T> ? kSign : 0);
  }
}

Array argsort(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(i64, result.shape);
  if (output.size() == 0) return output;
  auto* out = output.as_mutable<std::int64_t>();
  const AroundAxis around(result.shape, attributes.axis);
  // Positions break ties, which makes the sort stable.
  std::vector<std::pair<std::uint64_t, std::int64_t>> entries(static_cast<std::size_t>(around.size));
  for (std::int64_t line = 0; line < around.lines(); ++line) {
    const std::int64_t start = around.line_start(line);
    detail::with_dtype(operands[0].dtype(), [&]<class T>(T) {
      const T* x = operands[0].as<T>() + start;
      for (std::int64_t i = 0; i < around.size; ++i) entries[i] = {sort_key(x[i * around.inner]), i};
    });
    std::ranges::sort(entries);
    for (std::int64_t i = 0; i < around.size; ++i) out[start + i * around.inner] = entries[i].second;
  }
  return output;
}

constexpr std::array kPrimitives{
    primitive<Op::cumsum, infer_scan<kNumbers>>("cumsum", cumsum),
    primitive<Op::argsort, infer_argsort>("argsort", argsort),
};

}  // namespace

std::span<const Primitive> scan_primitives() { return kPrimitives; }

}  // namespace graph::kernels
