#pragma once

#include "graph/tensor.hpp"

namespace graph {

namespace detail {
struct VariableAccess;
}

/// A shared handle to a mutable tensor of fixed dtype and shape. Copies of a handle see one another's writes, and any
/// function may write it. A value of a lower or the same kind (bool < integer < float) is converted, and a scalar
/// fills.
class Variable {
 public:
  explicit Variable(const Tensor& initial);
  Variable(const Variable& other) noexcept;
  /// Makes this a handle to the other's tensor.
  Variable& operator=(const Variable& other) noexcept;
  ~Variable();

  Tensor value() const;
  operator Tensor() const { return value(); }
  DType dtype() const { return value().dtype(); }
  Shape shape() const { return value().shape(); }
  std::int64_t shape(HostInt axis) const { return value().shape(axis); }

  // The handle stays as it is, so these are `const`.
  const Variable& assign(const Tensor& value) const;
  const Variable& operator+=(const Tensor& other) const;
  const Variable& operator-=(const Tensor& other) const;
  const Variable& operator*=(const Tensor& other) const;
  const Variable& operator/=(const Tensor& other) const;

 private:
  friend struct detail::VariableAccess;
  struct Shared;

  // Not a pointer, or `Variable(0)` would come here.
  explicit Variable(Shared& shared) noexcept : shared_(&shared) {}

  Shared* shared_;
};

namespace detail {

struct VariableAccess {
  static const Tensor& tensor(const Variable& variable);
  /// A variable whose tensor is still empty.
  static Variable blank();
  /// A further handle to the variable that `tensor` belongs to.
  static Variable owning(const Tensor& tensor);
};

}  // namespace detail
}  // namespace graph
