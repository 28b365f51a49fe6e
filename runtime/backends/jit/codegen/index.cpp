#include "backends/jit/codegen/index.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace graph::backends::jit {
namespace {

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

std::optional<llvm::SmallVector<std::int64_t, 8>> constant_lanes(llvm::Value* value) {
  auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (constant == nullptr) return std::nullopt;
  llvm::SmallVector<std::int64_t, 8> lanes;
  for (int lane = 0; lane < lanes_of(value); ++lane) {
    const auto* integer =
        llvm::dyn_cast_or_null<llvm::ConstantInt>(lanes_of(value) > 1 ? constant->getAggregateElement(lane) : constant);
    if (integer == nullptr) return std::nullopt;
    lanes.push_back(integer->getSExtValue());
  }
  return lanes;
}

llvm::Value* sum(Code& code, llvm::Value* a, llvm::Value* b) {
  const int lanes = std::max(lanes_of(a), lanes_of(b));
  a = code.spread(a, lanes);
  return code.CreateNSWAdd(a, code.spread(b, lanes));
}

llvm::Value* in_lanes(Code& code, llvm::ArrayRef<std::int64_t> numbers) {
  llvm::SmallVector<llvm::Constant*, 8> lanes;
  for (const std::int64_t number : numbers) lanes.push_back(code.integer(number));
  return lanes.size() == 1 ? lanes[0] : llvm::ConstantVector::get(lanes);
}

}  // namespace

Index Index::variable(llvm::Value* value, const Size& low, const Size& high) {
  if (low == high && low.is_fixed()) return low.fixed();
  Index index;
  index.terms_.push_back({value, 1, low, high});
  return index;
}

Index Index::clamped(Code& code, llvm::Value* value, const Size& high) {
  std::optional<Offsets> lanes = constant_lanes(value);
  if (lanes && (high.is_fixed() || std::ranges::max(*lanes) <= 0)) {
    for (std::int64_t& lane : *lanes) lane = lane > 0 ? std::min(lane, high.fixed()) : 0;
    return Index().with_offsets(std::move(*lanes));
  }
  value = code.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, llvm::ConstantInt::get(value->getType(), 0));
  value = code.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, code.spread(code.size(high), lanes_of(value)));
  return variable(value, 0, high);
}

Index Index::with_offsets(Offsets offsets) const {
  Index result = *this;
  if (llvm::all_equal(offsets)) offsets.resize(1);
  result.offsets_ = std::move(offsets);
  return result;
}

void Index::add(const Offsets& steps, const Size& stride) {
  if (!stride.is_fixed()) {
    if (steps.size() > 1 || steps[0] != 0) strided_.push_back({steps, stride});
    return;
  }
  Offsets offsets(std::max(offsets_.size(), steps.size()));
  for (std::size_t lane = 0; lane < offsets.size(); ++lane) {
    offsets[lane] = offsets_[lane % offsets_.size()] + steps[lane % steps.size()] * stride.fixed();
  }
  if (llvm::all_equal(offsets)) offsets.resize(1);
  offsets_ = std::move(offsets);
}

Index Index::operator+(const Index& other) const {
  Index result = *this;
  result.add(other.offsets_, 1);
  result.terms_.append(other.terms_);
  llvm::append_range(result.strided_, other.strided_);
  return result;
}

Index Index::operator*(const Size& factor) const {
  Index result;
  if (factor == 0) return result;
  result.add(offsets_, factor);
  for (const auto& [steps, stride] : strided_) result.add(steps, stride * factor);
  result.terms_ = terms_;
  for (Term& term : result.terms_) term.factor = term.factor * factor;
  return result;
}

Index Index::across(int lanes) const {
  Offsets offsets(lanes);
  std::iota(offsets.begin(), offsets.end(), offsets_[0]);
  return with_offsets(std::move(offsets));
}

std::pair<Size, Size> Index::variable_range() const {
  Size low;
  Size high;
  const auto widen = [&](const Size& factor, const Size& least, const Size& most) {
    low = std::move(low) + factor * (factor.factor() > 0 ? least : most);
    high = std::move(high) + factor * (factor.factor() > 0 ? most : least);
  };
  for (const Term& term : terms_) widen(term.factor, term.low, term.high);
  for (const auto& [steps, stride] : strided_) widen(stride, std::ranges::min(steps), std::ranges::max(steps));
  return {std::move(low), std::move(high)};
}

bool Index::is_within(const Size& high) const {
  const auto [least, most] = variable_range();
  return is_at_most(0, least + std::ranges::min(offsets_)) && is_at_most(most + std::ranges::max(offsets_), high);
}

bool Index::is_outside(const Size& high) const {
  const auto [least, most] = variable_range();
  if (!least.is_fixed() || !most.is_fixed() || !high.is_fixed()) return false;
  return most.fixed() + std::ranges::max(offsets_) < 0 || least.fixed() + std::ranges::min(offsets_) > high.fixed();
}

std::pair<llvm::Value*, Index> Index::test_within(Code& code, const Size& high) const {
  const Size least = -std::ranges::min(offsets_), most = high - std::ranges::max(offsets_);
  llvm::Value* value = emit_variable_part(code);
  return {code.CreateAnd(code.CreateICmpSGE(value, code.size(least)), code.CreateICmpSLE(value, code.size(most))),
          variable(value, least, most) + Index().with_offsets(offsets_)};
}

