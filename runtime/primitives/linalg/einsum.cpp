#include "primitives/linalg/einsum.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <set>

#include "operands/interceptor.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::ops {
namespace {

using autodiff::transposed;

/// The sizes of the axes with these labels, in `sizes` or else in `other_sizes`.
template <class S>
S sizes_by_label(std::string_view wanted, std::string_view labels, const S& sizes, std::string_view other_labels = "",
                 const S& other_sizes = {}) {
  S found;
  for (const char label : wanted) {
    const std::size_t axis = labels.find(label);
    found.push_back(axis != std::string_view::npos ? sizes[axis] : other_sizes[other_labels.find(label)]);
  }
  return found;
}

/// How a tensor's labels make a batch of matrices.
struct MatrixForm {
  Operand from(const Operand& x) const {
    const auto merged = [&](std::string_view first, std::string_view second) {
      const auto size = [&](std::string_view part) { return count(sizes_by_label(part, labels, shape(x))); };
      Dims wanted = sizes_by_label(batch, labels, shape(x));
      if (wanted.size() + 2 > Shape::kMaxRank) wanted = {count(wanted)};
      return reshape(reordered(x, labels, (batch + std::string(first)).append(second)),
                     detail::joined(wanted, {size(first), size(second)}));
    };
    // A product reads a transposed matrix where it lies.
    const bool is_swapped = !rows.empty() && !columns.empty() && labels == batch + columns + rows;
    return is_swapped ? transposed(merged(columns, rows)) : merged(rows, columns);
  }

  Operand back(const Operand& matrices, const Dims& wanted) const {
    const std::string order = batch + rows + columns;
    return reordered(reshape(matrices, sizes_by_label(order, labels, wanted)), order, labels);
  }

  std::string labels, batch, rows, columns;
};

struct MatrixForms {
  explicit MatrixForms(const Equation& e) {
    const std::string common = shared_labels(e.left, e.right);
    const std::string batch = shared_labels(common, e.result), summed = labels_outside(common, e.result);
    left = {e.left, batch, labels_outside(e.left, common), summed};
    right = {e.right, batch, summed, labels_outside(e.right, common)};
    result = {e.result, batch, left.rows, right.columns};
  }

  MatrixForm left, right, result;
};

std::string labels_where(std::string_view all, std::string_view other, bool is_shared) {
  std::string found;
  std::ranges::copy_if(all, std::back_inserter(found),
                       [&](char label) { return (other.find(label) != std::string_view::npos) == is_shared; });
  return found;
}

/// Attributes point to static text.
std::string_view kept_for_ever(const std::string& text) {
  static auto* const kTexts = new std::set<std::string>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return *kTexts->insert(text).first;
}

}  // namespace

Equation Equation::parsed(std::string_view text) {
  const std::size_t comma = text.find(','), arrow = text.find("->");
  return {std::string(text.substr(0, comma)), std::string(text.substr(comma + 1, arrow - comma - 1)),
          std::string(text.substr(arrow + 2))};
}

std::string shared_labels(std::string_view all, std::string_view other) { return labels_where(all, other, true); }
std::string labels_outside(std::string_view all, std::string_view other) { return labels_where(all, other, false); }

Operand reordered(const Operand& x, std::string_view from, std::string_view to) {
  Shape axes;
  for (const char label : to) axes.push_back(static_cast<std::int64_t>(from.find(label)));
  return transpose(x, axes);
}

Op einsum_op() {
  static const Op kOp = ir::op_named("einsum");
  return kOp;
}

Operand einsum_node(const Equation& equation, const Operand& left, const Operand& right) {
  return apply(einsum_op(), {.function = kept_for_ever(equation.text())}, left, right);
}

Operand einsum_by_matmul(const Equation& equation, const Operand& left, const Operand& right) {
  const MatrixForms forms(equation);
  return forms.result.back(autodiff::matrix_product(forms.left.from(left), forms.right.from(right)),
                           sizes_by_label(equation.result, equation.left, shape(left), equation.right, shape(right)));
}

}  // namespace graph::ops

namespace graph::kernels {
namespace {

using namespace ops;

void einsum_vjp(autodiff::VjpContext& s, Operand g) {
  const MatrixForms forms(Equation::parsed(s.attributes.function));
  const Operand matrices = forms.result.from(g);
  s.add(0,
        [&] { return forms.left.back(left_cotangent(s, matrices, forms.right.from(s.operand(1))), s.type(0).shape); });
  s.add(1,
        [&] { return forms.right.back(right_cotangent(s, matrices, forms.left.from(s.operand(0))), s.type(1).shape); });
}

std::vector<Operand> batch_einsum(const batching::BatchContext& c) {
  Equation e = Equation::parsed(c.attributes.function);
  const char items = labels_outside(kLabels, e.left + e.right).front();
  if (c.is_batched[0]) e.left.insert(0, 1, items);
  if (c.is_batched[1]) e.right.insert(0, 1, items);
  e.result.insert(0, 1, items);
  return {einsum_node(e, c.operands[0], c.operands[1])};
}

Type infer_einsum(const Use& use) {
  use.require_operands(2);
  const std::string_view text = use.attributes.function;
  use.require(text.find("->") != std::string_view::npos && text.find(',') < text.find("->"), "an equation");
  const Equation e = Equation::parsed(text);
  const Shape &left = use.operands[0].shape, &right = use.operands[1].shape;
  use.require(e.left.size() == left.size() && e.right.size() == right.size(), "a label for each axis");
  const std::string all = e.left + e.right + e.result;
  for (const std::string& part : {e.left, e.right, e.result}) {
    for (const char label : part) {
      use.require(kLabels.find(label) != std::string_view::npos && std::ranges::count(part, label) == 1 &&
                      std::ranges::count(all, label) > 1,
                  "letters that are each in two or three tensors");
    }
  }
  const std::string common = shared_labels(e.left, e.right);
  use.require(sizes_by_label(common, e.left, left) == sizes_by_label(common, e.right, right),
              "one size for each label");
  return {use.require_dtype(kNumbers), sizes_by_label(e.result, e.left, left, e.right, right)};
}

Dims einsum_sizes(SizeUse& use) {
  const Equation e = Equation::parsed(use.attributes.function);
  return sizes_by_label(e.result, e.left, use.operands[0], e.right, use.operands[1]);
}

Array einsum(std::span<Array> operands, const Attributes& attributes, const Type& /*result*/) {
  struct Computation final : Interceptor {
    Operand apply(Op op, std::span<Operand> given, const Attributes& settings) override {
      return compute(op, given, settings);
    }
  } computation;
  const Interception computing(&computation);
  const auto on_cpu = [&](std::size_t i) {
    return Operand{.array = operands[i], .placement = detail::DevicePlacement::cpu};
  };
  return einsum_by_matmul(Equation::parsed(attributes.function), on_cpu(0), on_cpu(1)).array;
}

const OpFamily kEinsumOps{
    {.name = "einsum",
     .attributes = {.function = true},
     .type_rule = infer_einsum,
     .size_rule = einsum_sizes,
     .evaluate = einsum,
     .vjp = {Reads::operands, einsum_vjp},
     .jvp = autodiff::bilinear_jvp,
     .batch = batch_einsum},
};

}  // namespace
}  // namespace graph::kernels
