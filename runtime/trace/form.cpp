#include "trace/form.h"

#include <algorithm>
#include <cmath>

#include "operands/complex.h"
#include "operands/promote.h"
#include "operands/splits.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using ir::Op;

/// The case whose type a saved graph gives: only a weak one may take another's.
const Contents& saved_case(const Split& split) {
  const auto ordinary =
      std::find_if(split.cases.rbegin(), split.cases.rend(), [](const Contents& x) { return !x.weak; });
  return ordinary != split.cases.rend() ? *ordinary : split.widest();
}

Contents in_saved_type(const Split& split) {
  const Contents& model = saved_case(split);
  return with_traits(ops::unified(split, ops::dtype(model), ops::shape(model)), traits_of(model));
}

/// For each element, whether the dtype holds it.
Contents is_exact_in(const Contents& x, DType to) {
  const DType from = ops::dtype(x);
  if (is_complex(from)) {
    const Contents imag = ops::imag_part(x),
                   fits = is_complex(to) ? is_exact_in(imag, to) : ops::constant(false, boolean);
    return ops::map(Op::bit_and, is_exact_in(ops::real_part(x), to), fits);
  }
  if (is_complex(to)) return is_exact_in(x, detail::real_dtype(to));
  const Contents converted = ops::cast(x, to);
  if (is_integer(from) && is_integer(to)) return ops::compare("trace", ops::Relation::equal, x, converted);
  Contents returns = ops::map(Op::equal, ops::cast(converted, from), x);
  if (is_floating(from) && is_floating(to)) return ops::map(Op::bit_or, returns, ops::map(Op::not_equal, x, x));
  if (from == boolean || to == boolean) return returns;
  // A cast saturates, so the power of two above the largest integer would come back too.
  const DType integer = is_floating(from) ? to : from;
  const Contents& floating = is_floating(from) ? x : converted;
  const double limit = std::ldexp(1, 8 * static_cast<int>(dtype_size(integer)) - (is_signed_integer(integer) ? 1 : 0));
  return ops::map(Op::bit_and, returns, ops::map(Op::less, floating, ops::constant(limit, ops::dtype(floating))));
}

}  // namespace

Form::Form(Trace& trace, const State& state, std::vector<Contents>& values) {
  Split split = state.cases();
  if (state.split && trace.specialisations.is_for_saved_graph) {
    require_one_type(trace, state);
    split.cases = {in_saved_type(split)};
  }
  if (split.cases.size() > 1) values.push_back(split.tag);
  for (const Contents& each : split.cases) {
    values.push_back(each);
    cases_.push_back(traits_of(each));
  }
}

Form::Taken Form::take(std::span<Array>& values) const {
  const auto chosen = static_cast<std::size_t>(is_split() ? *values.front().on_host().as<std::int32_t>() : 0);
  const std::size_t position = is_split() ? chosen + 1 : 0;
  Taken taken{std::move(values[position]), cases_[chosen], position};
  values = values.subspan(value_count());
  return taken;
}

void add_write(Trace& trace, std::size_t leaf, const State& state, const State& write_flag,
               std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations) {
  // A saved graph has no caller, and gives each of its outputs on every run.
  if (write_flag.contents.staged != nullptr && !trace.specialisations.is_for_saved_graph) {
    values.push_back(write_flag.contents.staged);
    destinations.push_back({.leaf = leaf, .is_write_flag = true});
  }
  const auto add = [&](const Contents& value, bool is_condition) {
    values.push_back(trace.value_in(*trace.region, value));
    destinations.push_back({.leaf = leaf, .traits = traits_of(value), .is_condition = is_condition});
  };
  if (!state.split) return add(state.contents, false);
  if (trace.specialisations.is_for_saved_graph) return add(in_saved_type(*state.split), false);
  for (std::size_t i = 0; i < state.split->cases.size(); ++i) {
    add(ops::has_case(*state.split, i), true);
    add(state.split->cases[i], false);
  }
}

void require_one_type(Trace& trace, const State& state) {
  if (!state.split || !trace.specialisations.is_for_saved_graph) return;
  const Split& split = *state.split;
  const Contents& model = saved_case(split);
  for (std::size_t i = 0; i < split.cases.size(); ++i) {
    const Contents& each = split.cases[i];
    if (&each == &model) continue;
    const std::string problem = detail::concatenate("a saved graph gives this result as ", ops::type(model),
                                                    ", which cannot hold the ", ops::type(each), " of another path");
    Contents holds = ops::constant(each.weak && ops::shape(each) == ops::shape(model), boolean);
    if (ops::surely(holds) && ops::dtype(each) != ops::dtype(model)) {
      holds = ops::reduce_all(Op::reduce_min, is_exact_in(each, ops::dtype(model)));
      if (ops::is_known(holds) && !ops::surely(holds)) detail::raise("trace: ", problem, "; convert that with astype");
    }
    ops::require(ops::either(ops::map(Op::bit_not, ops::has_case(split, i)), holds), problem);
  }
}

}  // namespace graph::trace
