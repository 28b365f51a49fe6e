#include "operands/splits.h"

#include <algorithm>

#include "operands/promote.h"

namespace graph::ops {
namespace {

bool is_scalar_or(const Operand& x, const Dims& other) { return rank(x) == 0 || shape(x) == other; }

bool can_unify(const Split& x) {
  return std::ranges::all_of(x.cases, [&](const Operand& each) { return is_scalar_or(each, shape(x.widest())); });
}

/// Whether a scalar in place of `x` would leave the shape of an elementwise result as it is.
bool is_absorbed(const Dims& x, const Dims& other) {
  if (x.size() > other.size()) return false;
  return std::ranges::equal(x, detail::dimensions(other, other.size() - x.size(), other.size()),
                            [](Dim own, Dim wanted) { return own == 1 || own == wanted; });
}

bool gives_one_shape(const Split& x, const Split& other) {
  return has_one_shape(x) ||
         (can_unify(x) && has_one_shape(other) && is_absorbed(shape(x.widest()), shape(other.widest())));
}

Operand operand_for(const Split& x, DType dtype) {
  return x.cases.size() == 1 ? x.widest() : unified(x, dtype, shape(x.widest()));
}

}  // namespace

Tensor map_cases(std::span<const Tensor* const> tensors,
                 const std::function<Tensor(std::span<const Tensor>)>& function) {
  Tensor joined;
  splits().for_each_case(tensors, [&](std::span<const Tensor> cases) { joined = function(cases); });
  return joined;
}

Operand has_case(const Split& x, std::size_t position) {
  return x.cases.size() == 1 ? constant(true, boolean) : map(Op::equal, x.tag, constant(position, i32));
}

bool has_one_shape(const Split& x) {
  return std::ranges::all_of(x.cases, [&](const Operand& each) { return shape(each) == shape(x.widest()); });
}

Operand unified(const Split& x, DType dtype, const Dims& shape) {
  const Operand& widest = x.widest();
  if (x.is_widened && named_type(widest) == ir::NamedType{dtype, shape}) return with_weakness(widest, false);
  std::optional<Operand> chosen;
  const ir::Value* fallback = nullptr;
  for (std::size_t i = x.cases.size(); i-- > 0;) {
    const Operand& each = x.cases[i];
    if (!is_scalar_or(each, shape) || (fallback != nullptr && each.staged == fallback)) continue;
    if (!chosen) fallback = each.staged;
    chosen = chosen ? select(has_case(x, i), cast(each, dtype), *chosen) : cast(each, dtype);
  }
  return with_weakness(broadcast(chosen.value_or(constant(0, dtype)), shape), false);
}

Operand read_as(const Tensor& x, const char* op, DType dtype) {
  if (is_split(x)) {
    if (const Split split = splits().read(x); has_one_shape(split)) return unified(split, dtype, shape(split.widest()));
  }
  return cast(read(x, op), dtype);
}

Operand read_index(const Tensor& x, const char* op) {
  if (!is_split(x)) return read(x, op);
  const Split split = splits().read(x);
  for (const DType common : {dtype(split.widest()), i64, u64}) {
    const auto is_held = [&](const Operand& each) { return is_integer(dtype(each)) && surely_fits(each, common); };
    if (has_one_shape(split) && std::ranges::all_of(split.cases, is_held)) {
      return unified(split, common, shape(split.widest()));
    }
  }
  return read(x, op);
}

std::optional<Tensor> map_unified(
    const Tensor& a, const Tensor& b,
    const std::function<std::optional<Promotion>(const Operand&, const Operand&)>& promotion,
    const std::function<Operand(const Operand&, const Operand&)>& compute) {
  const Split left = splits().read(a), right = splits().read(b);
  const std::optional<Promotion> widest = promotion(left.widest(), right.widest());
  if (!widest || !gives_one_shape(left, right) || !gives_one_shape(right, left)) return std::nullopt;
  std::vector<std::pair<std::size_t, std::size_t>> weak_pairs;
  for (std::size_t i = 0; i < left.cases.size(); ++i) {
    for (std::size_t j = 0; j < right.cases.size(); ++j) {
      const std::optional<Promotion> each = promotion(left.cases[i], right.cases[j]);
      if (!each || each->operands != widest->operands || each->result.dtype != widest->result.dtype)
        return std::nullopt;
      if (each->result.weak) weak_pairs.emplace_back(i, j);
    }
  }
  // Where the shapes do not fit, each case has its own message.
  const Dims &left_shape = shape(left.widest()), &right_shape = shape(right.widest());
  const bool surely_broadcasts = is_absorbed(left_shape, right_shape) || is_absorbed(right_shape, left_shape);
  if (!surely_broadcasts && !(has_one_shape(left) && has_one_shape(right))) return std::nullopt;

  const Operand value =
      cast(compute(operand_for(left, widest->operands), operand_for(right, widest->operands)), widest->result.dtype);
  if (weak_pairs.empty() || weak_pairs.size() == left.cases.size() * right.cases.size()) {
    return result(value, !weak_pairs.empty());
  }
  Operand is_weak = constant(false, boolean);
  for (const auto& [i, j] : weak_pairs) is_weak = either(is_weak, both(has_case(left, i), has_case(right, j)));
  return splits().make({select(is_weak, constant(0, i32), constant(1, i32)),
                        {with_weakness(value, true), with_weakness(value, false)},
                        true});
}

Tensor map_promoted(std::span<const Tensor> parts, const std::function<Tensor(std::span<const Tensor>)>& op) {
  std::vector<Split> all;
  for (const Tensor& part : parts) all.push_back(splits().read(part));
  if (!std::ranges::all_of(all, can_unify)) {
    std::vector<const Tensor*> tensors;
    for (const Tensor& part : parts) tensors.push_back(&part);
    return map_cases(tensors, op);
  }
  // The first part, in the dtype of all. Only its type is used.
  Tensor model = parts.front();
  for (const Tensor& part : parts.subspan(1)) {
    model = map_cases(std::array<const Tensor*, 2>{&model, &part}, [&](std::span<const Tensor> pair) {
      return detail::make_tensor(convert(read(pair.front()), element_type(read(op(pair)))));
    });
  }
  return map_cases(model, [&](const Tensor& each) {
    const Operand first = read(each);
    std::vector<Tensor> converted;
    for (const Split& part : all) {
      converted.push_back(
          result(unified(part, dtype(first), rank(first) == 0 ? Dims{} : shape(part.widest())), first.weak));
    }
    return op(converted);
  });
}

}  // namespace graph::ops
