// One record for each op. Whatever treats ops alike reads these, and so needs no change for a new one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "graph/detail/contents.hpp"
#include "ir/op.h"
#include "ir/size_rule.h"
#include "ir/type_rule.h"

namespace graph::autodiff {
class VjpContext;
struct JvpContext;
}  // namespace graph::autodiff

namespace graph::batching {
struct BatchContext;
}

namespace graph::kernels {
struct Lane;
using RowKernel = void (*)(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows);
}  // namespace graph::kernels

namespace graph::ir {

enum class Kind : std::uint8_t {
  // Primitives.
  elementwise,
  view,   ///< Each element of the result is a constant, or one that can be found in the first operand.
  write,  ///< The first operand with some elements replaced. It works in place when nothing shares that.
  reduction,
  whole_tensor,
  // The others.
  constant,
  effect,
  call,
  stack,
  control,  ///< It has regions.
  terminator,
};

/// The members of `Attributes` that an op has. Only those are printed and saved.
struct AttributeSet {
  bool dtype = false, axis = false, shape = false;
  const char* axes = nullptr;  ///< What the text form calls them.
  bool function = false;
};

/// Which floating values a derivative may ask for. A tape keeps only these, so that the others can be overwritten in
/// place.
enum class Reads : std::uint8_t { nothing, operands, result, both };

/// The vector-Jacobian product: it passes the result's cotangent on to the operands. There is no default, so a record
/// that leaves it out does not compile.
struct Vjp {
  using Rule = void (*)(autodiff::VjpContext& context, detail::Contents cotangent);
  constexpr Vjp(Reads needed, Rule rule) : reads(needed), apply(rule) {}

  Reads reads;
  Rule apply;
};

/// For an op whose result is constant wherever it has a derivative.
inline constexpr Vjp kZeroGradient{Reads::nothing, nullptr};

struct OpDef {
  Op op = Op::unlisted;
  std::string_view name;  ///< Saved graphs store it.
  Kind kind = Kind::whole_tensor;
  AttributeSet attributes{};
  std::size_t results = 1;
  int cost = 1;  ///< Roughly the instructions for each element. Zero when elements are only moved.
  bool is_commutative = false;
  bool compares = false;
  /// It does no arithmetic on its elements. Any other op is given narrow dtypes widened, and has its result rounded.
  /// Such an op also moves complex elements.
  bool takes_narrow_dtypes = false;
  /// Its operands or results may be complex. Without either flag, `operands/complex.h` spells the op out, or throws.
  bool takes_complex = false;

  /// A result's type. Throws `Error` for operands that do not fit.
  Type (*type_rule)(const Use& use) = nullptr;
  /// A result's open dimensions. Without one they are measured once it has been computed, so no code is generated.
  Dims (*size_rule)(SizeUse& use) = nullptr;
  /// The result, for fixed shapes that the type rule accepted. It may move from them, and so works in place when
  /// nothing shares.
  Array (*evaluate)(std::span<Array> operands, const Attributes& attributes, const Type& result) = nullptr;
  /// In its place, for several results.
  std::vector<Array> (*evaluate_all)(std::span<Array> operands, const Attributes& attributes,
                                     std::span<const Type> results) = nullptr;
  /// Of an elementwise op with two operands, for eager code's short cut. It gives null for a dtype that the op refuses.
  kernels::RowKernel (*row_kernel)(DType dtype) = nullptr;
  /// The op in terms of others. Eager code runs this, and a graph inlines it once its gradients have been taken. So no
  /// back end or exporter meets the op.
  detail::Contents (*decomposition)(std::span<const detail::Contents> operands) = nullptr;
  Vjp vjp;
  /// The Jacobian-vector product: the results' tangents. For an elementwise op or a reduction it follows from `vjp`.
  std::vector<detail::Contents> (*jvp)(const autodiff::JvpContext& context) = nullptr;
  /// The op for many items at once. For an elementwise op or a reduction it follows from the kind.
  std::vector<detail::Contents> (*batch)(const batching::BatchContext& context) = nullptr;

  /// Applies the type rule to the operands other than sizes, and checks what it gives.
  Type infer(std::span<const Type> operands, const Attributes& given, std::size_t result = 0) const;
};

/// Registers records as the library loads. Each file of `primitives/` has one.
class OpFamily {
 public:
  OpFamily(std::initializer_list<OpDef> records);
};

extern constinit std::array<const OpDef*, 256> registry;

inline const OpDef& definition(Op op) { return *registry[static_cast<std::uint8_t>(op)]; }
std::vector<Op> all_ops();
/// Null if there is none.
const OpDef* find_op(std::string_view name);
/// For an op that `Op` does not list.
Op op_named(std::string_view name);

inline bool is_elementwise(Op op) { return definition(op).kind == Kind::elementwise; }
inline bool is_reduction(Op op) { return definition(op).kind == Kind::reduction; }
inline bool changes_operand(Op op) { return definition(op).kind == Kind::write; }
inline bool is_effect(Op op) { return definition(op).kind == Kind::effect; }
inline bool uses_stack(Op op) { return definition(op).kind == Kind::stack; }
inline bool has_regions(Op op) { return definition(op).kind == Kind::control; }
inline bool is_terminator(Op op) { return definition(op).kind == Kind::terminator; }
inline bool is_primitive(Op op) { return definition(op).type_rule != nullptr; }

/// Throws `InternalError`: `who` was handed an op that it has no entry for.
[[noreturn]] void fail_for_lack_of_entry(std::string_view who, Op op);

}  // namespace graph::ir
