#pragma once

#include <cstdint>
#include <iosfwd>
#include <type_traits>
#include <vector>

#include "graph/detail/contents.hpp"
#include "graph/detail/index_iterator.hpp"
#include "graph/device.hpp"
#include "graph/dtype.hpp"
#include "graph/shape.hpp"
#include "graph/slice.hpp"

namespace graph {

class Element;
class Tensor;
class TensorList;

namespace detail {

struct TensorAccess;
struct IndexedPart;

/// What converts to a weak scalar: arithmetic types and unscoped enums.
template <class T>
concept PlainNumber = std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class T>
Array number_array(T number) {
  if constexpr (std::is_enum_v<T>) {
    return Array::scalar(+number);
  } else {
    return Array::scalar(number);
  }
}

template <ComplexNumber Z>
constexpr DType dtype_of_complex() {
  return complex_dtype(dtype_of<typename Z::value_type>());
}

/// Of an array of that dtype.
template <ComplexNumber Z>
Z complex_element(const Array& array, std::int64_t index) {
  const auto* parts = array.as<Stored<typename Z::value_type>>() + 2 * index;
  return {parts[0], parts[1]};
}

}  // namespace detail

/// An end or the length of a window: any integer, or an integer tensor of one element. It is for parameters alone,
/// since it refers to the tensor.
class WindowBound {
 public:
  template <class T>
    requires std::is_convertible_v<T, HostInt> && (std::is_scalar_v<T> || std::is_same_v<T, HostInt>)
  WindowBound(T number) : number_(HostInt(number)) {}
  WindowBound(const Tensor& tensor) : tensor_(&tensor) {}

 private:
  friend struct detail::TensorAccess;

  std::int64_t number_ = 0;
  const Tensor* tensor_ = nullptr;
};

/// An n-dimensional array, as a value: a copy never sees later writes to the original.
class Tensor {
 public:
  using Iterator = detail::IndexIterator<Tensor, Tensor>;

  /// An empty tensor. It can be copied and assigned; any other use throws.
  Tensor();
  /// A weak scalar, which takes the dtype of an ordinary tensor beside it.
  template <detail::PlainNumber T>
  Tensor(T number) : Tensor(Adopt{}, {detail::number_array(number), nullptr, true}) {}
  template <detail::ComplexNumber Z>
  Tensor(const Z& z)
      : Tensor(Adopt{}, {detail::Array::complex_scalar(static_cast<double>(z.real()), static_cast<double>(z.imag()),
                                                       detail::dtype_of_complex<Z>()),
                         nullptr, true}) {}
  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(const Tensor& other) &;
  Tensor& operator=(Tensor&& other) & noexcept;
  ~Tensor();

  DType dtype() const;
  Shape shape() const;
  /// A negative axis counts from the end.
  std::int64_t shape(HostInt axis) const;
  int ndim() const;
  /// The number of elements.
  std::int64_t size() const;
  Device device() const;
  Tensor to(Device device) const;

  /// The only element, converted as by `static_cast`. A float that is out of an integer's range saturates.
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  T item() const {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(item<std::underlying_type_t<T>>());
    } else {
      const detail::Array array = only_element("item", dtype_of<T>());
      return static_cast<T>(*array.as<detail::Stored<T>>());
    }
  }
  template <detail::ComplexNumber Z>
  Z item() const {
    return detail::complex_element<Z>(only_element("item", detail::dtype_of_complex<Z>()), 0);
  }
  /// Every element in row-major order, converted as by `item`.
  template <class T>
    requires std::is_arithmetic_v<T>
  std::vector<T> to_vector() const {
    const detail::Array array = elements(dtype_of<T>());
    const auto* first = array.as<detail::Stored<T>>();
    return std::vector<T>(first, first + array.size());
  }
  template <detail::ComplexNumber Z>
  std::vector<Z> to_vector() const {
    const detail::Array array = elements(detail::dtype_of_complex<Z>());
    std::vector<Z> all;
    all.reserve(static_cast<std::size_t>(array.size()));
    for (std::int64_t i = 0; i < array.size(); ++i) all.push_back(detail::complex_element<Z>(array, i));
    return all;
  }
  /// Whether the only element is not zero.
  explicit operator bool() const;

  /// Indexes axis 0 by an integer, by each element of an integer tensor, or by a mask. Negative indices count from the
  /// end.
  Tensor operator[](const Tensor& index) const&;
  Element operator[](const Tensor& index) &;
  /// The same on another axis.
  Tensor at(HostInt axis, const Tensor& index) const&;
  Element at(HostInt axis, const Tensor& index) &;
  /// A window of `length` positions along an axis.
  Tensor at(HostInt axis, const Tensor& start, WindowBound length) const&;
  Element at(HostInt axis, const Tensor& start, WindowBound length) &;
  /// NumPy's `x[...]`, of integers, tensors of them, masks, slices, `ellipsis` and `new_axis`.
  template <detail::Indexlike... Indices>
  Tensor operator()(const Indices&... indices) const& {
    return selected({detail::Index(indices)...});
  }
  template <detail::Indexlike... Indices>
  Element operator()(const Indices&... indices) &;

