// Eigenvalues and singular values, by Jacobi's rotations in `double`. Vectors get the signs that the kernels give them.
// A matrix that is not finite, or that does not converge, gives NaN throughout.
#pragma once

#include "aot/freestanding/factorisations.h"

namespace graphlift::freestanding {

inline constexpr int kMostSweeps = 60;
inline constexpr double kEpsilon = __DBL_EPSILON__;

struct Columns {
  GRAPHLIFT_INLINE Columns(Size m, Size n, Scratch& scratch)
      : rows(m), count(n), elements(scratch.take<double>(m * n)) {}

  GRAPHLIFT_INLINE double* operator[](Size j) const { return elements + j * rows; }
  GRAPHLIFT_INLINE double norm() const { return __builtin_sqrt(dot(elements, elements, rows * count)); }
  GRAPHLIFT_INLINE void set_identity() const {
    fill(elements, rows * count, 0.0);
    for (Size j = 0; j < count; ++j) (*this)[j][j] = 1;
  }
  GRAPHLIFT_INLINE void exchange_columns(Size a, Size b) const {
    if (a != b) exchange_ranges((*this)[a], (*this)[b], rows);
  }

  /// Whether the first element of a column that is nearly its largest is negative.
  bool points_down(Size j) const {
    double largest = 0;
    for (Size i = 0; i < rows; ++i) largest = __builtin_fmax(largest, magnitude((*this)[j][i]));
    Size leader = 0;
    while (magnitude((*this)[j][leader]) < 0.99 * largest) ++leader;
    return (*this)[j][leader] < 0;
  }
  void turn(Size j) const {
    for (Size i = 0; i < rows; ++i) (*this)[j][i] = 0 - (*this)[j][i];
  }

  template <class T>
  GRAPHLIFT_INLINE void store_row_major(T* to) const {
    for (Size i = 0; i < rows; ++i) {
      for (Size j = 0; j < count; ++j) *to++ = static_cast<T>((*this)[j][i]);
    }
  }

  Size rows, count;
  double* elements;
};

/// The one that makes `[[first, mixed], [mixed, second]]` diagonal.
struct Rotation {
  GRAPHLIFT_INLINE Rotation(double first, double second, double mixed) {
    const double ratio = (second - first) / (2 * mixed);
    const double tangent = __builtin_copysign(1, ratio) / (magnitude(ratio) + __builtin_sqrt(1 + ratio * ratio));
    cosine = 1 / __builtin_sqrt(1 + tangent * tangent);
    sine = tangent * cosine;
  }

  GRAPHLIFT_INLINE void apply(double* a, double* b, Size count, Size stride = 1) const {
    for (Size i = 0; i < count * stride; i += stride) {
      const double x = a[i], y = b[i];
      a[i] = cosine * x - sine * y;
      b[i] = sine * x + cosine * y;
    }
  }

