#include "core/shapes.h"

#include <algorithm>

#include "core/raise.h"

namespace graph::detail {

void require_valid_shape(std::string_view op, const Shape& shape) {
  // Zero dimensions are left out, so that no partial product of an empty shape overflows either.
  std::int64_t count = 1;
  for (const std::int64_t dimension : shape) {
    if (dimension < 0) raise(op, ": shape ", shape, " has a negative dimension");
    if (dimension > 0 && (__builtin_mul_overflow(count, dimension, &count) || count > kMaxElements)) {
      raise(op, ": shape ", shape, " has more than 2^40 elements");
    }
  }
}

Shape with_open_as(Shape shape, std::int64_t size) {
  for (std::int64_t& dimension : shape) {
    if (is_open(dimension)) dimension = size;
  }
  return shape;
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  const std::size_t skipped = result.size() - shorter.size();
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& size = result[skipped + axis];
    if (size == 1) size = shorter[axis];
    if (size != shorter[axis] && shorter[axis] != 1) return std::nullopt;
  }
  return result;
}

bool is_permutation(const Shape& axes, std::size_t rank) {
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (std::ranges::find(axes, static_cast<std::int64_t>(axis)) == axes.end()) return false;
  }
  return axes.size() == rank;
}

Shape without_unknown(std::string_view op, const Shape& wanted) {
  if (std::ranges::count(wanted, -1) > 1) raise(op, ": shape ", wanted, " has more than one -1");
  Shape shape = wanted;
  std::ranges::replace(shape, -1, 1);
  require_valid_shape(op, shape);
  return shape;
}

Shape resolve_reshape(std::string_view op, const Shape& from, const Shape& wanted) {
  Shape shape = without_unknown(op, wanted);
  std::int64_t* unknown = shape.begin() + (std::ranges::find(wanted, -1) - wanted.begin());
  const std::int64_t fixed = shape.elements();
  if (unknown != shape.end() && fixed > 0) *unknown = from.elements() / fixed;
  if (shape.elements() != from.elements() || (unknown != shape.end() && fixed == 0)) {
    raise(op, ": cannot arrange the ", from.elements(), " elements of shape ", from, " as ", wanted);
  }
  return shape;
}

}  // namespace graph::detail
