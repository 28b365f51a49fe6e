// Eigen's matrices and arrays. One of fixed size is a built-in array of its coefficients, and any other is like a
// `std::vector` of them, whose rows and columns belong to the host unless it is a vector. This includes nothing of
// Eigen's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "graph/detail/matrix.hpp"
#include "graph/staging/arrays.hpp"
#include "graph/staging/sizes.hpp"

namespace graph::staging {

template <class T>
concept DenseMatrix = std::is_same_v<T, typename T::PlainObject> && Numeric<typename T::Scalar> && requires(T& matrix) {
  T::MaxRowsAtCompileTime;
  matrix.data();
};

template <class M>
inline constexpr detail::MatrixType kMatrixType = detail::MatrixType::of<M>();
template <class M>
inline constexpr bool kIsDynamicVector = kMatrixType<M>.is_vector() && !kMatrixType<M>.is_fixed();

template <class M>
using Coefficient = std::conditional_t<std::is_const_v<M>, const typename M::Scalar, typename M::Scalar>;

/// Of a matrix of fixed size.
template <class M>
auto& as_array(M& matrix) {
  using Array = Coefficient<M>[static_cast<std::size_t>(kMatrixType<M>.rows * kMatrixType<M>.columns)];
  return *reinterpret_cast<Array*>(matrix.data());
}

template <DenseMatrix M>
struct LibraryWalk<M> {
  using T = typename M::Scalar;

  template <class Twins>
  static void walk(Reach<Twins> reach, const M& matrix, Walker& walker) {
    if constexpr (kMatrixType<M>.is_fixed()) {
      staging::walk(reach, staging::as_array(matrix), walker);
    } else {
      const void* const address = __builtin_addressof(matrix);
      if constexpr (!kIsDynamicVector<M>) {
        walker.structure(address, static_cast<std::uint64_t>(matrix.rows()));
        walker.structure(address, static_cast<std::uint64_t>(matrix.cols()));
      }
      const auto count = static_cast<std::size_t>(matrix.size());
      if (!walker.sequence({address, walk_at<void, M>, matrix.data(), count, array_element<T>(), assign})) return;
      walker.structure(address, count);
      staging::walk_elements(reach, matrix.data(), count, Elements::Storage::separate, walker);
    }
  }

