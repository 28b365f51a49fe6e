#include "primitives/nn/pooling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/parallel_for.h"
#include "kernels/domain.h"
#include "kernels/vectors.h"
#include "kernels/windows.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::ops {

Op max_pool_op() {
  static const Op kOp = ir::op_named("max_pool");
  return kOp;
}

Op max_pool_positions_op() {
  static const Op kOp = ir::op_named("max_pool_positions");
  return kOp;
}

}  // namespace graph::ops

namespace graph::kernels {
namespace {

using namespace ops;
using Size = std::int64_t;

void max_pool_vjp(autodiff::VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand x = s.operand(0), positions = apply(max_pool_positions_op(), s.attributes, x);
    std::array operands{filled(0, dtype(g), {count(shape(x))}), flatten(positions), flatten(g)};
    return reshape(apply_all(Op::scatter_add, operands), shape(x));
  });
}

std::vector<Operand> max_pool_jvp(const autodiff::JvpContext& c) {
  return {apply(Op::gather, {}, flatten(c.tangents[0]), apply(max_pool_positions_op(), c.attributes, c.operands[0]))};
}

/// The items are more images.
std::vector<Operand> batch_pool(const batching::BatchContext& c) {
  const Dims item = c.item_shape(0);
  const Operand images =
      reshape(c.operands[0], detail::with_dimension(item, 0, combined(Op::multiply, c.items, item[0])));
  const Operand all = apply(c.op, c.attributes, images);
  const Operand apart = reshape(all, c.with_items(detail::with_dimension(shape(all), 0, item[0])));
  return {c.op == max_pool_op() ? apart : map(Op::remainder, apart, value_of(count(item)))};
}

template <bool kGivesPositions>
Type infer_pool(const Use& use) {
  use.require_operands(1);
  const Shape &window = use.attributes.shape, &steps = use.attributes.axes;
  const std::size_t axes = window.size();
  Shape shape = use.operands[0].shape;
  use.require(axes >= 1 && axes <= 3 && shape.size() == axes + 2 && steps.size() == 2 * axes,
              "a window, a stride and a padding for each of one to three axes");
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const Size stride = steps[axis], padding = steps[axes + axis];
    use.require(window[axis] > 0 && window[axis] <= kLongestStep && stride > 0 && stride <= kLongestStep &&
                    padding >= 0 && padding <= window[axis] / 2,
                "windows that each hold an element");
    Size& size = shape[axis + 2];
    if (is_open(size)) continue;
    use.require(size > 0 && size + 2 * padding >= window[axis], "room for a window");
    size = (size + 2 * padding - window[axis]) / stride + 1;
  }
  const DType dtype = use.require_dtype(kNumbers);
  return {kGivesPositions ? i64 : dtype, shape};
}

Dims pool_sizes(SizeUse& use) {
  Dims sizes = infer_pool<false>({"max_pool", std::array{Type{f32, use.operands[0].erased()}}, use.attributes}).shape;
  std::copy_n(use.operands[0].begin(), 2, sizes.begin());
  return sizes;
}

/// Calls `found(position)` with the winner of each window of one plane, in order.
template <class T, class Found>
void search_plane(const T* plane, const Windows& w, const Windows::Sizes& padding, const Found& found) {
  Windows::Sizes low, high;
  const auto enter = [&](std::size_t axis, Size step) {
    const Size start = step * w.stride[axis] - padding[axis];
    low[axis] = std::max<Size>(start, 0);
    high[axis] = std::min(start + w.window[axis], w.input[axis]);
  };
  for (Size line = 0; line < w.output[0] * w.output[1]; ++line) {
    enter(0, line / w.output[1]);
    enter(1, line % w.output[1]);
    for (Size step = 0; step < w.output[2]; ++step) {
      enter(2, step);
      Size winner = (low[0] * w.input[1] + low[1]) * w.input[2] + low[2], first_nan = -1;
      T best = plane[winner];
      for (Size i = low[0]; i < high[0]; ++i) {
        for (Size j = low[1]; j < high[1]; ++j) {
          const Size row = (i * w.input[1] + j) * w.input[2];
          for (Size at = row + low[2]; at < row + high[2]; ++at) {
            if (std::isnan(plane[at]) && first_nan < 0) [[unlikely]]
              first_nan = at;
            // As a product, since a branch here would be mispredicted half of the time.
            winner += (at - winner) * static_cast<Size>(plane[at] > best);
            best = std::max(best, plane[at]);
          }
        }
      }
      found(first_nan < 0 ? winner : first_nan);
    }
  }
}

