#include "graph/complex.hpp"

#include "operands/complex.h"
#include "operands/splits.h"

namespace graph {

using namespace ops;

namespace {

Tensor part(const char* op, Operand (*of)(const Operand&), const Tensor& x) {
  if (is_split(x)) return by_case(part, op, of, x);
  const Operand z = read(x, op);
  return result(of(z), z.weak);
}

}  // namespace

template <>
Tensor real(const TensorArgument& x) {
  return part("real", real_part, x);
}
template <>
Tensor imag(const TensorArgument& x) {
  return part("imag", imag_part, x);
}
template <>
Tensor conj(const TensorArgument& x) {
  return part("conj", conjugate, x);
}

template <>
Tensor bitcast(const TensorArgument& x, DType dtype) {
  if (is_split<Tensor>(x)) return map_cases(x, [&](const Tensor& each) { return bitcast(each, dtype); });
  const Operand bits = read(x, "bitcast");
  if (ops::dtype(bits) == dtype) return result(bits, false);
  if (dtype_size(ops::dtype(bits)) != dtype_size(dtype)) {
    raise("bitcast: an element of ", type(bits), " has ", dtype_size(ops::dtype(bits)), " bytes, but one of ", dtype,
          " has ", dtype_size(dtype));
  }
  if (dtype == boolean) raise("bitcast: not every byte of ", type(bits), " is a boolean; compare it with 0");
  return result(ops::dtype(bits) == boolean ? cast(bits, dtype) : apply(Op::bitcast, {.dtype = dtype}, bits), false);
}

}  // namespace graph
