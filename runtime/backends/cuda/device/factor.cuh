// Factorisations. A block takes a matrix at a time, and all of its threads must come here.
#pragma once

#include "backends/cuda/device/base.cuh"

namespace graph::backends::gpu {

/// Has the block's threads share `count` calls, and waits for all.
template <class Body>
__forceinline__ void together(Index count, Body body) {
#pragma unroll 1
  for (Index i = threadIdx.x; i < count; i += blockDim.x) body(i);
  __syncthreads();
}

/// Eliminates with partial pivoting, in the `n` by `n` matrix `a` and the `n` by `k` matrix `x`. False if singular.
template <class T>
bool solve_in_place(T* a, T* x, Index n, Index k) {
  const Index width = n + k;
  const auto at = [&](Index row, Index column) -> T& {
    return column < n ? a[row * n + column] : x[row * k + column - n];
  };
  for (Index step = 0; step < n; ++step) {
    Index pivot = step;
    for (Index row = step + 1; row < n; ++row) {
      if (Abs{}(at(row, step)) > Abs{}(at(pivot, step))) pivot = row;
    }
    const bool is_singular = at(pivot, step) == 0;
    __syncthreads();
    if (is_singular) return false;
    together(width - step, [&](Index i) {
      const T upper = at(step, step + i);
      at(step, step + i) = at(pivot, step + i);
      at(pivot, step + i) = upper;
    });
    const Index rest = width - step - 1;
    together((n - step - 1) * rest, [&](Index i) {
      const Index row = step + 1 + i / rest, column = step + 1 + i % rest;
      at(row, column) -= at(row, step) / at(step, step) * at(step, column);
    });
  }
  for (Index step = n - 1; step >= 0; --step) {
    together(k, [&](Index i) { x[step * k + i] /= a[step * n + step]; });
    together(step * k, [&](Index i) { x[i] -= a[i / k * n + step] * x[step * k + i % k]; });
  }
  return true;
}

/// `work` has room for every left-hand matrix. The loads take offsets.
template <class T, class Left, class Right>
__forceinline__ void solve(Team team, Index batch, Index n, Index k, Left left, Right right, T* work, T* result) {
#pragma unroll 1
  for (Index matrix = team.block; matrix < batch; matrix += team.blocks) {
    T *a = work + matrix * n * n, *x = result + matrix * n * k;
    together(n * n, [&](Index i) { a[i] = left(matrix * n * n + i); });
    together(n * k, [&](Index i) { x[i] = right(matrix * n * k + i); });
    if (!solve_in_place(a, x, n, k)) together(n * k, [&](Index i) { x[i] = not_a_number<T>(); });
  }
}

/// Factors the lower triangle. False unless it is positive definite.
template <class T>
bool cholesky_in_place(T* a, Index n) {
  for (Index step = 0; step < n; ++step) {
    const T diagonal = a[step * n + step];
    __syncthreads();
    if (!(diagonal > 0)) return false;
    const T root = Sqrt{}(diagonal);
    together(n - step, [&](Index i) {
      T& element = a[(step + i) * n + step];
      element = i == 0 ? root : element / root;
    });
    const Index rest = n - step - 1;
    together(rest * rest, [&](Index i) {
      const Index row = step + 1 + i / rest, column = step + 1 + i % rest;
      if (column <= row) a[row * n + column] -= a[row * n + step] * a[column * n + step];
    });
  }
  return true;
}

template <class T, class Load>
__forceinline__ void cholesky(Team team, Index batch, Index n, Load load, T* result) {
#pragma unroll 1
  for (Index matrix = team.block; matrix < batch; matrix += team.blocks) {
    T* a = result + matrix * n * n;
    together(n * n, [&](Index i) { a[i] = i % n <= i / n ? load(matrix * n * n + i) : T{0}; });
    if (!cholesky_in_place(a, n)) together(n * n, [&](Index i) { a[i] = not_a_number<T>(); });
  }
}

}  // namespace graph::backends::gpu
