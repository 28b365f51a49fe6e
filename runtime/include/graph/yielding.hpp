// Parameters for functions that yield to a program's own. Argument-dependent lookup finds every function of `graph`, so
// a new `tan` must not take, or make ambiguous, the calls of a program that has one. Such a function is declared
//
//   template <class = void> Tensor tan(const TensorArgument& x);
//
// and defined, in its source file, as `template <> Tensor tan(const TensorArgument& x) { ... }`. The conversion makes
// it a worse match for a tensor than any function or template of the program's, and as a template it loses a tie.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "graph/slice.hpp"
#include "graph/tensor.hpp"
#include "graph/variable.hpp"

namespace graph {

/// A tensor, a variable or a number.
class TensorArgument : public Tensor {
 public:
  using Tensor::Tensor;
  TensorArgument(const Tensor& x) : Tensor(x) {}
  TensorArgument(const Variable& variable) : Tensor(variable.value()) {}
};

/// The same, or `none`.
class OptionalTensor : public Tensor {
 public:
  using Tensor::Tensor;
  OptionalTensor(const Tensor& x) : Tensor(x) {}
  OptionalTensor(const Variable& variable) : Tensor(variable.value()) {}
  OptionalTensor(None /*none*/) : is_given_(false) {}

  bool is_given() const { return is_given_; }

 private:
  bool is_given_ = true;
};

/// A setting, such as an axis or a dtype, or `none`.
template <class T>
class Setting {
 public:
  constexpr Setting(None /*none*/) {}
  template <class Given>
    requires std::is_convertible_v<Given, T>
  constexpr Setting(Given value) : value_(value), is_given_(true) {}

  constexpr bool is_given() const { return is_given_; }
  constexpr T value_or(T otherwise) const { return is_given_ ? value_ : otherwise; }

 private:
  T value_ = T(0);
  bool is_given_ = false;
};

/// One axis, a list of them, or `none` for all.
class Axes {
 public:
  Axes(None /*none*/) : are_all_(true) {}
  template <class T>
    requires std::is_convertible_v<T, HostInt>
  Axes(T axis) : listed_{HostInt(axis)} {}
  Axes(std::initializer_list<HostInt> axes) : listed_(axes) {}
  Axes(const Shape& axes) : listed_(axes) {}
  template <std::integral T>
  Axes(const std::vector<T>& axes) : listed_(axes) {}

  bool are_all() const { return are_all_; }
  const Shape& listed() const { return listed_; }

 private:
  Shape listed_;
  bool are_all_ = false;
};

}  // namespace graph
