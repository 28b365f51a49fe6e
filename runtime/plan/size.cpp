#include "plan/size.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "graph/error.hpp"

namespace graph::plan {
namespace {

constexpr double kTypicalSymbol = 1024;

}  // namespace

Size Size::symbol(const ir::Value* name) {
  Size size;
  size.products_.push_back({1, {name}});
  return size;
}

std::int64_t Size::fixed() const {
  if (!is_fixed()) throw InternalError("an open size is taken for a number");
  return constant_;
}

const ir::Value* Size::as_symbol() const {
  return !is_fixed() && *this == symbol(products_.front().symbols.front()) ? products_.front().symbols.front()
                                                                           : nullptr;
}

double Size::typical() const {
  auto total = static_cast<double>(constant_);
  for (const auto& [factor, symbols] : products_) {
    total += static_cast<double>(factor) * std::pow(kTypicalSymbol, static_cast<double>(symbols.size()));
  }
  return total;
}

void Size::add(Product product) {
  if (product.symbols.empty()) return void(constant_ += product.factor);
  if (product.factor == 0) return;
  const auto place = std::ranges::find_if(products_, [&](const Product& own) {
    return !std::ranges::lexicographical_compare(own.symbols, product.symbols, {}, &ir::Value::id, &ir::Value::id);
  });
  if (place == products_.end() || place->symbols != product.symbols) {
    products_.insert(place, std::move(product));
  } else {
    place->factor += product.factor;
    if (place->factor == 0) products_.erase(place);
  }
}

Size operator+(Size a, const Size& b) {
  a.constant_ += b.constant_;
  for (const Size::Product& product : b.products_) a.add(product);
  return a;
}

Size operator*(const Size& a, const Size& b) {
  Size result = a.constant_ * b.constant_;
  for (const auto& [factor, symbols] : b.products_) result.add({a.constant_ * factor, symbols});
  for (const Size::Product& left : a.products_) {
    result.add({left.factor * b.constant_, left.symbols});
    for (const Size::Product& right : b.products_) {
      Size::Product both{left.factor * right.factor, {}};
      std::ranges::merge(left.symbols, right.symbols, std::back_inserter(both.symbols), {}, &ir::Value::id,
                         &ir::Value::id);
      result.add(std::move(both));
    }
  }
  return result;
}

std::optional<Size> Size::over(const Size& divisor) const {
  if (divisor.is_fixed() ? constant_ % divisor.constant_ != 0 : constant_ != 0) return std::nullopt;
  Size quotient = constant_ / divisor.factor();
  for (Product product : products_) {
    if (product.factor % divisor.factor() != 0) return std::nullopt;
    product.factor /= divisor.factor();
    for (const Product& own : divisor.products_) {
      for (const ir::Value* symbol : own.symbols) {
        const auto found = std::ranges::find(product.symbols, symbol);
        if (found == product.symbols.end()) return std::nullopt;
        product.symbols.erase(found);
      }
    }
    quotient.add(std::move(product));
  }
  return quotient;
}

Size Size::with(const ir::Value* symbol, const Size& replacement) const {
  Size result = constant_;
  for (const auto& [factor, symbols] : products_) {
    Size product = factor;
    for (const ir::Value* own : symbols) product = product * (own == symbol ? replacement : Size::symbol(own));
    result = std::move(result) + product;
  }
  return result;
}

Size product_of(std::span<const Size> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Size(1), std::multiplies());
}

bool is_at_most(const Size& a, const Size& b) {
  // With one more in place of each symbol, the symbols may be any number from 0 up.
  Size room = b - a;
  std::vector<const ir::Value*> symbols;
  for (const Size::Product& product : room.products()) std::ranges::copy(product.symbols, std::back_inserter(symbols));
  std::ranges::sort(symbols, {}, &ir::Value::id);
  symbols.erase(std::ranges::unique(symbols).begin(), symbols.end());
  for (const ir::Value* symbol : symbols) room = room.with(symbol, Size::symbol(symbol) + 1);
  return room.constant() >= 0 && std::ranges::all_of(room.products(), [](const auto& each) { return each.factor > 0; });
}

std::ostream& operator<<(std::ostream& out, const Size& size) {
  const char* plus = "";
  for (const auto& [factor, symbols] : size.products()) {
    out << std::exchange(plus, " + ");
    if (factor != 1) out << factor << '*';
    for (const auto& symbol : symbols) out << (&symbol != &symbols.front() ? "*%" : "%") << symbol->id;
  }
  return size.is_fixed() || size.constant() != 0 ? out << plus << size.constant() : out;
}

}  // namespace graph::plan
