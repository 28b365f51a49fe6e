#include "backends/jit/kernels/write.h"

#include <vector>

#include "backends/jit/codegen/elementwise.h"
#include "backends/jit/codegen/layout.h"
#include "backends/jit/codegen/loop_nest.h"
#include "passes/patterns.h"
#include "plan/in_place.h"

namespace graph::backends::jit {
namespace {

using ir::Op;

class Writer {
 public:
  Writer(Elements& elements, const plan::Step& step, const Share* share = nullptr)
      : elements_(elements),
        code_(elements.code()),
        step_(step),
        node_(*step.node),
        result_(node_.result()),
        shape_(elements.shape(result_)),
        share_(share) {}

  /// An `update` or a `concat`, on several threads if that pays.
  void place_all() {
    const ir::Value* written = node_.op == Op::update ? node_.operands[1] : result_;
    plan::Expression expression;
    for (const ir::Value* part : parts()) expression.add_value(elements_.plan(), part, true);
    const Cost cost = cost_of(elements_, expression, elements_.count(written), dtype_size(written->type.dtype));
    if (cost.pieces() == 1) return place_parts();
    in_parallel(
        elements_, cost, cost.pieces(code_, cost.pieces()), nullptr,
        [&](Elements& elements, const Share& share, llvm::Value*) { Writer(elements, step_, &share).place_parts(); });
  }

  void scatter_if_any() {
    length().is_fixed() ? scatter() : code_.when(code_.CreateIsNotNull(code_.size(length())), [&] { scatter(); });
  }

  void scatter() {
    const ir::Value* positions = node_.operands[1];
    const ir::Value* updates = node_.operands[2];
    const Size picks = elements_.count(positions);
    if (picks == 0) return;
    const LoopNest nest = nest_over(updates, {inner(), picks * inner()});
    if (node_.op == Op::scatter && inner() == 1 && constant_step(positions, length()).value_or(0) != 0) {
      return scatter_along_rows(nest, picks);
    }
    nest.each({outer(), picks * inner()}, [&](const Index& row) {
      nest.each({picks, inner()}, [&](const Index& pick) {
        const Index position = elements_.read_position(positions, pick, length());
        nest.sweep({inner()}, nest.width(), [&](const Index& column, int lanes) {
          const Index target = ((row * length() + position) * inner() + column).across(lanes);
          llvm::Value* value = elements_.read(updates, ((row * picks + pick) * inner() + column).across(lanes));
          if (node_.op == Op::scatter_add) {
            value = code_.spread(value, lanes);
            value = emit_combination(code_, Op::add, result_->type.dtype, elements_.read(result_, target), value);
          }
          elements_.write(result_, target, value);
        });
      });
    });
  }

  void cumsum() {
    const DType dtype = result_->type.dtype;
    const DType wide = dtype == f32 ? f64 : dtype;
    const LoopNest nest = nest_over(node_.operands[0], {inner(), length() * inner()});
    nest.each({outer(), length() * inner()}, [&](const Index& row) {
      nest.sweep({inner()}, nest.width(), [&](const Index& column, int lanes) {
        llvm::Type* type = with_lanes(code_.value_type(wide), lanes);
        llvm::AllocaInst* total = code_.local(type);
        code_.CreateStore(llvm::Constant::getNullValue(type), total);
        nest.each({length(), inner()}, [&](const Index& position) {
          const Index at = ((row * length() + position) * inner() + column).across(lanes);
          llvm::Value* next = emit_cast(code_, dtype, wide, code_.spread(elements_.read(node_.operands[0], at), lanes));
          llvm::Value* sum = emit_combination(code_, Op::add, wide, code_.load(total), next);
          code_.CreateStore(sum, total);
          elements_.write(result_, at, emit_cast(code_, wide, dtype, sum));
        });
      });
    });
  }

 private:
  llvm::ArrayRef<ir::Value*> parts() const {
    return node_.op == Op::update ? llvm::ArrayRef(node_.operands).slice(1, 1) : llvm::ArrayRef(node_.operands);
  }

