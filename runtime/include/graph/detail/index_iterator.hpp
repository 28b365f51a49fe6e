#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace graph::detail {

/// Yields `source[0]`, `source[1]`, ... by value, each as the source is when it is reached.
template <class Source, class Value>
class IndexIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = Value;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Value;

  IndexIterator() = default;
  IndexIterator(const Source& source, std::uint64_t index) : source_(&source), index_(index) {}

  Value operator*() const { return (*source_)[index_]; }
  IndexIterator& operator++() {
    ++index_;
    return *this;
  }
  IndexIterator operator++(int) { return {*source_, index_++}; }
  bool operator==(const IndexIterator& other) const { return index_ == other.index_; }

 private:
  const Source* source_ = nullptr;
  std::uint64_t index_ = 0;
};

}  // namespace graph::detail
