// What the derivatives of the primitives are written in, once for the tape and for graphs. A *cotangent* is the
// gradient of the loss by some value, and has that value's type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "operands/sizes.h"

namespace graph::autodiff {

using ir::Dim;
using ir::Dims;
using ir::Op;
using ops::Operand;

inline bool is_absent(const Operand& x) { return x.staged == nullptr && !x.array; }
inline bool can_have_cotangent(const ir::Type& type) {
  return is_floating(type.dtype) && !ops::has_no_elements(type.shape);
}
inline Operand zeros(const ir::NamedType& type) { return ops::filled(0, type.dtype, type.shape); }

/// One use of a primitive in the forward pass, and the cotangents of its operands.
class VjpContext {
 public:
  VjpContext(Op used, const ir::Attributes& settings) : op(used), attributes(settings) {}
  virtual ~VjpContext() = default;

  virtual std::size_t count() const = 0;
  /// Asking for one of these makes the forward pass save it. Of a type, that is its open sizes.
  virtual ir::NamedType type(std::size_t position) = 0;
  virtual Operand operand(std::size_t position) = 0;
  Operand result() { return result_at(0); }
  virtual Operand result_at(std::size_t position) = 0;

  virtual bool wants(std::size_t position) const = 0;
  /// Moves out the operand's cotangent so far, which may be absent, so that it can be changed in place.
  virtual Operand take(std::size_t position) = 0;
  virtual void put(std::size_t position, Operand cotangent) = 0;

  /// `usual` where the 0-d condition holds, and else `other()`, which is computed only then. That may not ask for
  /// anything of the forward pass.
  virtual Operand choose(const Operand& condition, Operand usual, const std::function<Operand()>& other) = 0;

  /// Adds `part()`, summed over the axes along which the operand was broadcast, if its cotangent is wanted.
  template <class Part>
  void add(std::size_t position, const Part& part) {
    if (wants(position)) add_part(position, part());
  }

  /// Runs the op's rule on the cotangents of its results.
  void pass_on(std::vector<Operand> cotangents);

  Op op;
  const ir::Attributes& attributes;
  /// Of the results after the first. With several results, none is absent.
  std::vector<Operand> further_cotangents;

 private:
  void add_part(std::size_t position, Operand part);
};

inline bool has_gradient(Op op) { return ir::definition(op).vjp.apply != nullptr; }

/// For an op whose derivative has not been written. It throws only when a gradient needs it.
void refuse_gradient(VjpContext& context, Operand cotangent);
inline constexpr ir::Vjp kNotDifferentiable{ir::Reads::nothing, refuse_gradient};

/// Either may be absent.
Operand sum_of(Operand a, Operand b);
/// `x` with zeros for what is not finite where `unused` holds, so that it adds no NaN. Finite elements keep their
/// dependence on their sources, which a further derivative needs.
Operand harmless(const Operand& x, const Operand& unused);
Operand is_zero(const Operand& x);

Operand like(const Operand& x, double value);
Operand negated(const Operand& x);
Operand product(const Operand& a, const Operand& b);
/// In these two, a zero cotangent stays zero, whatever it meets.
Operand times(const Operand& cotangent, const Operand& factor);
Operand over(const Operand& cotangent, const Operand& divisor);
/// Neither zero, subnormal, infinite nor NaN: it has all the precision of its dtype.
Operand is_normal(const Operand& x);
/// `cotangent * factor / divisor`, in an order that overflows or underflows only when the result does.
Operand times_ratio(const Operand& cotangent, const Operand& factor, const Operand& divisor);

}  // namespace graph::autodiff
