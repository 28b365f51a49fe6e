#include "kernels/elementwise.h"

#include <algorithm>
#include <array>

#include "core/parallel_for.h"
#include "kernels/strided.h"

namespace graph::kernels {
namespace {

using Lanes = std::array<Lane, RowWalk::kMaxArrays>;

/// In elements.
constexpr std::int64_t kGrain = 4096;

/// Each operand has one element, or all.
void map_one_row(RowKernel kernel, std::span<const Array* const> operands, Array& output) {
  char* const out = static_cast<char*>(const_cast<void*>(output.address()));
  const auto fill = [&](std::int64_t begin, std::int64_t end) {
    Lanes lanes;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool repeats = operands[i]->size() == 1;
      lanes[i] = {operands[i]->as<char>() + (repeats ? 0 : begin * dtype_size(operands[i]->dtype())), repeats, 0};
    }
    kernel(out + begin * dtype_size(output.dtype()), lanes.data(), end - begin, 1);
  };
  parallel::parallel_for(output.size(), kGrain, fill);
}

void map_broadcast_rows(RowKernel kernel, std::span<const Array* const> operands, Array& output) {
  std::array<Strides, RowWalk::kMaxArrays> strides{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    strides[i] = broadcast_strides(operands[i]->shape(), output.shape().size());
  }
  const RowWalk start(output.shape(), strides);
  char* const out = output.as_mutable<char>();
  const std::int64_t length = start.length();
  parallel::parallel_for(output.size() / length, kGrain / length + 1, [&](std::int64_t row, std::int64_t end) {
    RowWalk walk = start;
    for (walk.skip(row); row < end;) {
      Lanes lanes;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto bytes = static_cast<std::int64_t>(dtype_size(operands[i]->dtype()));
        lanes[i] = {operands[i]->as<char>() + walk.offset(i) * bytes, walk.step(i) == 0, walk.row_step(i)};
      }
      const std::int64_t rows = std::min(walk.even_rows(), end - row);
      kernel(out + row * length * dtype_size(output.dtype()), lanes.data(), length, rows);
      walk.skip(rows);
      row += rows;
    }
  });
}

}  // namespace

Array map_rows(RowKernel kernel, std::span<const Array* const> operands, DType dtype, const Shape& shape) {
  Array output(dtype, shape);
  const std::int64_t size = output.size();
  const auto is_plain = [size](const Array* operand) { return operand->size() == 1 || operand->size() == size; };
  if (size > 0) (std::ranges::all_of(operands, is_plain) ? map_one_row : map_broadcast_rows)(kernel, operands, output);
  return output;
}

Array map_rows(RowKernel kernel, std::span<const Array> operands, const Type& result) {
  std::array<const Array*, RowWalk::kMaxArrays> addresses{};
  for (std::size_t i = 0; i < operands.size(); ++i) addresses[i] = &operands[i];
  return map_rows(kernel, std::span(addresses).first(operands.size()), result.dtype, result.shape);
}

}  // namespace graph::kernels
