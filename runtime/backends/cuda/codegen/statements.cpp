#include "backends/cuda/codegen/statements.h"

#include <utility>

#include "backends/cuda/codegen/text.h"

namespace graph::backends::gpu {

std::string Statements::let(std::string_view type, const std::string& value) {
  const auto [entry, is_new] = names_.try_emplace(text(type, ' ', value), text('t', names_.size()));
  if (is_new) text_ += text("const ", type, ' ', entry->second, " = ", value, ";\n");
  return entry->second;
}

std::string Statements::take() {
  names_.clear();
  return std::exchange(text_, {});
}

std::string Statements::scaled_sum(const std::string& a, std::int64_t factor, const std::string& b) {
  if (a == "0") return b;
  if (factor == 1 && b == "0") return a;
  return let("Index", text(a, factor == 1 ? "" : text(" * (Index)", factor), b == "0" ? "" : " + " + b));
}

std::string Statements::offset_of(const Point& point) {
  if (!point.offset.empty()) return point.offset;
  std::string offset = "0";
  for (std::size_t axis = 0; axis < point.shape.size(); ++axis) {
    offset = scaled_sum(offset, point.shape[axis], point.coordinates[axis]);
  }
  return offset;
}

// Runs of axes with equal products are converted apart from one another, which spares most divisions.
Point Statements::reshaped(const Point& point, const Shape& shape) {
  Point result{shape, std::vector<std::string>(shape.size(), "0"), point.offset};
  std::size_t from = 0;
  for (std::size_t to = 0; to < shape.size();) {
    const std::size_t first = to;
    std::int64_t have = 1, want = shape[to++];
    std::string rest = "0";
    while (have != want) {
      if (have > want) {
        want *= shape[to++];
      } else {
        rest = scaled_sum(rest, point.shape[from], point.coordinates[from]);
        have *= point.shape[from++];
      }
    }
    for (std::size_t axis = to - 1; axis > first && rest != "0"; --axis) {
      if (shape[axis] == 1) continue;
      result.coordinates[axis] = let("Index", text(rest, " % ", shape[axis]));
      rest = let("Index", text(rest, " / ", shape[axis]));
    }
    if (shape[first] > 1) result.coordinates[first] = rest;
  }
  return result;
}

}  // namespace graph::backends::gpu