/// The winners' values alone, a row at a time. As in `search_plane`, the first NaN or the first of ties wins.
template <class T>
GRAPH_IN_LOOP inline void pool_plane(const T* plane, const Windows& w, const Windows::Sizes& padding, T* out) {
  const auto offer = [](T* __restrict best, const T* __restrict from, Size count, auto stride) GRAPH_IN_LOOP {
    GRAPH_OFTEN_SHORT
    for (Size i = 0; i < count; ++i) {
      const T next = from[i * stride];
      best[i] = next <= best[i] || std::isnan(best[i]) ? best[i] : next;
    }
  };
  const Size length = w.output[2], stride = w.stride[2];
  std::fill_n(out, Windows::count(w.output), -std::numeric_limits<T>::infinity());
  for (Size tap = 0; tap < Windows::count(w.window); ++tap) {
    const Size x = tap % w.window[2] - padding[2], first = x < 0 ? (stride - 1 - x) / stride : 0;
    const Size count = std::min(length, (w.input[2] - x + stride - 1) / stride) - first;
    const Size top = tap / w.window[2] % w.window[1] - padding[1];
    for (Size i = 0, z = tap / w.window[2] / w.window[1] - padding[0]; i < w.output[0]; ++i, z += w.stride[0]) {
      for (Size j = 0, y = top; j < w.output[1]; ++j, y += w.stride[1]) {
        if (count <= 0 || z < 0 || z >= w.input[0] || y < 0 || y >= w.input[1]) continue;
        T* const best = out + (i * w.output[1] + j) * length + first;
        const T* const from = plane + (z * w.input[1] + y) * w.input[2] + x + first * stride;
        stride == 1   ? offer(best, from, count, Width<1>{})
        : stride == 2 ? offer(best, from, count, Width<2>{})
                      : offer(best, from, count, stride);
      }
    }
  }
}

template <bool kGivesPositions>
Array pool(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const std::size_t axes = attributes.shape.size();
  const Windows w{Windows::sizes(operands[0].shape().end(), axes), Windows::sizes(result.shape.end(), axes),
                  Windows::sizes(attributes.shape.end(), axes), Windows::sizes(attributes.axes.begin() + axes, axes)};
  const Windows::Sizes padding = Windows::sizes(attributes.axes.end(), axes, 0);
  constexpr Size kElementsPerPiece = 4096, kShortestRow = 8;
  const Size each = Windows::count(w.input);
  with_dtype_in<kNumbers>(operands[0].dtype(), [&]<class T>(T) {
    const T* const all = operands[0].as<T>();
    auto* const out = output.as_mutable<std::conditional_t<kGivesPositions, Size, T>>();
    parallel::parallel_for(result.shape[0] * result.shape[1], kElementsPerPiece / each + 1, [&](Size begin, Size end) {
      auto* next = out + begin * Windows::count(w.output);
      for (Size first = begin * each; first < end * each; first += each) {
        if constexpr (!kGivesPositions && std::is_floating_point_v<T>) {
          if (w.output[2] >= kShortestRow) {
            with_wide_vectors<32>([&](auto) { pool_plane(all + first, w, padding, next); });
            next += Windows::count(w.output);
            continue;
          }
        }
        search_plane(all + first, w, padding, [&](Size winner) {
          if constexpr (kGivesPositions) {
            *next++ = first + winner;
          } else {
            *next++ = all[first + winner];
          }
        });
      }
    });
  });
  return output;
}

const OpFamily kPoolingOps{
    {.name = "max_pool",
     .attributes = {.shape = true, .axes = "steps"},
     .type_rule = infer_pool<false>,
     .size_rule = pool_sizes,
     .evaluate = pool<false>,
     .vjp = {Reads::operands, max_pool_vjp},
     .jvp = max_pool_jvp,
     .batch = batch_pool},
    {.name = "max_pool_positions",
     .attributes = {.shape = true, .axes = "steps"},
     .type_rule = infer_pool<true>,
     .size_rule = pool_sizes,
     .evaluate = pool<true>,
     .vjp = kZeroGradient,
     .batch = batch_pool},
};

}  // namespace
}  // namespace graph::kernels