bool Index::is_scattered() const {
  return std::ranges::any_of(terms_, [](const Term& term) { return lanes_of(term.variable) > 1; }) ||
         std::ranges::any_of(strided_, [](const Strided& each) { return each.steps.size() > 1; });
}

std::pair<Index, Index> Index::divide(Code& code, const Size& divisor) const {
  std::optional<std::pair<Index, Index>> parts = divide_by_ranges(divisor);
  return parts ? std::move(*parts) : divide_at_run_time(code, divisor);
}

std::optional<std::pair<Index, Index>> Index::divide_by_ranges(const Size& divisor) const {
  // Whole multiples of the divisor go to the quotient. The rest must stay between two multiples, in each lane.
  Index quotient;
  Index remainder;
  for (Term term : terms_) {
    const std::optional<Size> multiple = term.factor.over(divisor);
    if (multiple) term.factor = *multiple;
    (multiple ? quotient : remainder).terms_.push_back(std::move(term));
  }
  for (const auto& [steps, stride] : strided_) {
    const std::optional<Size> multiple = stride.over(divisor);
    (multiple ? quotient : remainder).add(steps, multiple.value_or(stride));
  }
  const auto [low, high] = remainder.variable_range();
  if (!divisor.is_fixed() || !low.is_fixed() || !high.is_fixed()) {
    remainder.add(offsets_, 1);
    return remainder.is_within(divisor - 1) ? std::optional(std::pair(quotient, remainder)) : std::nullopt;
  }
  Offsets wholes;
  for (const std::int64_t offset : offsets_) {
    wholes.push_back(floor_divide(offset + low.fixed(), divisor.fixed()));
    if (wholes.back() != floor_divide(offset + high.fixed(), divisor.fixed())) return std::nullopt;
  }
  quotient.add(wholes, 1);
  remainder.add(offsets_, 1);
  remainder.add(wholes, -divisor.fixed());
  return std::pair(std::move(quotient), std::move(remainder));
}

std::pair<Index, Index> Index::divide_at_run_time(Code& code, const Size& divisor) const {
  // Counting in the largest unit that divides everything keeps neighbouring lanes together, where they are.
  std::int64_t unit = divisor.factor();
  for (const Term& term : terms_) unit = std::gcd(unit, term.factor.factor());
  for (const Strided& each : strided_) unit = std::gcd(unit, each.stride.factor());
  // A larger one may leave an inner loop's counter in the remainder, and so the division outside that loop.
  for (const Term& term : terms_) {
    const std::int64_t larger = std::gcd(divisor.factor(), term.factor.factor());
    if (larger > unit && divisor != larger && divide_by_ranges(larger)) unit = larger;
  }
  const auto [units, within] = divide(code, unit);
  llvm::Value* value = units.emit(code);
  const Size period = divisor.over(unit).value();
  const Size limit = units.variable_range().second + std::ranges::max(units.offsets_) + 1;
  const bool is_fixed = limit.is_fixed() && period.is_fixed();
  const Size most = is_fixed ? (limit.fixed() - 1) / period.fixed() : limit.over(period).value_or(limit) - 1;
  llvm::Value* modulus = code.spread(code.size(period), lanes_of(value));
  return {variable(code.CreateUDiv(value, modulus), 0, most),
          variable(code.CreateURem(value, modulus), 0, period - 1) * unit + within};
}

llvm::Value* Index::emit_variable_part(Code& code) const {
  llvm::Value* total = nullptr;
  const auto add_part = [&](llvm::Value* part, const Size& factor) {
    if (factor != 1) part = code.CreateNSWMul(part, code.spread(code.size(factor), lanes_of(part)));
    total = total == nullptr ? part : sum(code, total, part);
  };
  for (const Term& term : terms_) add_part(term.variable, term.factor);
  for (const auto& [steps, stride] : strided_) add_part(in_lanes(code, steps), stride);
  return total != nullptr ? total : code.integer(0);
}

llvm::Value* Index::emit(Code& code) const { return sum(code, emit_variable_part(code), in_lanes(code, offsets_)); }

llvm::Value* Index::emit_as(Code& code, llvm::Type* type) const {
  llvm::SmallVector<llvm::Constant*, 32> lanes(lanes_of(type));
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    lanes[lane] = llvm::ConstantInt::getSigned(type->getScalarType(), offsets_[lane % offsets_.size()]);
  }
  llvm::Value* total = lanes.size() == 1 ? lanes[0] : llvm::ConstantVector::get(lanes);
  Index open;
  open.strided_ = strided_;
  for (const Term& term : terms_) {
    if (!term.factor.is_fixed()) {
      open.terms_.push_back(term);
    } else {
      total = code.CreateAdd(code.multiple_in_lanes(term.variable, term.factor.fixed(), type), total);
    }
  }
  if (!open.is_constant()) total = code.CreateAdd(code.multiple_in_lanes(open.emit(code), 1, type), total);
  return total;
}

}  // namespace graph::backends::jit
