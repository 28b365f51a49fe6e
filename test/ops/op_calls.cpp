// Connects the op names of numpy_values.txt to calls.
#include "numpy_cases.h"

namespace graph::testing {
namespace {

using Call = std::function<Tensors(const Arguments&)>;
using In = const Tensor&;

Call unary(Tensor (*op)(In)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors.at(0))}; };
}

Call binary(Tensor (*op)(In, In)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors.at(0), a.tensors.at(1))}; };
}

Call ternary(Tensor (*op)(In, In, In)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors.at(0), a.tensors.at(1), a.tensors.at(2))}; };
}

Call unary_or_binary(Tensor (*of_one)(In), Tensor (*of_two)(In, In)) {
  return [=](const Arguments& a) { return a.tensors.size() == 1 ? unary(of_one)(a) : binary(of_two)(a); };
}

Call reduction(Tensor (*of_all)(In), Tensor (*of_axis)(In, HostInt, bool)) {
  return [=](const Arguments& a) {
    if (a.integers.empty()) return unary(of_all)(a);
    return Tensors{of_axis(a.tensors.at(0), a.integers.at(0), a.integers.at(1) != 0)};
  };
}

Call with_integer(Tensor (*op)(In, HostInt)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors.at(0), a.integers.at(0))}; };
}

Call with_indices(Tensor (*op)(In, In, HostInt)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors.at(0), a.tensors.at(1), a.integers.at(0))}; };
}

Call with_shape(Tensor (*op)(In, const Shape&)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors.at(0), a.integers)}; };
}

Call joining(Tensor (*op)(const Tensors&, HostInt)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors, a.integers.at(0))}; };
}

/// For an op with a signature of its own. The function gets the tensors, the integers and the dtype.
Call custom(Tensor (*op)(const Tensors&, const Shape&, DType)) {
  return [op](const Arguments& a) { return Tensors{op(a.tensors, a.integers, a.dtype.value_or(f32))}; };
}

Tensors call_full(const Arguments& a) {
  return {a.dtype ? full(a.integers, a.tensors.at(0), *a.dtype) : full(a.integers, a.tensors.at(0))};
}

Tensors call_transpose(const Arguments& a) {
  return a.integers.empty() ? unary(transpose)(a) : with_shape(transpose)(a);
}

Tensors call_top_k(const Arguments& a) {
  const auto [values, indices] = top_k(a.tensors.at(0), a.integers.at(0), a.integers.at(1));
  return {values, indices};
}

Tensor written(const Tensors& t, const Shape& n, DType) {
  Tensor x = t[0];
  (n.size() == 1 ? x.at(n[0], t[1]) : x.at(n[0], t[1], n[1])) = t[2];
  return x;
}

}  // namespace

const std::map<std::string, Call>& op_calls() {
  static const std::map<std::string, Call> kCalls{
      {"operator+", unary_or_binary(operator+, operator+)},
      {"operator-", unary_or_binary(operator-, operator-)},
      {"operator~", unary(operator~)},
      {"operator*", binary(operator*)},
      {"operator/", binary(operator/)},
      {"operator%", binary(operator%)},
      {"operator&", binary(operator&)},
      {"operator|", binary(operator|)},
      {"operator^", binary(operator^)},
      {"operator<<", binary(operator<<)},
      {"operator>>", binary(operator>>)},
      {"operator==", binary(operator==)},
      {"operator!=", binary(operator!=)},
      {"operator<", binary(operator<)},
      {"operator<=", binary(operator<=)},
      {"operator>", binary(operator>)},
      {"operator>=", binary(operator>=)},
      {"zeros_like", unary(zeros_like)},
      {"ones_like", unary(ones_like)},
      {"abs", unary(abs)},
      {"sign", unary(sign)},
      {"floor", unary(floor)},
      {"ceil", unary(ceil)},
      {"round", unary(round)},
      {"sqrt", unary(sqrt)},
      {"rsqrt", unary(rsqrt)},
      {"square", unary(square)},
      {"exp", unary(exp)},
      {"log", unary(log)},
      {"log1p", unary(log1p)},
      {"sin", unary(sin)},
      {"cos", unary(cos)},
      {"tanh", unary(tanh)},
      {"erf", unary(erf)},
      {"sigmoid", unary(sigmoid)},
      {"relu", unary(relu)},
      {"isnan", unary(isnan)},
      {"isfinite", unary(isfinite)},
      {"diag", unary(diag)},
      {"cholesky", unary(cholesky)},
      {"pow", binary(pow)},
      {"maximum", binary(maximum)},
      {"minimum", binary(minimum)},
      {"matmul", binary(matmul)},
      {"dot", binary(dot)},
      {"outer", binary(outer)},
      {"solve", binary(solve)},
      {"clip", ternary(clip)},
      {"where", ternary(where)},
      {"sum", reduction(sum, sum)},
      {"prod", reduction(prod, prod)},
      {"mean", reduction(mean, mean)},
      {"max", reduction(max, max)},
      {"min", reduction(min, min)},
      {"any", reduction(any, any)},
      {"all", reduction(all, all)},
      {"norm", reduction(norm, norm)},
      {"logsumexp", reduction(logsumexp, logsumexp)},
      {"argmax", reduction(argmax, argmax)},
      {"argmin", reduction(argmin, argmin)},
      {"softmax", with_integer(softmax)},
      {"log_softmax", with_integer(log_softmax)},
      {"cumsum", with_integer(cumsum)},
      {"flip", with_integer(flip)},
      {"sort", with_integer(sort)},
      {"argsort", with_integer(argsort)},
      {"expand_dims", with_integer(expand_dims)},
      {"squeeze", with_integer(squeeze)},
      {"pad", with_integer(pad)},
      {"tril", with_integer(tril)},
      {"triu", with_integer(triu)},
      {"take", with_indices(take)},
      {"take_along_axis", with_indices(take_along_axis)},
      {"reshape", with_shape(reshape)},
      {"broadcast_to", with_shape(broadcast_to)},
      {"concat", joining(concat)},
      {"stack", joining(stack)},
      {"full", call_full},
      {"transpose", call_transpose},
      {"top_k", call_top_k},
      {"write", custom(written)},
      {"write_window", custom(written)},
      {"tensor", custom([](auto& t, auto&, auto) { return tensor({t[0], t[1]}); })},
      {"zeros", custom([](auto&, auto& n, auto d) { return zeros(n, d); })},
      {"ones", custom([](auto&, auto& n, auto d) { return ones(n, d); })},
      {"arange", custom([](auto&, auto& n, auto d) { return arange(n[0], d); })},
      {"eye", custom([](auto&, auto& n, auto d) { return eye(n[0], d); })},
      {"linspace", custom([](auto& t, auto& n, auto d) { return linspace(t[0], t[1], n[0], d); })},
      {"astype", custom([](auto& t, auto&, auto d) { return astype(t[0], d); })},
      {"slice", custom([](auto& t, auto& n, auto) { return slice(t[0], n[0], n[1], n[2]); })},
      {"narrow", custom([](auto& t, auto& n, auto) { return narrow(t[0], n[0], t[1], n[1]); })},
      {"scatter_add", custom([](auto& t, auto& n, auto) { return scatter_add(t[0], t[1], t[2], n[0]); })},
      {"one_hot", custom([](auto& t, auto& n, auto d) { return one_hot(t[0], n[0], d); })},
      {"sum_of_copies", custom([](auto& t, auto& n, auto) { return sum(full(n, t[0])); })},
  };
  return kCalls;
}

}  // namespace graph::testing