  /// No two of its positions are equal, so their elements may be computed together.
  void scatter_along_rows(const LoopNest& nest, const Size& picks) {
    nest.each({outer(), picks}, [&](const Index& row) {
      nest.sweep({picks}, nest.width(), [&](const Index& first, int lanes) {
        const Index some = first.across(lanes);
        llvm::Value* value = elements_.read(node_.operands[2], row * picks + some);
        elements_.write(result_, row * length() + elements_.read_position(node_.operands[1], some, length()), value);
      });
    });
  }

  void place_parts() {
    if (copies_frame(step_)) copy_frame();
    Size start = 0;
    for (const ir::Value* part : parts()) {
      if (plan::is_empty(part)) continue;
      if (node_.op == Op::update) return place(part, elements_.window_start(node_));
      place(part, Index::of(code_, start) * inner());
      start = start + elements_.shape(part)[node_.attributes.axis];
    }
  }

  /// On each axis, what lies before the window and after it, within the window's part of the earlier axes.
  void copy_frame() {
    const Sizes strides = strides_of(shape_);
    Sizes slab = shape_;
    std::int64_t corner = 0;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const std::int64_t length = node_.operands[1]->type.shape[axis], room = shape_[axis].fixed() - length;
      const std::int64_t before =
          std::clamp<std::int64_t>(*passes::constant_scalar<std::int64_t>(node_.operands[2 + axis]), 0, room);
      for (const auto& [first, count] :
           {std::pair<std::int64_t, std::int64_t>(0, before), {before + length, room - before}}) {
        slab[axis] = count;
        if (count > 0) copy_slab(Layout(slab, strides), plan::product_of(slab), corner + first * strides[axis].fixed());
      }
      slab[axis] = length;
      corner += before * strides[axis].fixed();
    }
  }

  void copy_slab(const Layout& layout, const Size& count, std::int64_t start) {
    const LoopNest nest(elements_, {}, count, false, layout.breaks());
    const int width = code_.target().lanes(result_->type.dtype);
    nest.sweep({count, 1, share_}, width, [&](const Index& first, int lanes) {
      const Index at = layout.apply(code_, first.across(lanes)) + start;
      elements_.write(result_, at, elements_.read(node_.operands[0], at));
    });
  }

  /// The result's elements along the node's axis, after it and before it.
  Size length() const { return shape_[node_.attributes.axis]; }
  Size inner() const { return strides_of(shape_)[node_.attributes.axis]; }
  Size outer() const { return plan::product_of(std::span(shape_).first(node_.attributes.axis)); }

  LoopNest nest_over(const ir::Value* source, const Sizes& breaks) const {
    plan::Expression expression;
    expression.add_value(elements_.plan(), source, true);
    return {elements_, expression, elements_.count(source), plan::is_tiny(source), breaks};
  }

  /// Writes a tensor into the window of the result that starts at an offset.
  void place(const ir::Value* source, const Index& start) {
    const Layout layout(elements_.shape(source), strides_of(shape_));
    const LoopNest nest = nest_over(source, layout.breaks());
    nest.sweep({elements_.count(source), 1, share_}, nest.width(), [&](const Index& first, int lanes) {
      const Index at = first.across(lanes);
      llvm::Value* value = elements_.read(source, at);
      elements_.write(result_, start + layout.apply(code_, at), value);
    });
  }

  Elements& elements_;
  Code& code_;
  const plan::Step& step_;
  const ir::Node& node_;
  const ir::Value* result_;
  Sizes shape_;
  const Share* share_;
};

}  // namespace

bool copies_frame(const plan::Step& step) {
  return step.kind == plan::StepKind::write && !step.copies.empty() && plan::leaves_thin_frame(*step.node);
}

void emit_write(Elements& elements, const plan::Step& step) {
  Writer writer(elements, step);
  switch (step.node->op) {
    case Op::update:
    case Op::concat:
      writer.place_all();
      break;
    case Op::cumsum:
      writer.cumsum();
      break;
    case Op::scatter:
    case Op::scatter_add:
      writer.scatter_if_any();
      break;
    default:
      ir::fail_for_lack_of_entry("the JIT", step.node->op);
  }
}

}  // namespace graph::backends::jit