  static void assign(void* address, const void* first, std::size_t count, std::size_t /*capacity*/) {
    M& matrix = *static_cast<M*>(address);
    if constexpr (kIsDynamicVector<M>) matrix.resize(static_cast<std::ptrdiff_t>(count));
    std::copy_n(static_cast<const T*>(first), count, matrix.data());
  }
};

/// Gives a new local array the elements of a tensor. It has as many, unless it is a vector whose size is staged.
void set_numbers(Object array, const Tensor& numbers);
/// Fails the runs in which the size is negative.
void require_size(const Offset& size);

struct MatrixSize {
  Offset rows, columns;
};

template <class M>
MatrixSize size_of_matrix(const M& matrix) {
  if constexpr (kIsDynamicVector<M>) {
    const Offset length = cast<std::ptrdiff_t>(length_of(Object::of(matrix)));
    return kMatrixType<M>.columns == 1 ? MatrixSize{length, 1} : MatrixSize{1, length};
  } else {
    if constexpr (!kMatrixType<M>.is_fixed()) staging::intact(staging::inspected<void>(matrix));
    return {matrix.rows(), matrix.cols()};
  }
}

template <class M>
Offset count_of(const MatrixSize& size) {
  if constexpr (kMatrixType<M>.is_vector()) return kMatrixType<M>.columns == 1 ? size.rows : size.columns;
  return size.rows * size.columns;
}

template <class M>
Offset matrix_count(const M& matrix) {
  return staging::count_of<M>(staging::size_of_matrix(matrix));
}

/// In the order of storage.
template <class M>
Coefficient<M>& coefficient(M& matrix, const Offset& index) {
  if constexpr (kMatrixType<M>.is_fixed()) {
    return staging::items(staging::as_array(matrix))[index];
  } else {
    return *staging::as_pointer<Coefficient<M>>(element_of(Object::of(matrix), index));
  }
}

template <class M>
Coefficient<M>& coefficient(M& matrix, const Offset& row, const Offset& column) {
  const MatrixSize size = staging::size_of_matrix(matrix);
  require_index(row, cast<std::size_t>(size.rows));
  require_index(column, cast<std::size_t>(size.columns));
  return staging::coefficient(matrix,
                              kMatrixType<M>.is_row_major ? row * size.columns + column : column * size.rows + row);
}

template <class M>
Coefficient<M>* matrix_data(M& matrix) {
  return staging::as_pointer<Coefficient<M>>(first_of(Object::of(matrix)));
}

/// In the order of storage.
template <class M>
auto coefficients(M& matrix) {
  return staging::span_of<std::span<Coefficient<M>>>(staging::matrix_data(matrix),
                                                     cast<std::size_t>(staging::matrix_count(matrix)));
}

// Making matrices. The sizes are those that Eigen's functions take: none, a vector's, or the rows and the columns.

template <class M>
MatrixSize matrix_size(std::initializer_list<Offset> sizes) {
  for (const Offset& size : sizes) require_size(size);
  if (sizes.size() == 2) return {sizes.begin()[0], sizes.begin()[1]};
  if (sizes.size() == 0) return {kMatrixType<M>.rows, kMatrixType<M>.columns};
  return kMatrixType<M>.columns == 1 ? MatrixSize{*sizes.begin(), 1} : MatrixSize{1, *sizes.begin()};
}

/// Writes the bytes of a new local, of which the trace has nothing yet.
template <class M>
void start_matrix(M& matrix, const MatrixSize& size, typename M::Scalar value = {}) {
  if constexpr (!kMatrixType<M>.is_fixed()) matrix.resize(host(size.rows), host(size.columns));
  std::fill_n(matrix.data(), matrix.size(), value);
}

/// `to_eigen<M>(x)`.
template <class M>
Held<M> to_matrix(const Tensor& x) {
  const Tensor stored = detail::in_storage_order(x, kMatrixType<M>);
  const Offset outer = size_of(stored, 0), inner = size_of(stored, 1);
  const MatrixSize size = kMatrixType<M>.is_row_major ? MatrixSize{outer, inner} : MatrixSize{inner, outer};
  Held<M> matrix;
  if (!kIsDynamicVector<M> || !has_staged_size(Object::of(matrix.object), cast<std::size_t>(count_of<M>(size))))
    staging::start_matrix(matrix.object, size);
  set_numbers(Object::of(matrix.object), stored);
  return Held<M>(moving, matrix.object);
}

template <class M>
Held<M> filled_matrix(const MatrixSize& size, const Number<typename M::Scalar>& value) {
  Held<M> matrix;
  const Object object = Object::of(matrix.object);
  if (const Length count = cast<std::size_t>(count_of<M>(size));
      kIsDynamicVector<M> && has_staged_size(object, count)) {
    make_room(object, count, /*doubles=*/false);
    set_size(object, count);
    fill_from(object, 0, Object::of(Held<typename M::Scalar>(value).object));
  } else if (value.scalar().staged == nullptr) {
    staging::start_matrix(matrix.object, size, host(value));
  } else {
    staging::start_matrix(matrix.object, size);
    set_numbers(object, broadcast_to(staging::tensor(value), {matrix.object.size()}));
  }
  return Held<M>(moving, matrix.object);
}

template <class M>
Held<M> identity_matrix(const MatrixSize& size) {
  Held<M> matrix;
  staging::start_matrix(matrix.object, size);
  for (std::ptrdiff_t i = 0; i < std::min(matrix.object.rows(), matrix.object.cols()); ++i) matrix.object(i, i) = 1;
  return Held<M>(moving, matrix.object);
}

/// `matrix << a, b, c`: it goes through the coefficients row by row.
template <class M>
struct Listing {
  Listing next(const Number<typename M::Scalar>& value) const {
    const Offset columns = staging::size_of_matrix(matrix).columns;
    staging::at(kMatrixType<M>.is_vector() ? staging::coefficient(matrix, position)
                                           : staging::coefficient(matrix, position / columns, position % columns)) =
        value;
    return {matrix, position + 1};
  }

