// The layer that public ops are written in, once for eager and traced use.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/promotion.h"
#include "core/raise.h"
#include "core/shapes.h"
#include "ir/sizes.h"
#include "operands/access.h"
#include "operands/placement.h"

namespace graph::ops {

/// A tensor's value, known or staged. Unlike a `Tensor`, it is nothing that the tracer keeps track of.
using Operand = detail::Contents;
using detail::ElementType;
using detail::has_no_elements;
using detail::raise;
using detail::read;
using ir::Dim;
using ir::Dims;
using ir::is_open;
using ir::Op;

inline bool is_known(const Operand& x) { return x.staged == nullptr; }
inline DType dtype(const Operand& x) { return is_known(x) ? x.array.dtype() : x.staged->type.dtype; }
/// `operands/sizes.h` computes with its dimensions.
inline Dims shape(const Operand& x) { return is_known(x) ? Dims(x.array.shape()) : ir::dims_of(*x.staged); }
inline std::size_t rank(const Operand& x) { return (is_known(x) ? x.array.shape() : x.staged->type.shape).size(); }
inline ir::Type type(const Operand& x) { return is_known(x) ? ir::type_of(x.array) : x.staged->type; }
inline ir::NamedType named_type(const Operand& x) { return {dtype(x), shape(x)}; }
inline ElementType element_type(const Operand& x) { return {dtype(x), x.weak}; }

inline Operand with_weakness(Operand x, bool weak) {
  x.weak = weak;
  return x;
}

/// A public op's result. The functions of this file leave weakness to it.
inline Tensor result(Operand x, bool weak) { return detail::make_tensor(with_weakness(std::move(x), weak)); }

/// Runs a primitive, or hands it to the tracer. It may move from the operands.
Operand apply_all(Op op, std::span<Operand> operands, const ir::Attributes& attributes = {});
/// The same for one that has a `shape` attribute.
Operand apply_shaped(Op op, std::span<Operand> operands, const Dims& shape, ir::Attributes attributes = {});
/// The same for a primitive with several results.
std::vector<Operand> apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes = {});

/// While one lives, this thread's primitives take operands from both devices, as a gradient through `to` must.
class DeviceMixing {
 public:
  DeviceMixing();
  DeviceMixing(const DeviceMixing&) = delete;
  DeviceMixing& operator=(const DeviceMixing&) = delete;
  ~DeviceMixing();

 private:
  bool before_;
};

/// Runs its kernel, whoever is listening.
Operand compute(Op op, std::span<Operand> operands, const ir::Attributes& attributes);
std::vector<Operand> compute_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes);
Operand compute_decomposition(Operand (*decomposition)(std::span<const Operand>), std::span<const Operand> operands);
/// All the results of the node that made this one.
std::vector<Operand> results_beside(const Operand& first);
Operand without_gradient(Operand x);

template <class... Operands>
Operand apply(Op op, const ir::Attributes& attributes, const Operands&... operands) {
  std::array<Operand, sizeof...(Operands)> all{operands...};
  return apply_all(op, all, attributes);
}

/// An elementwise primitive without attributes.
Operand map(Op op, const Operand& x);
Operand map(Op op, const Operand& a, const Operand& b);
Operand select(const Operand& condition, const Operand& if_true, const Operand& if_false);
/// A primitive of one operand and an axis.
Operand along(Op op, const Operand& x, int axis);
/// A reduction of every element.
Operand reduce_all(Op op, const Operand& x);

/// A known scalar.
template <class T>
Operand constant(T value, DType dtype) {
  return {detail::Array::scalar(value, dtype)};
}

Operand iota(Dim size, DType dtype);
Operand filled(int value, DType dtype, const Dims& shape);
/// The same, on the device of `model`.
Operand filled_beside(const Operand& model, int value, DType dtype, const Dims& shape);
Operand is_finite(const Operand& x);
/// An `i64` matrix of each element's column minus its row.
Operand diagonal_offsets(Dim rows, Dim columns);

// These add nothing to a graph when there is nothing to change.
/// Of a complex tensor, only to a complex dtype or to `boolean`.
Operand cast(const Operand& x, DType to);
Operand reshape(const Operand& x, const Dims& to);
/// Only a dimension that is a fixed 1 is repeated. `spread` is for those that may be 1.
Operand broadcast(const Operand& x, const Dims& to);
Operand resize(const Operand& x, const Dims& to);
Operand flatten(const Operand& x);
Operand insert_axis(const Operand& x, std::size_t axis);
Operand transpose(const Operand& x, const Shape& axes);

/// Throws for a complex tensor, naming the user's `op`.
void require_real(std::string_view op, const Operand& x);

/// A tensor of one element as a scalar. Throws for any other size, saying that `role` needs one.
Operand scalar(const char* op, const char* role, const Operand& x);

/// The elements of a value that the host needs. Throws when it is staged.
detail::Array on_host(const char* op, const Operand& x);

}  // namespace graph::ops
