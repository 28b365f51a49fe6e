#include "kernels/power.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/elementwise.h"
#include "kernels/scalar.h"
#include "kernels/series.h"
#include "kernels/series_arithmetic.h"

namespace graph::kernels {
namespace {

constexpr std::int64_t kBlock = 128;
using Block = std::array<double, kBlock>;

/// Those that `Power` computes without `pow`.
bool is_simple(double exponent) { return exponent == 2 || exponent == 3 || exponent == -1 || exponent == 0.5; }

template <class T>
void fill_block(T* __restrict out, const Block& x, const Block& y, std::int64_t count) {
  with_wide_vectors([&](auto width) {
    if constexpr (width() > 16) {
      const Series<double, Computation<double, true>> series({});
      for (std::int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(series.power(x[i], y[i], dtype_of<T>()));
    }
  });
  for (std::int64_t i = 0; i < count; ++i) {
    if (!std::isfinite(x[i]) || !std::isfinite(y[i]) || is_simple(y[i]))
      out[i] = Power{}(static_cast<T>(x[i]), static_cast<T>(y[i]));
  }
}

template <class T>
void power_rows(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows) {
  const bool has_one_exponent = lanes[1].repeats && (rows == 1 || lanes[1].row_step == 0);
  if (has_one_exponent && is_simple(*lanes[1].row<T>(0))) return binary_row<T, Power>(output, lanes, length, rows);
  std::array<Block, 2> operands;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t first = 0; first < length; first += kBlock) {
      const std::int64_t count = std::min(kBlock, length - first);
      for (std::size_t i = 0; i < operands.size(); ++i) {
        const T* elements = lanes[i].row<T>(row);
        lanes[i].repeats ? std::fill_n(operands[i].data(), count, *elements)
                         : std::copy_n(elements + first, count, operands[i].data());
      }
      fill_block(static_cast<T*>(output) + row * length + first, operands[0], operands[1], count);
    }
  }
}

}  // namespace

Array evaluate_power(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (!is_floating(result.dtype) || result.shape.elements() <= kMostExactElements || vector_bytes() == 16) {
    return evaluate_elementwise<2, kNumbers, Power>(operands, attributes, result);
  }
  return map_rows(result.dtype == f32 ? power_rows<float> : power_rows<double>, operands, result);
}

}  // namespace graph::kernels
