#include "ops/kernels/elementwise.h"

#include <array>

#include "ops/kernels/strided.h"

namespace graph::kernels {

Array map_rows(RowKernel kernel, std::span<const Array> operands, const Type& result) {
  Array output(result.dtype, result.shape);
  const std::int64_t size = result.shape.elements();
  if (size == 0) return output;
  auto* next = output.as_mutable<char>();

  std::array<Lane, RowWalk::kMaxArrays> lanes{};
  bool one_row = true;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::int64_t own = operands[i].size();
    lanes[i] = {operands[i].data(), own == 1};
    one_row = one_row && (own == 1 || own == size);
  }
  if (one_row) {
    kernel(next, lanes.data(), size);
    return output;
  }

  std::array<Strides, RowWalk::kMaxArrays> strides{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    strides[i] = broadcast_strides(operands[i].shape(), result.shape.size());
  }
  for (RowWalk walk(result.shape, strides); !walk.done(); walk.next()) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const std::size_t skipped = static_cast<std::size_t>(walk.offset(i)) * dtype_size(operands[i].dtype());
      lanes[i] = {operands[i].as<char>() + skipped, walk.step(i) == 0};
    }
    kernel(next, lanes.data(), walk.length());
    next += static_cast<std::size_t>(walk.length()) * dtype_size(result.dtype);
  }
  return output;
}

}  // namespace graph::kernels
