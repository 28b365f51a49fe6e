#include "graph/shape.hpp"

#include <algorithm>
#include <ostream>

#include "core/raise.h"
#include "core/shapes.h"

namespace graph {

void Shape::push_back(std::int64_t dimension) { insert(rank_, dimension); }

void Shape::insert(std::size_t axis, std::int64_t dimension) {
  if (rank_ == kMaxRank) detail::raise("a shape has at most ", kMaxRank, " dimensions");
  if (axis > rank_) detail::raise("cannot insert axis ", axis, " into shape ", *this);
  std::copy_backward(begin() + axis, end(), end() + 1);
  dimensions_[axis] = dimension;
  ++rank_;
}

void Shape::erase(std::size_t axis) {
  if (axis >= rank_) detail::raise("cannot erase axis ", axis, " of shape ", *this);
  std::copy(begin() + axis + 1, end(), begin() + axis);
  --rank_;
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  out << '[';
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    out << (axis > 0 ? ", " : "");
    detail::is_open(shape[axis]) ? out << '?' : out << shape[axis];
  }
  return out << ']';
}

}  // namespace graph