  M& matrix;
  Offset position = 0;
};

template <class M>
Listing<M> listing(M& matrix) {
  return {matrix};
}

template <class M>
Held<M> listed_matrix(const MatrixSize& size, std::initializer_list<Number<typename M::Scalar>> values) {
  Held<M> matrix = staging::filled_matrix<M>(size, {});
  std::ptrdiff_t position = 0;
  for (const auto& value : values) Listing<M>{matrix.object, position++}.next(value);
  return Held<M>(moving, matrix.object);
}

/// `setZero` and its like. `make` gives the new value for a size.
template <class M, class Make>
M& set_matrix(M& matrix, std::initializer_list<Offset> sizes, const Make& make) {
  return staging::assign(matrix,
                         make(sizes.size() == 0 ? staging::size_of_matrix(matrix) : matrix_size<M>(sizes)).object);
}

template <class M>
M& fill_matrix(M& matrix, std::initializer_list<Offset> sizes, const Number<typename M::Scalar>& value) {
  return staging::set_matrix(matrix, sizes, [&](const MatrixSize& size) { return filled_matrix<M>(size, value); });
}

template <class M>
M& set_identity(M& matrix, std::initializer_list<Offset> sizes) {
  return staging::set_matrix(matrix, sizes, identity_matrix<M>);
}

// Matrices as tensors.

/// The coefficients in the order of storage.
template <class M>
Tensor stored_tensor(const M& matrix) {
  if constexpr (kIsInstance<M, Held>) {
    return staging::stored_tensor(matrix.object);
  } else if constexpr (kMatrixType<M>.is_fixed()) {
    return staging::tensor_of(staging::items(staging::as_array(matrix)));
  } else {
    return staging::tensor_of(staging::items(staging::coefficients(matrix).object));
  }
}

template <class M>
Tensor arranged(const Tensor& stored, const MatrixSize& size) {
  if constexpr (kMatrixType<M>.is_vector()) return expand_dims(stored, kMatrixType<M>.columns == 1 ? 1 : 0);
  const std::ptrdiff_t rows = host(size.rows), columns = host(size.columns);
  return kMatrixType<M>.is_row_major ? reshape(stored, {rows, columns}) : transpose(reshape(stored, {columns, rows}));
}

/// With two axes, as every operand of an expression has.
template <class M>
Tensor matrix_tensor(const M& matrix) {
  if constexpr (kIsInstance<M, Held>) {
    return staging::matrix_tensor(matrix.object);
  } else {
    return staging::arranged<M>(staging::stored_tensor(matrix), staging::size_of_matrix(matrix));
  }
}

/// Eigen keeps the coefficients if their number stays.
template <class M>
void resize_matrix(M& matrix, std::initializer_list<Offset> sizes) {
  const MatrixSize size = matrix_size<M>(sizes);
  if (!host(count_of<M>(size) == staging::matrix_count(matrix))) {
    staging::assign(matrix, filled_matrix<M>(size, {}).object);
  } else if constexpr (!kMatrixType<M>.is_vector()) {
    staging::assign(matrix, to_matrix<M>(staging::arranged<M>(staging::stored_tensor(matrix), size)).object);
  }
}

/// The left side of a move assignment, which Eigen makes a swap.
template <class M>
struct Exchanging {
  M& operator=(M& other) const {  // NOLINT(misc-unconventional-assign-operator): stands for the matrix.
    staging::swap_objects(matrix, other);
    return matrix;
  }
  M& matrix;
};
template <class M>
Exchanging<M> exchanging(M& matrix) {
  return {matrix};
}

/// Throws if the object is the caller's.
void require_spendable(const void* object);

/// The source of a move assignment that has such matrices inside. It may then only be assigned to.
template <class T>
Held<T> spent(T& source) {
  require_spendable(__builtin_addressof(source));
  Held<T> value = staging::moved(source);
  mark_moved(Object::of(source), /*is_real=*/false, empty_at<T>);
  return value;
}

/// The left side of `+=` and its like. As an operator, it has the right side evaluated first.
template <class M>
struct MatrixUpdate {
  M& operator=(const Tensor& operand) const {  // NOLINT(misc-unconventional-assign-operator): stands for the matrix.
    return staging::assign(matrix, to_matrix<M>(combine(staging::matrix_tensor(matrix), operand)).object);
  }

  M& matrix;
  Tensor (*combine)(const Tensor&, const Tensor&);
};

template <class M>
MatrixUpdate<M> matrix_update(M& matrix, Tensor (*combine)(const Tensor&, const Tensor&)) {
  return {matrix, combine};
}

/// Eigen's arithmetic on tensors of two axes. A number is a weak scalar.
namespace dense {

Tensor sum(const Tensor& a, const Tensor& b);
Tensor difference(const Tensor& a, const Tensor& b);
Tensor product(const Tensor& a, const Tensor& b);
Tensor quotient(const Tensor& a, const Tensor& b);
Tensor matrix_product(const Tensor& a, const Tensor& b);
Tensor cross(const Tensor& a, const Tensor& b);
Tensor dot(const Tensor& a, const Tensor& b);
Tensor squared_norm(const Tensor& x);
Tensor norm(const Tensor& x);
Tensor normalized(const Tensor& x);
Tensor trace(const Tensor& x);

}  // namespace dense

template <class M>
void normalize_matrix(M& matrix) {
  staging::assign(matrix, to_matrix<M>(dense::normalized(staging::matrix_tensor(matrix))).object);
}

}  // namespace graph::staging
