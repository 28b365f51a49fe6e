// Batches of row-major matrices. Each routine gives what the kernel of its op does, up to rounding. Like those,
// `solve` and `cholesky` compute in their own dtype, and the others in `double`.
#pragma once

#include "aot/freestanding/base.h"

namespace graphlift::freestanding {

/// `to -= factor * from`.
template <class T>
GRAPHLIFT_INLINE void subtract_multiple(T factor, const T* __restrict from, Size count, T* __restrict to) {
#pragma clang fp contract(fast)
  for (Size i = 0; i < count; ++i) to[i] -= factor * from[i];
}

template <class T>
GRAPHLIFT_INLINE T dot(const T* a, const T* b, Size count) {
#pragma clang fp contract(fast) reassociate(on)
  T sum = 0;
  for (Size i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

template <class T>
GRAPHLIFT_INLINE void fill_with_nan(T* to, Size count) {
  fill(to, count, static_cast<T>(__builtin_nanf("")));
}

/// LU with partial pivoting, in place. It calls `exchanged(row, pivot's row)` for each row. Products are rounded as in
/// eager code, so that a small matrix is singular in both or in neither.
template <class T, class Exchanged>
GRAPHLIFT_INLINE void eliminate(T* a, Size n, const Exchanged& exchanged) {
  for (Size step = 0; step < n; ++step) {
    Size best = step;
    for (Size i = step + 1; i < n; ++i) best = magnitude(a[i * n + step]) > magnitude(a[best * n + step]) ? i : best;
    exchanged(step, best);
    if (best != step) exchange_ranges(a + step * n, a + best * n, n);
    const T* __restrict const pivot = a + step * n;
    for (Size i = step + 1; i < n; ++i) {
      T* __restrict const row = a + i * n;
      const T factor = row[step] = pivot[step] != 0 ? row[step] / pivot[step] : row[step];
      for (Size j = step + 1; j < n; ++j) row[j] -= factor * pivot[j];
    }
  }
}

enum class Triangle : unsigned char { lower, unit_lower, upper };

/// Solves for `x[n, k]` in place.
template <Triangle kTriangle, class T>
GRAPHLIFT_INLINE void substitute(const T* __restrict a, T* __restrict x, Size n, Size k) {
  for (Size step = 0; step < n; ++step) {
    const Size i = kTriangle == Triangle::upper ? n - 1 - step : step, first = kTriangle == Triangle::upper ? i + 1 : 0;
    if (k == 1) {
      x[i] -= dot(a + i * n + first, x + first, step);
    } else {
      for (Size j = first; j < first + step; ++j) subtract_multiple(a[i * n + j], x + j * k, k, x + i * k);
    }
    for (Size j = 0; kTriangle != Triangle::unit_lower && j < k; ++j) x[i * k + j] /= a[i * n + i];
  }
}

template <class T>
GRAPHLIFT_INLINE void solve(const T* a, const T* b, T* x, Size batch, Size n, Size k, Scratch scratch) {
  T* const factors = scratch.take<T>(n * n);
  for (; batch > 0; --batch, a += n * n, b += n * k, x += n * k) {
    copy(a, n * n, factors);
    copy(b, n * k, x);
    eliminate(factors, n, [&](Size row, Size pivot) {
      if (row != pivot) exchange_ranges(x + row * k, x + pivot * k, k);
    });
    bool is_singular = false;
    for (Size i = 0; i < n; ++i) is_singular |= factors[i * n + i] == 0;
    substitute<Triangle::unit_lower>(factors, x, n, k);
    substitute<Triangle::upper>(factors, x, n, k);
    if (is_singular) fill_with_nan(x, n * k);
  }
}

template <Triangle kTriangle, class T>
GRAPHLIFT_INLINE void solve_triangular(const T* a, const T* b, T* x, Size batch, Size n, Size k, Scratch scratch) {
  double *const matrix = scratch.take<double>(n * n), *const sides = scratch.take<double>(n * k);
  for (; batch > 0; --batch, a += n * n, b += n * k, x += n * k) {
    copy(a, n * n, matrix);
    copy(b, n * k, sides);
    substitute<kTriangle>(matrix, sides, n, k);
    copy(sides, n * k, x);
  }
}

template <class T>
GRAPHLIFT_INLINE void cholesky(const T* __restrict a, T* __restrict lower, Size batch, Size n) {
  for (; batch > 0; --batch, a += n * n, lower += n * n) {
    fill(lower, n * n, T{0});
    for (Size j = 0; j < n; ++j) {
      const T square = a[j * n + j] - dot(lower + j * n, lower + j * n, j);
      if (square <= 0) {
        fill_with_nan(lower, n * n);
        break;
      }
      const T root = lower[j * n + j] = sizeof(T) == sizeof(float) ? __builtin_sqrtf(square) : __builtin_sqrt(square);
      for (Size i = j + 1; i < n; ++i) lower[i * n + j] = (a[i * n + j] - dot(lower + i * n, lower + j * n, j)) / root;
    }
  }
}

template <class T>
GRAPHLIFT_INLINE void lu(const T* a, T* packed, Size* pivots, Size batch, Size n, Scratch scratch) {
  auto* const factors = scratch.take<double>(n * n);
  for (; batch > 0; --batch, a += n * n, packed += n * n, pivots += n) {
    copy(a, n * n, factors);
    eliminate(factors, n, [&](Size row, Size pivot) { pivots[row] = pivot; });
    copy(factors, n * n, packed);
  }
}

GRAPHLIFT_INLINE void pivoted_rows(const Size* pivots, Size* rows, Size batch, Size n) {
  for (; batch > 0; --batch, pivots += n, rows += n) {
    for (Size i = 0; i < n; ++i) rows[i] = i;
    for (Size i = 0; i < n; ++i) exchange(rows[i], rows[pivots[i] < 0 ? 0 : lesser(pivots[i], n - 1)]);
  }
}

/// Divides elements by the power of two that brings the largest near 1, and returns its exponent.
inline int normalise(double* elements, Size count) {
  double largest = 0;
  for (Size i = 0; i < count; ++i) largest = magnitude(elements[i]) > largest ? magnitude(elements[i]) : largest;
  // Squares and products of such numbers are in range as they are.
  if (!__builtin_isfinite(largest) || (largest > 0x1p-64 && largest < 0x1p64)) return 0;
  int exponent = 0;
  __builtin_frexp(largest, &exponent);
  for (Size i = 0; i < count; ++i) elements[i] = __builtin_ldexp(elements[i], -exponent);
  return exponent;
}

GRAPHLIFT_INLINE double scaled(double x, int exponent) { return exponent == 0 ? x : __builtin_ldexp(x, exponent); }

/// The exponents are summed apart, so that only the whole product can leave the range.
template <class T>
GRAPHLIFT_INLINE void det(const T* a, T* result, Size batch, Size n, Scratch scratch) {
  auto* const factors = scratch.take<double>(n * n);
  for (; batch > 0; --batch, a += n * n) {
    double mantissa = 1;
    int exponent = 0;
    copy(a, n * n, factors);
    eliminate(factors, n, [&](Size row, Size pivot) { mantissa = row == pivot ? mantissa : -mantissa; });
    for (Size i = 0; i < n; ++i) {
      exponent += normalise(factors + i * n + i, 1);
      mantissa *= factors[i * n + i];
      exponent += normalise(&mantissa, 1);
    }
    *result++ = static_cast<T>(mantissa == 0 ? 0 : scaled(mantissa, exponent));
  }
}

/// Householder's QR of a column-major matrix, in place and in LAPACK's form.
struct Reflections {
  GRAPHLIFT_INLINE Reflections(Size m, Size n, Scratch& scratch)
      : rows(m), columns(n), elements(scratch.take<double>(m * n)), weights(scratch.take<double>(n)) {}

  GRAPHLIFT_INLINE double* column(Size j) const { return elements + j * rows; }

  template <class T>
  GRAPHLIFT_INLINE void load(const T* a, double sign) const {
    for (Size j = 0; j < columns; ++j) {
      for (Size i = 0; i < rows; ++i) column(j)[i] = sign * a[i * columns + j];
    }
  }

  GRAPHLIFT_INLINE void reflect(Size step, double* vector) const {
    if (weights[step] == 0) return;
    const double* const tail = column(step) + step + 1;
    const double part = weights[step] * (vector[step] + dot(tail, vector + step + 1, rows - step - 1));
    vector[step] -= part;
    subtract_multiple(part, tail, rows - step - 1, vector + step + 1);
  }

  GRAPHLIFT_INLINE void factorise() const {
    for (Size step = 0; step < lesser(rows, columns); ++step) {
      double* const own = column(step) + step;
      const double first = own[0], rest = dot(own + 1, own + 1, rows - step - 1);
      weights[step] = 0;
      if (rest <= __DBL_MIN__) continue;
      const double length = __builtin_sqrt(first * first + rest), diagonal = first >= 0 ? -length : length;
      for (Size i = 1; i < rows - step; ++i) own[i] /= first - diagonal;
      own[0] = diagonal;
      weights[step] = (diagonal - first) / diagonal;
      for (Size j = step + 1; j < columns; ++j) reflect(step, column(j));
    }
  }

  /// Writes `count` columns of the complete Q, from `first` on. `vector` is room for one.
  template <class T>
  GRAPHLIFT_INLINE void store_q(Size first, Size count, double* vector, T* q) const {
    for (Size j = 0; j < count; ++j) {
      fill(vector, rows, 0.0);
      vector[first + j] = 1;
      for (Size step = lesser(first + j + 1, columns); step-- > 0;) reflect(step, vector);
      for (Size i = 0; i < rows; ++i) q[i * count + j] = static_cast<T>(vector[i]);
    }
  }

  Size rows, columns;
  double *elements, *weights;
};

template <class T>
GRAPHLIFT_INLINE void qr(const T* a, T* q, T* r, Size batch, Size m, Size n, Scratch scratch) {
  const Reflections parts(m, n, scratch);
  auto* const vector = scratch.take<double>(m);
  int* const exponents = scratch.take<int>(n);
  for (const Size k = lesser(m, n); batch > 0; --batch, a += m * n, q += m * k, r += k * n) {
    parts.load(a, 1);
    for (Size j = 0; j < n; ++j) exponents[j] = normalise(parts.column(j), m);
    parts.factorise();
    parts.store_q(0, k, vector, q);
    for (Size i = 0; i < k; ++i) {
      for (Size j = 0; j < n; ++j) r[i * n + j] = static_cast<T>(j < i ? 0 : scaled(parts.column(j)[i], exponents[j]));
    }
  }
}

template <class T>
GRAPHLIFT_INLINE void complement(const T* q, T* rest, Size batch, Size m, Size n, Scratch scratch) {
  const Reflections parts(m, n, scratch);
  auto* const vector = scratch.take<double>(m);
  for (; batch > 0; --batch, q += m * n, rest += m * (m - n)) {
    parts.load(q, -1);
    parts.factorise();
    parts.store_q(n, m - n, vector, rest);
  }
}

}  // namespace graphlift::freestanding
