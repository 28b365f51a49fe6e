// The derivatives of the primitives, written once for the tape and for graphs. A *cotangent* is the gradient of the
// loss by some value, and has that value's type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "operands/sizes.h"

namespace graph::autodiff {

using ir::Op;
using ops::Operand;

inline bool is_absent(const Operand& x) { return x.staged == nullptr && !x.array; }
inline bool can_have_cotangent(const ir::Type& type) {
  return is_floating(type.dtype) && !ops::has_no_elements(type.shape);
}
inline Operand zeros(const ir::Type& type) { return ops::filled(0, type.dtype, type.shape); }

/// One use of a primitive in the forward pass, and the cotangents of its operands.
class VjpContext {
 public:
  explicit VjpContext(const ir::Attributes& settings) : attributes(settings) {}
  virtual ~VjpContext() = default;

  virtual std::size_t count() const = 0;
  /// Asking for one of these makes the forward pass save it. Of a type, that is its open sizes.
  virtual ir::Type type(std::size_t position) = 0;
  virtual Operand operand(std::size_t position) = 0;
  virtual Operand result() = 0;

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

  const ir::Attributes& attributes;

 private:
  void add_part(std::size_t position, Operand part);
};

/// Which floating values a rule may ask for. A tape keeps only these, so that the others can be overwritten in place.
enum class Reads : std::uint8_t { nothing, operands, result, both };

struct Rule {
  Op op;
  Reads reads;
  /// Passes on the cotangent of the result.
  void (*apply)(VjpContext& context, Operand cotangent);
};

/// Null for a primitive whose result is constant wherever it has a derivative.
const Rule* rule_for(Op op);

/// Either may be absent.
Operand sum_of(Operand a, Operand b);
/// `x` with zeros for what is not finite where `unused` holds, so that it adds no NaN. Finite elements keep their
/// dependence on their sources, which a further derivative needs.
Operand harmless(const Operand& x, const Operand& unused);
Operand is_zero(const Operand& x);

std::span<const Rule> elementwise_rules();
std::span<const Rule> layout_rules();
std::span<const Rule> indexing_rules();
std::span<const Rule> reduction_rules();
std::span<const Rule> linear_algebra_rules();

}  // namespace graph::autodiff
