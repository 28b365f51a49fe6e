#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "graph/tensor.hpp"

namespace graph {

namespace detail {
struct ListAccess;
}

/// A sequence of tensors that may grow and shrink under a tensor's control, in amortised constant time. It is a value,
/// like a tensor. Its tensors may differ in shape; in a graph function they share a dtype and a number of axes. Weak
/// ones take the dtype of the others.
class TensorList {
 public:
  using Iterator = detail::IndexIterator<TensorList, Tensor>;

  TensorList();
  TensorList(std::initializer_list<Tensor> tensors);
  TensorList(const TensorList& other) = default;
  TensorList& operator=(const TensorList& other) & = default;
  /// These leave the other list empty.
  TensorList(TensorList&& other) noexcept;
  TensorList& operator=(TensorList&& other) & noexcept;
  ~TensorList() = default;

  std::int64_t size() const;
  bool empty() const { return size() == 0; }

  void push_back(const Tensor& x);
  /// Throws when the list is empty.
  void pop_back();
  void clear();

  /// The index is an integer, or an integer tensor of one element. A negative one counts from the end, and one out of
  /// range throws. `list[i] = x` replaces that tensor.
  Tensor operator[](const Tensor& index) const&;
  Element operator[](const Tensor& index) &;
  Tensor front() const&;
  Element front() &;
  Tensor back() const&;
  Element back() &;

  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, static_cast<std::uint64_t>(size())}; }

 private:
  friend struct detail::ListAccess;

  Element element(const char* op, const Tensor& index);

  /// The tensors along axis 0, with room to spare on any axis.
  Tensor rows_;
  /// The shape of each. It has no rows as long as each fills its place.
  Tensor extents_;
  Tensor size_;
  /// Holds the tensors instead, once eager code has mixed dtypes or numbers of axes.
  std::vector<Tensor> mixed_;
};

/// Throws for an empty list, and for tensors of different shapes.
Tensor stack(const TensorList& list, HostInt axis = 0);

namespace detail {

struct ListAccess {
  static auto& rows(auto& list) { return list.rows_; }
  static auto& extents(auto& list) { return list.extents_; }
  static auto& size(auto& list) { return list.size_; }
  static auto& mixed(auto& list) { return list.mixed_; }
};

}  // namespace detail

}  // namespace graph
