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

}  // namespace

Index Index::variable(llvm::Value* value, std::int64_t low, std::int64_t high) {
  if (low == high) return low;
  Index index;
  index.terms_.push_back({value, 1, low, high});
  return index;
}

Index Index::clamped(Code& code, llvm::Value* value, std::int64_t high) {
  if (std::optional<Offsets> lanes = constant_lanes(value)) {
    for (std::int64_t& lane : *lanes) lane = std::clamp<std::int64_t>(lane, 0, high);
    return Index().with_offsets(std::move(*lanes));
  }
  value = code.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, llvm::ConstantInt::get(value->getType(), 0));
  value = code.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, llvm::ConstantInt::get(value->getType(), high));
  return variable(value, 0, high);
}

Index Index::with_offsets(Offsets offsets) const {
  Index result = *this;
  if (llvm::all_equal(offsets)) offsets.resize(1);
  result.offsets_ = std::move(offsets);
  return result;
}

Index Index::operator+(const Index& other) const {
  Offsets offsets(std::max(offsets_.size(), other.offsets_.size()));
  for (std::size_t lane = 0; lane < offsets.size(); ++lane) {
    offsets[lane] = offsets_[lane % offsets_.size()] + other.offsets_[lane % other.offsets_.size()];
  }
  Index result = with_offsets(std::move(offsets));
  result.terms_.append(other.terms_);
  return result;
}

Index Index::operator*(std::int64_t factor) const {
  if (factor == 0) return {};
  Index result = *this;
  for (std::int64_t& offset : result.offsets_) offset *= factor;
  for (Term& term : result.terms_) term.factor *= factor;
  return result;
}

Index Index::across(int lanes) const {
  Offsets offsets(lanes);
  std::iota(offsets.begin(), offsets.end(), offsets_[0]);
  return with_offsets(std::move(offsets));
}

std::pair<std::int64_t, std::int64_t> Index::variable_range() const {
  std::int64_t low = 0;
  std::int64_t high = 0;
  for (const Term& term : terms_) {
    low += term.factor * (term.factor > 0 ? term.low : term.high);
    high += term.factor * (term.factor > 0 ? term.high : term.low);
  }
  return {low, high};
}

bool Index::is_within(std::int64_t high) const {
  const auto [least, most] = variable_range();
  return least + std::ranges::min(offsets_) >= 0 && most + std::ranges::max(offsets_) <= high;
}

bool Index::is_scattered() const {
  return std::ranges::any_of(terms_, [](const Term& term) { return lanes_of(term.variable) > 1; });
}

std::pair<Index, Index> Index::divide(Code& code, std::int64_t divisor) const {
  // Whole multiples of the divisor go to the quotient. The rest must stay between two multiples, in each lane.
  Index quotient;
  Index remainder;
  for (Term term : terms_) {
    const bool is_multiple = term.factor % divisor == 0;
    if (is_multiple) term.factor /= divisor;
    (is_multiple ? quotient : remainder).terms_.push_back(term);
  }
  const auto [low, high] = remainder.variable_range();
  Offsets wholes;
  Offsets rests;
  for (const std::int64_t offset : offsets_) {
    const std::int64_t whole = floor_divide(offset + low, divisor);
    if (whole != floor_divide(offset + high, divisor)) return divide_at_run_time(code, divisor);
    wholes.push_back(whole);
    rests.push_back(offset - whole * divisor);
  }
  return {quotient.with_offsets(std::move(wholes)), remainder.with_offsets(std::move(rests))};
}

std::pair<Index, Index> Index::divide_at_run_time(Code& code, std::int64_t divisor) const {
  // Counting in the largest unit that divides everything keeps neighbouring lanes together, where they are.
  std::int64_t unit = divisor;
  for (const Term& term : terms_) unit = std::gcd(unit, term.factor);
  const auto [units, within] = divide(code, unit);
  llvm::Value* value = units.emit(code);
  const std::int64_t period = divisor / unit;
  const std::int64_t most = units.variable_range().second + std::ranges::max(units.offsets_);
  llvm::Value* modulus = llvm::ConstantInt::get(value->getType(), period);
  return {variable(code.CreateUDiv(value, modulus), 0, most / period),
          variable(code.CreateURem(value, modulus), 0, period - 1) * unit + within};
}

llvm::Value* Index::emit_variable_part(Code& code) const {
  llvm::Value* total = nullptr;
  for (const Term& term : terms_) {
    llvm::Value* part = term.variable;
    if (term.factor != 1) part = code.CreateNSWMul(part, llvm::ConstantInt::getSigned(part->getType(), term.factor));
    total = total == nullptr ? part : sum(code, total, part);
  }
  return total != nullptr ? total : code.integer(0);
}

llvm::Value* Index::emit(Code& code) const {
  llvm::SmallVector<llvm::Constant*, 8> lanes;
  for (const std::int64_t offset : offsets_) lanes.push_back(code.integer(offset));
  return sum(code, emit_variable_part(code), lanes.size() == 1 ? lanes[0] : llvm::ConstantVector::get(lanes));
}

llvm::Value* Index::emit_as(Code& code, llvm::Type* type) const {
  llvm::SmallVector<llvm::Constant*, 32> lanes(lanes_of(type));
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    lanes[lane] = llvm::ConstantInt::getSigned(type->getScalarType(), offsets_[lane % offsets_.size()]);
  }
  llvm::Value* total = lanes.size() == 1 ? lanes[0] : llvm::ConstantVector::get(lanes);
  for (const Term& term : terms_) {
    total = code.CreateAdd(code.multiple_in_lanes(term.variable, term.factor, type), total);
  }
  return total;
}

}  // namespace graph::backends::jit
