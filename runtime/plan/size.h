#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace graph::plan {

/// A polynomial in *symbols*, which are the 0-d `i64` values that name open dimensions. A dimension, a stride or a
/// count is a single product, such as `64 * batch * length`. Sums come up as the limits of an index.
class Size {
 public:
  struct Product {
    std::int64_t factor;
    std::vector<const ir::Value*> symbols;  ///< Ascending by `id`, and not empty.
    bool operator==(const Product&) const = default;
  };

  Size(std::int64_t constant = 0) : constant_(constant) {}
  static Size symbol(const ir::Value* name);

  bool is_fixed() const { return products_.empty(); }
  /// Throws `InternalError` unless it is.
  std::int64_t fixed() const;
  std::int64_t constant() const { return constant_; }
  std::span<const Product> products() const { return products_; }
  /// Of a single product, or a constant.
  std::int64_t factor() const { return is_fixed() ? constant_ : products_.front().factor; }
  /// Null unless it is one symbol alone.
  const ir::Value* as_symbol() const;
  /// Its value if each symbol had a usual size. It is for weighing costs.
  double typical() const;

  friend Size operator+(Size a, const Size& b);
  friend Size operator*(const Size& a, const Size& b);
  friend Size operator-(const Size& a, const Size& b) { return a + b * -1; }
  bool operator==(const Size&) const = default;

  /// The quotient by a single product other than 0, if that divides it whatever the symbols are.
  std::optional<Size> over(const Size& divisor) const;
  Size with(const ir::Value* symbol, const Size& replacement) const;

 private:
  void add(Product product);

  std::int64_t constant_;
  std::vector<Product> products_;  ///< In one order, so that equal sizes compare equal.
};

/// A shape.
using Sizes = std::vector<Size>;

Size product_of(std::span<const Size> sizes);
/// Whether that is certain when no symbol is 0, as none is that an existing element's position depends on.
bool is_at_most(const Size& a, const Size& b);

/// Prints `64*%3*%5`.
std::ostream& operator<<(std::ostream& out, const Size& size);

}  // namespace graph::plan