  double cosine, sine;
};

/// Calls `rotates(p, q)` for all pairs, until none does. Returns whether that came about.
template <class Rotates>
GRAPHLIFT_INLINE bool sweep(Size n, const Rotates& rotates) {
  for (int sweeps = 0; sweeps < kMostSweeps; ++sweeps) {
    bool has_rotated = false;
    for (Size p = 0; p < n; ++p) {
      for (Size q = p + 1; q < n; ++q) has_rotated |= rotates(p, q);
    }
    if (!has_rotated) return true;
  }
  return false;
}

/// Makes a symmetric matrix diagonal, and ascending.
inline bool diagonalise(const Columns a, const Columns vectors, double* values) {
  const Size n = a.rows;
  const int exponent = normalise(a.elements, n * n);
  const double negligible = kEpsilon * kEpsilon * a.norm();
  if (!__builtin_isfinite(negligible)) return false;
  vectors.set_identity();
  const bool converges = sweep(n, [&](Size p, Size q) {
    if (magnitude(a[p][q]) <= negligible) return false;
    const Rotation rotation(a[p][p], a[q][q], a[p][q]);
    rotation.apply(a[p], a[q], n);
    rotation.apply(a.elements + p, a.elements + q, n, n);
    rotation.apply(vectors[p], vectors[q], n);
    a[p][q] = a[q][p] = 0;
    return true;
  });
  for (Size j = 0; j < n; ++j) values[j] = scaled(a[j][j], exponent);
  for (Size j = 0; j < n; ++j) {
    Size least = j;
    for (Size i = j; i < n; ++i) least = values[i] < values[least] ? i : least;
    exchange(values[j], values[least]);
    vectors.exchange_columns(j, least);
    if (vectors.points_down(j)) vectors.turn(j);
  }
  return converges;
}

/// It reads the lower triangle.
template <class T>
GRAPHLIFT_INLINE void eigh(const T* a, T* values, Size batch, Size n, Scratch scratch, T* vectors = nullptr) {
  const Columns matrix(n, n, scratch), basis(n, n, scratch);
  auto* const found = scratch.take<double>(n);
  for (Size item = 0; item < batch; ++item, a += n * n) {
    for (Size i = 0; i < n; ++i) {
      for (Size j = 0; j <= i; ++j) matrix[i][j] = matrix[j][i] = a[i * n + j];
    }
    if (!diagonalise(matrix, basis, found)) {
      fill_with_nan(found, n);
      fill_with_nan(basis.elements, n * n);
    }
    copy(found, n, values + item * n);
    if (vectors != nullptr) basis.store_row_major(vectors + item * n * n);
  }
}

/// Makes a column the unit vector that is orthogonal to those before it, from the axis that they cover least.
inline void complete(const Columns u, Size j) {
  Size axis = 0;
  double least = 2;
  for (Size i = 0; i < u.rows; ++i) {
    double covered = 0;
    for (Size earlier = 0; earlier < j; ++earlier) covered += u[earlier][i] * u[earlier][i];
    axis = covered < least ? i : axis;
    least = lesser(least, covered);
  }
  fill(u[j], u.rows, 0.0);
  u[j][axis] = 1;
  for (Size pass = 0; pass < 2 * j; ++pass)
    subtract_multiple(dot(u[pass % j], u[j], u.rows), u[pass % j], u.rows, u[j]);
}

/// Turns a matrix with no more columns than rows into its left vectors. The values descend.
inline bool orthogonalise(const Columns u, const Columns v, double* values) {
  const int exponent = normalise(u.elements, u.rows * u.count);
  const double negligible = kEpsilon / 64 * u.norm(), tolerance = kEpsilon * (2 + __builtin_sqrt(u.rows));
  if (!__builtin_isfinite(negligible)) return false;
  const auto length = [&](Size j) { return __builtin_sqrt(dot(u[j], u[j], u.rows)); };
  v.set_identity();
  const bool converges = sweep(u.count, [&](Size p, Size q) {
    const double first = length(p), second = length(q), mixed = dot(u[p], u[q], u.rows);
    if (lesser(first, second) <= negligible || magnitude(mixed) <= tolerance * first * second) return false;
    const Rotation rotation(first * first, second * second, mixed);
    rotation.apply(u[p], u[q], u.rows);
    rotation.apply(v[p], v[q], v.rows);
    return true;
  });
  for (Size j = 0; j < u.count; ++j) values[j] = length(j);
  for (Size j = 0; j < u.count; ++j) {
    Size largest = j;
    for (Size i = j; i < u.count; ++i) largest = values[i] > values[largest] ? i : largest;
    exchange(values[j], values[largest]);
    u.exchange_columns(j, largest);
    v.exchange_columns(j, largest);
    if (values[j] <= negligible) complete(u, j);
    const double own = length(j);
    for (Size i = 0; i < u.rows; ++i) u[j][i] /= own;
    values[j] = scaled(values[j], exponent);
  }
  return converges;
}

/// The thin factors of one matrix at a time.
struct Svd {
  GRAPHLIFT_INLINE Svd(Size m, Size n, Scratch& scratch)
      : least(lesser(m, n)), u(m, least, scratch), v(n, least, scratch), values(scratch.take<double>(least)) {}

  template <class T>
  GRAPHLIFT_INLINE void compute(const T* a) const {
    const bool is_tall = u.rows >= v.rows;
    for (Size i = 0; i < u.rows; ++i) {
      for (Size j = 0; j < v.rows; ++j) (is_tall ? u[j][i] : v[i][j]) = *a++;
    }
    // The three lie end to end.
    if (!orthogonalise(is_tall ? u : v, is_tall ? v : u, values))
      return fill_with_nan(u.elements, (u.rows + v.rows + 1) * least);
    for (Size j = 0; j < least; ++j) {
      if (!u.points_down(j)) continue;
      u.turn(j);
      v.turn(j);
    }
  }

  Size least;
  Columns u, v;
  double* values;
};

template <class T>
GRAPHLIFT_INLINE void svd(const T* a, T* values, Size batch, Size m, Size n, Scratch scratch, T* u = nullptr,
                          T* vh = nullptr) {
  const Svd parts(m, n, scratch);
  for (Size item = 0; item < batch; ++item) {
    parts.compute(a + item * m * n);
    copy(parts.values, parts.least, values + item * parts.least);
    if (u == nullptr) continue;
    parts.u.store_row_major(u + item * m * parts.least);
    copy(parts.v.elements, n * parts.least, vh + item * n * parts.least);
  }
}

template <class T>
GRAPHLIFT_INLINE void pinv(const T* a, const T* tolerances, T* inverse, Size batch, Size m, Size n, Scratch scratch) {
  const Svd parts(m, n, scratch);
  auto* const row = scratch.take<double>(m);
  for (Size item = 0; item < batch && parts.least > 0; ++item) {
    parts.compute(a + item * m * n);
    const double limit = __builtin_fmax(tolerances[item] * parts.values[0], 0);
    for (Size i = 0; i < n; ++i, inverse += m) {
      fill(row, m, 0.0);
      // NaN passes this test.
      for (Size j = 0; j < parts.least && !(parts.values[j] <= limit); ++j)
        subtract_multiple(-parts.v[j][i] / parts.values[j], parts.u[j], m, row);
      copy(row, m, inverse);
    }
  }
}

}  // namespace graphlift::freestanding
