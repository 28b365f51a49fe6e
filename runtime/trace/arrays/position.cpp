#include "trace/arrays/position.h"

#include <numeric>

#include "trace/numbers.h"

namespace graph::trace {
namespace {

Integer times(const Integer& x, std::int64_t factor) { return factor == 1 ? x : x * factor; }

}  // namespace

Integer Position::offset() const {
  if (is_known()) return bias;
  const Integer product = times(index, scale);
  return bias == 0 ? product : product + bias;
}

Position Position::moved(const Integer& count, std::size_t size) const {
  const auto step = static_cast<std::int64_t>(size);
  // A wild count must only be out of range.
  if (trace::is_known(count)) return shifted(staging::host(count * step));
  Position other = *this;
  other.scale = std::gcd(scale, step);
  other.index = times(count, step / other.scale);
  if (!is_known()) other.index = times(index, scale / other.scale) + other.index;
  return other;
}

Position Position::fixed() const {
  if (!moving) return *this;
  Position other{storage, 0, 0, bias};
  if (moving_null) other.is_null = staging::Number<bool>(scalar_of(moving_null->state, is_null.scalar().type));
  return other.moved(Integer(scalar_of(moving->state, index.scalar().type)), static_cast<std::size_t>(scale));
}

Position Position::on_host() const { return {storage, 0, 0, bias + staging::host(index) * scale}; }

}  // namespace graph::trace
