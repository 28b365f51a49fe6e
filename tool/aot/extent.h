#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>

namespace graphlift::aot {

/// A size in generated C++: the expression that gives it, and the most that it can be.
struct Extent {
  Extent(std::int64_t size = 1) : text(std::to_string(size) + 'L'), most(static_cast<double>(size)) {}
  Extent(std::string expression, double bound) : text(std::move(expression)), most(bound) {}

  friend Extent operator*(const Extent& a, const Extent& b) { return {a.text + " * " + b.text, a.most * b.most}; }
  friend Extent operator+(const Extent& a, const Extent& b) {
    return {'(' + a.text + " + " + b.text + ')', a.most + b.most};
  }
  friend Extent operator-(const Extent& a, const Extent& b) { return {'(' + a.text + " - " + b.text + ')', a.most}; }
  friend Extent operator/(const Extent& a, const Extent& b) { return {'(' + a.text + " / (" + b.text + "))", a.most}; }
  friend Extent lesser(const Extent& a, const Extent& b) {
    return {"lesser(" + a.text + ", " + b.text + ')', std::min(a.most, b.most)};
  }
  friend std::ostream& operator<<(std::ostream& out, const Extent& size) { return out << size.text; }

  std::string text;
  double most;
};

}  // namespace graphlift::aot
