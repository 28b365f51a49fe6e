#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "ir/type.h"

namespace graph::ir {

/// The ops that passes and back ends know by name. Their order means nothing. `ir/registry.h` has each op's record.
///
/// Every primitive is pure and total: it cannot fail, whatever its operands' values. Public ops put
/// a `check` in front where eager code throws. So passes may move, merge and drop primitives freely.
///
/// Open dimensions are the exception. A type rule takes them to fit: those that meet are equal, and never broadcast,
/// and a window lies within its tensor. The size rule lists these assumptions. Earlier checks see to that, so such a
/// primitive may not move up. For each open dimension of its `shape` attribute, it has one more operand at the end: the
/// size, as a 0-d `i64`.
enum class Op : std::uint8_t {
  // Elementwise. Operands have one dtype and broadcast as in NumPy. Integers wrap.
  negate,   // Not boolean.
  abs,      // Not boolean.
  bit_not,  // Boolean (logical not) and integers.
  floor,    // From here to `erf`, floats only.
  ceil,
  round,  // Halves go away from zero, as in C++.
  sqrt,
  exp,
  log,
  log1p,
  sin,
  cos,
  tanh,
  erf,
  libm,  // The C function `function` (`f32`: with suffix "f") of up to three floats. For staged numbers.
  add,   // From here to `power`, not boolean.
  subtract,
  multiply,
  divide,     // Integers truncate; x / 0 is 0, and MIN / -1 is MIN.
  remainder,  // Takes the dividend's sign (`fmod`); for integers, x % 0 and MIN % -1 are 0.
  power,      // For integers, a negative exponent gives 0, but 1 or -1 for those bases.
  minimum,    // NaN in either operand gives NaN. Of two zeros, the second.
  maximum,
  bit_and,  // Boolean and integers.
  bit_or,
  bit_xor,
  shift_left,  // Integers. A count outside [0, bits) shifts every bit out: 0, or -1 for a negative number going right.
  shift_right,
  equal,  // From here to `less_equal`, the result is boolean.
  not_equal,
  less,
  less_equal,
  select,   // (boolean condition, if true, if false).
  cast,     // To `dtype`. To boolean is `!= 0`; float to integer truncates and saturates, and NaN gives 0.
  bitcast,  // To a `dtype` of the same size. Neither is boolean.
  real,     // A part of a complex number. Otherwise complex elements are only moved: see `operands/complex.h`.
  imag,
  complex,  // (real part, imaginary part), `f32` or `f64`.

  // Each element of the result is one element of an operand, or a constant. Indices and starts are `i64`, count from
  // the front and are clamped into range. Reading from an axis of size 0 gives zeros.
  size,          // (x) -> its dimension on `axis`, as a 0-d `i64`.
  iota,          // () -> 0, 1, 2, ... of `dtype` and the 1-d `shape`.
  broadcast,     // (x) -> `shape`.
  reshape,       // (x) -> `shape`.
  transpose,     // (x): axis i of the result is axis `axes[i]` of x.
  flip,          // (x) along `axis`.
  pad,           // (x) -> `shape`, with zeros; `axes[i]` of them come before x on axis i.
  concat,        // (x...) along `axis`.
  slice,         // (x, a 0-d start per axis) -> the window of `shape` there, which is no larger than x.
  gather,        // (x, indices): NumPy's `take` along `axis`.
  gather_along,  // (x, indices): NumPy's `take_along_axis`; the shapes agree on every axis but `axis`.

  // The first operand with some elements replaced. Starts and indices are as above.
  update,       // (x, window of x's rank, a 0-d start per axis).
  scatter,      // (x, indices, updates shaped like `gather`'s result) along `axis`. The last write wins.
  scatter_add,  // The same, adding, in order. Not boolean.
  resize,       // (x) -> `shape`, of x's rank: cut off, or filled up with zeros, at the end of each axis.

  // Over `axis`, which the result lacks. A reduction over everything is one over a `reshape` to 1-d.
  reduce_sum,   // Keeps the dtype. Not boolean.
  reduce_prod,  // Not boolean.
  reduce_max,   // NaN wins, and 0 beats -0. Of booleans, `any`. Of nothing, the dtype's lowest value, or -inf.
  reduce_min,
  argmax,  // `i64`: the first NaN, or else the first of ties. The axis is not empty.
  argmin,

  // Whole-tensor algorithms.
  cumsum,    // (x) along `axis`. Not boolean.
  argsort,   // (x) along `axis`: `i64`, ascending, stable, NaN last.
  matmul,    // ([batch..., m, k], [batch..., k, n]) of one rank, at least 2; batch axes broadcast. Not boolean.
  solve,     // ([batch..., n, n], [batch..., n, k]), floats. A singular matrix gives NaN throughout its result.
  cholesky,  // ([batch..., n, n]), floats: the lower factor, or NaN throughout when not positive definite.

  // The rest are no primitives. `ir/graph.h` describes them.
  constant,
  print,
  check,
  host_call,
  store,
  read_memory,
  write_memory,
  call,
  map,
  push,
  pop,
  block,
  branch,
  loop,
  leave,
  repeat,
  finish,
  unreachable,

  /// The registry numbers the other ops from here on.
  unlisted,
};

class OpSet {
 public:
  constexpr OpSet(std::initializer_list<Op> ops) {
    for (const Op op : ops) members_[static_cast<std::uint8_t>(op)] = true;
  }
  constexpr bool contains(Op op) const { return members_[static_cast<std::uint8_t>(op)]; }

 private:
  std::array<bool, 256> members_{};
};

/// A primitive's compile-time parameters. Those that it does not use keep their defaults.
struct Attributes {
  DType dtype = f32;
  int axis = 0;  ///< Never negative.
  Shape shape{};
  Shape axes{};
  std::string_view function{};  ///< Points to static text.
  bool operator==(const Attributes&) const = default;
};

}  // namespace graph::ir
