#include "kernels/substitution.h"

#include <array>

#include "core/block_allocator.h"
#include "core/parallel_for.h"
#include "kernels/factorisations.h"

namespace graph::kernels {
namespace {

using Size = std::int64_t;

/// More repay a copy of the triangle, and a blocked algorithm.
constexpr Size kMostSides = 4;
constexpr Size kElementsPerPiece = 8192;

template <class T>
double dot(const T* row, const double* known, Size count) {
  constexpr Size kLanes = 8;
  std::array<double, kLanes> sums{};
  Size at = 0;
  for (; at + kLanes <= count; at += kLanes) {
    for (Size lane = 0; lane < kLanes; ++lane) sums[lane] += row[at + lane] * known[at + lane];
  }
  double total = 0;
  for (const double sum : sums) total += sum;
  for (; at < count; ++at) total += row[at] * known[at];
  return total;
}

template <class T>
void substitute(bool is_lower, const T* triangles, const T* sides, T* out, const Shape& shape) {
  const Size n = shape[shape.size() - 2], columns = shape.back();
  parallel::parallel_for(shape.elements() / n, kElementsPerPiece / (n * n) + 1, [&](Size begin, Size end) {
    detail::BlockVector<double> x(static_cast<std::size_t>(n));
    for (Size system = begin; system < end; ++system) {
      const Size first = system / columns * n * columns + system % columns;
      for (Size step = 0; step < n; ++step) {
        const Size i = is_lower ? step : n - 1 - step, known = is_lower ? 0 : i + 1;
        const T* row = triangles + (system / columns * n + i) * n;
        x[i] = (sides[first + i * columns] - dot(row + known, x.data() + known, step)) / row[i];
        out[first + i * columns] = static_cast<T>(x[i]);
      }
    }
  });
}

}  // namespace

ir::Array solve_triangle(bool is_lower, std::span<const ir::Array> operands, const ir::Type& result) {
  if (result.shape.back() > kMostSides || result.shape.elements() == 0) {
    return factorise(is_lower ? Factorisation::solve_lower : Factorisation::solve_upper, operands, result);
  }
  ir::Array output(result.dtype, result.shape);
  const auto solve = [&]<class T>(T) {
    substitute(is_lower, operands[0].as<T>(), operands[1].as<T>(), output.as_mutable<T>(), result.shape);
  };
  result.dtype == f32 ? solve(float{}) : solve(double{});
  return output;
}

}  // namespace graph::kernels
