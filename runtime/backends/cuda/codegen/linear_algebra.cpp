#include "backends/cuda/codegen/linear_algebra.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "backends/cuda/codegen/reduction.h"
#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"
#include "core/shapes.h"

namespace graph::backends::gpu {
namespace {

using ir::Op;
using ir::Value;

/// Batch, rows and columns.
Cut matrices_of(const Value* value) { return lines_along(value->type.shape, value->type.shape.size() - 2); }

Index multiplications(const ir::Node& node) {
  return plan::elements(node.result()) * node.operands[0]->type.shape.back();
}

/// One row reads each element of the other factor once, which a fused reduction does as fast.
bool suits_blas(const ir::Node& node, const Limits& limits) {
  return is_floating(node.result()->type.dtype) && multiplications(node) > limits.multiplications &&
         matrices_of(node.result()).length > 1 && !plan::is_tiny(node.result());
}

bool swaps_last_axes(const ir::Node& node) {
  if (node.op != Op::transpose) return false;
  Shape axes = node.attributes.axes;
  if (axes.size() < 2) return false;
  std::swap(axes[axes.size() - 2], axes[axes.size() - 1]);
  return std::ranges::is_sorted(axes);
}

/// The buffer that cuBLAS can read a factor from, if there is one. A factor that is widened may be read as it is
/// stored.
struct Storage {
  const Value* value = nullptr;
  bool is_transposed = false;
};

Storage storage_of(const plan::Plan& plan, const ir::Node& product, const Value* factor) {
  const Index batch = matrices_of(factor).outer;
  if (batch != 1 && batch != matrices_of(product.result()).outer) return {};
  const DType computed = factor->type.dtype;
  const auto skip_widening = [&] {
    const bool widens = plan.is_fused(factor) && ir::widens(*factor->node);
    const Value* source = widens ? factor->node->operands[0] : factor;
    if (is_floating(source->type.dtype) && detail::computed_as(source->type.dtype) == computed) factor = source;
  };
  skip_widening();
  const bool is_transposed = plan.is_fused(factor) && swaps_last_axes(*factor->node);
  if (is_transposed) factor = factor->node->operands[0];
  for (skip_widening(); plan.is_fused(factor) && factor->node->op == Op::reshape; skip_widening())
    factor = factor->node->operands[0];
  return plan.is_stored(factor) && !plan::is_tiny(factor) ? Storage{factor, is_transposed} : Storage{};
}

/// The 16-bit dtype that a factor has been widened from, or else its own.
DType source_dtype(const plan::Plan& plan, const Value* factor) {
  const DType own = factor->type.dtype;
  while (plan.is_fused(factor) && (factor->node->op == Op::reshape || factor->node->op == Op::transpose))
    factor = factor->node->operands[0];
  if (factor->node == nullptr || !ir::widens(*factor->node)) return own;
  const DType source = factor->node->operands[0]->type.dtype;
  return is_floating(source) && own == f32 ? source : own;
}

/// A product for cuBLAS. A factor that it cannot read where it lies is first written out, in this shape.
struct Layout {
  PlacedProduct placed;
  std::array<std::optional<Shape>, 2> copies;
};

Layout lay_out(Places& places, const ir::Node& node) {
  const plan::Plan& plan = places.plan();
  const ir::Type& type = node.result()->type;
  const Cut result = matrices_of(node.result());
  Layout layout;
  auto& [product, left, right, product_result, table] = layout.placed;
  product = {source_dtype(plan, node.operands[0]),
             result.outer,
             result.length,
             node.operands[0]->type.shape.back(),
             result.inner,
             {.is_shared = matrices_of(node.operands[0]).outer == 1},
             {.is_shared = matrices_of(node.operands[1]).outer == 1}};
  const auto is_aligned = [&](std::size_t stride) { return product.batch == 1 || stride % Product::kAlignment == 0; };
  if (product.dtype != source_dtype(plan, node.operands[1]) || !std::ranges::all_of(product.strides(), is_aligned))
    product.dtype = type.dtype;
  std::size_t scratch_end = 0;
  const auto place = [&](std::size_t position, Product::Factor& form) {
    const Value* factor = node.operands[position];
    if (const Storage storage = storage_of(plan, node, factor);
        storage.value && storage.value->type.dtype == product.dtype) {
      form.is_transposed = storage.is_transposed;
      return places.range_of(storage.value);
    }
    const Cut own = matrices_of(factor);
    const Shape batch = detail::dimensions(type.shape, 0, type.shape.size() - 2);
    const Shape& shape = layout.copies[position].emplace(
        form.is_shared ? factor->type.shape : detail::joined(batch, {own.length, own.inner}));
    const Range copy =
        places.scratch(scratch_end, static_cast<std::size_t>(shape.elements()) * dtype_size(product.dtype));
    scratch_end = copy.end;
    return copy;
  };
  left = place(0, product.left);
  right = place(1, product.right);
  product_result = places.range_of(node.result());
  const auto moves = [](const Range& range) { return range.space == Space::input || range.space == Space::result; };
  if (moves(left) || moves(right) || moves(product_result))
    table = places.table_of(node, 3 * static_cast<std::size_t>(product.batch) * kWordBytes);
  return layout;
}

void add_blas_product(Places& places, Instructions& out, const ir::Node& node, const Limits& limits) {
  const Layout layout = lay_out(places, node);
  for (std::size_t position = 0; position < layout.copies.size(); ++position) {
    if (!layout.copies[position]) continue;
    const Shape& shape = *layout.copies[position];
    Work work(places, out, launch_scope_for(shape.elements(), limits.elements));
    Statements& statements = work.elements.statements;
    const std::string element = work.elements.read_broadcast(
        node.operands[position], statements.reshaped(Point::at("i", shape.elements()), shape));
    const Range& copy = position == 0 ? layout.placed.left : layout.placed.right;
    statements.add(text(work.writing(copy, type_name(layout.placed.product.dtype)), "[i] = ", element, ";\n"));
    work.pass_over(shape.elements());
  }
  out.push_back({.kind = Instruction::Kind::product, .product = layout.placed});
}

void add_sum_of_products(Work& work, const ir::Node& node) {
  const ir::Type& type = node.result()->type;
  const std::size_t last = type.shape.size() - 1;
  const Cut lines{type.shape.elements() / type.shape[last], node.operands[0]->type.shape[last], type.shape[last], 1, 1};
  const Point point = reduced_point(lines);
  Statements& statements = work.elements.statements;
  const Point row =
      statements.reshaped(Point::at(point.coordinates[0], lines.outer), detail::dimensions(type.shape, 0, last));
  Point left{detail::joined(row.shape, {lines.length}), row.coordinates};
  left.coordinates.push_back(point.coordinates[1]);
  Point right = left;
  right.shape[last - 1] = lines.length;
  right.shape[last] = lines.inner;
  right.coordinates[last - 1] = point.coordinates[1];
  right.coordinates[last] = point.coordinates[2];
  const std::string a = work.elements.read_broadcast(node.operands[0], left);
  const std::string b = work.elements.read_broadcast(node.operands[1], right);
  const std::string term = statements.let(type_name(type.dtype), text("Multiply{}(", a, ", ", b, ')'));
  const Reduction sum{Op::reduce_sum, type.dtype, term, node.result()};
  add_reductions(work, lines, {&sum, 1});
}

}  // namespace

void add_product_tables(Places& places, Instructions& out, const Limits& limits) {
  plan::for_each_step(places.plan().steps, [&](const plan::Step& step) {
    if (step.kind != plan::StepKind::matmul || !suits_blas(*step.node, limits)) return;
    const auto [product, left, right, result, table] = lay_out(places, *step.node).placed;
    if (!table) return;
    Work work(places, out, LaunchScope::block);
    const std::array ranges{left, right, result};
    for (std::size_t which = 0; which < ranges.size(); ++which) {
      work.elements.statements.add(text(work.writing(*table, "u64"), '[', which * product.batch, " + i] = (u64)",
                                        work.reading(ranges[which], "char"), " + i * ", product.strides()[which],
                                        "UL;\n"));
    }
    work.pass_over(product.batch);
  });
}

void add_matmul(Places& places, Instructions& out, const ir::Node& node, const Limits& limits) {
  if (suits_blas(node, limits)) return add_blas_product(places, out, node, limits);
  Work work(places, out, launch_scope_for(multiplications(node), limits.multiplications));
  add_sum_of_products(work, node);
  work.finish();
}

void add_factorisation(Places& places, Instructions& out, const ir::Node& node, const Limits& limits) {
  const Value* matrix = node.operands[0];
  const auto [batch, n, k, chunks, lanes] = matrices_of(node.result());
  // A matrix has one block in any case.
  Work work(places, out, launch_scope_for(batch > 1 ? batch * n * n * n : 0, limits.multiplications));
  const std::string left = work.elements.loader(matrix), result = work.target(node.result());
  std::string call = text("cholesky(team, ", batch, ", ", n, ", ", left, ", ", result, ");\n");
  if (node.op == Op::solve) {
    const std::string room = work.writing(places.scratch(0, plan::bytes(matrix)), type_name(matrix->type.dtype));
    call = text("solve(team, ", batch, ", ", n, ", ", k, ", ", left, ", ", work.elements.loader(node.operands[1]), ", ",
                room, ", ", result, ");\n");
  }
  work.pass(call, block_each(batch, n * (n + k)));
  work.finish();
}

}  // namespace graph::backends::gpu