  /// Iteration over axis 0.
  Iterator begin() const;
  Iterator end() const;

  /// An ordinary tensor keeps its dtype, unless the operand is of a higher kind (bool < integer < float < complex).
  Tensor& operator+=(const Tensor& other) &;
  Tensor& operator-=(const Tensor& other) &;
  Tensor& operator*=(const Tensor& other) &;
  Tensor& operator/=(const Tensor& other) &;
  Tensor& operator%=(const Tensor& other) &;
  Tensor& operator&=(const Tensor& other) &;
  Tensor& operator|=(const Tensor& other) &;
  Tensor& operator^=(const Tensor& other) &;
  Tensor& operator<<=(const Tensor& other) &;
  Tensor& operator>>=(const Tensor& other) &;
  Tensor& operator++() &;
  Tensor& operator--() &;
  Tensor operator++(int) &;
  Tensor operator--(int) &;

 private:
  friend struct detail::TensorAccess;
  friend class Element;
  struct Adopt {
    explicit Adopt() = default;
  };

  Tensor(Adopt, detail::Contents&& contents);
  detail::Array only_element(const char* op, DType dtype) const;
  detail::Array elements(DType dtype) const;
  Tensor selected(std::initializer_list<detail::Index> indices) const;
  Element selected_place(std::initializer_list<detail::Index> indices);

  detail::Contents contents_;
};

/// What indexing a non-const tensor gives: a copy of that part, which knows where it came from.
/// Assigning to the unnamed one (`x[i] = v`) writes into `x`, in its dtype. A named one is a tensor of its own.
class Element : public Tensor {
 public:
  /// From a number, for `c ? x[i] : 0`.
  using Tensor::Tensor;
  /// A copy does not write into the original's tensor.
  Element(const Element& other) : Tensor(other) {}
  Element(Element&& other) noexcept : Tensor(static_cast<Tensor&&>(other)) {}
  ~Element();

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): `&&` overloads beside those of `Tensor`.
  Element& operator=(const Element& other) &;
  /// A template, so that a number, which converts to both parameter types, is not ambiguous.
  template <class = void>
  Element& operator=(const Tensor& value) & {
    Tensor::operator=(value);
    return *this;
  }
  Element&& operator=(const Tensor& value) &&;

  using Tensor::operator[], Tensor::at, Tensor::operator();
  Element operator[](const Tensor& index) &&;
  Element at(HostInt axis, const Tensor& index) &&;
  Element at(HostInt axis, const Tensor& start, WindowBound length) &&;
  template <detail::Indexlike... Indices>
  Element operator()(const Indices&... indices) && {
    return selected_within({detail::Index(indices)...});
  }

  using Tensor::operator+=, Tensor::operator-=, Tensor::operator*=, Tensor::operator/=, Tensor::operator%=,
      Tensor::operator&=, Tensor::operator|=, Tensor::operator^=, Tensor::operator<<=, Tensor::operator>>=,
      Tensor::operator++, Tensor::operator--;
  Element&& operator+=(const Tensor& other) &&;
  Element&& operator-=(const Tensor& other) &&;
  Element&& operator*=(const Tensor& other) &&;
  Element&& operator/=(const Tensor& other) &&;
  Element&& operator%=(const Tensor& other) &&;
  Element&& operator&=(const Tensor& other) &&;
  Element&& operator|=(const Tensor& other) &&;
  Element&& operator^=(const Tensor& other) &&;
  Element&& operator<<=(const Tensor& other) &&;
  Element&& operator>>=(const Tensor& other) &&;
  Element&& operator++() &&;
  Element&& operator--() &&;
  Tensor operator++(int) &&;
  Tensor operator--(int) &&;
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  friend class Tensor;
  friend class TensorList;

  Element(detail::Contents part, detail::IndexedPart&& place);
  Element(const Tensor& part, detail::IndexedPart&& place);
  detail::IndexedPart place();
  Element selected_within(std::initializer_list<detail::Index> indices);

  detail::IndexedPart* place_ = nullptr;  ///< Owned. Null for a copy.
};

template <detail::Indexlike... Indices>
Element Tensor::operator()(const Indices&... indices) & {
  return selected_place({detail::Index(indices)...});
}

void swap(Tensor& a, Tensor& b) noexcept;
void swap(Element&& a, Element&& b);  // NOLINT(performance-noexcept-swap): the shapes may not fit.
void swap(Element&& a, Tensor& b);
void swap(Tensor& a, Element&& b);

/// Prints `3`, `true` or `[[1, 2], [3, 4]]`, each element as the stream would. Over 1000 elements are abbreviated.
std::ostream& operator<<(std::ostream& out, const Tensor& x);

}  // namespace graph
