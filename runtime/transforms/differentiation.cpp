// The public gradients, on a tape or in the graph that is being traced.
#include <optional>
#include <utility>
#include <vector>

#include "graph/gradients.hpp"
#include "operands/recorder.h"
#include "operands/splits.h"
#include "transforms/tape.h"

namespace graph {

namespace {

ops::Operand read_loss(const Tensor& loss) {
  // The gradient of a cast is exact, so the cases can meet in the widest dtype.
  if (ops::is_split(loss)) {
    return ops::read(
        ops::map_cases(loss, [](const Tensor& each) { return ops::result(ops::cast(read_loss(each), f64), false); }));
  }
  ops::Operand value = ops::read(loss, "grad");
  if (!is_floating(ops::dtype(value)) || ops::rank(value) > 0) {
    ops::raise("grad: the loss must be a floating scalar, but is ", ops::type(value));
  }
  ops::require_real("grad", value);
  return value;
}

}  // namespace

Tensor stop_gradient(const Tensor& x) {
  if (ops::is_split(x)) return ops::by_case(stop_gradient, x);
  return detail::make_tensor(ops::without_gradient(detail::read(x, "stop_gradient")));
}

namespace detail {

struct Differentiation::State {
  /// An outermost eager gradient owns the tape.
  std::optional<autodiff::Tape> own_tape;
  autodiff::Tape* tape = autodiff::Tape::current();
  std::vector<Contents> watched, gradients;
  std::size_t taken = 0;
};

Differentiation::Differentiation() : state_(new State) {
  if (recorder == nullptr && state_->tape == nullptr) state_->tape = &state_->own_tape.emplace();
}

Differentiation::~Differentiation() { delete state_; }

void Differentiation::watch(Tensor& x) {
  const Contents given = read(x, "grad");
  if (!is_floating(ops::dtype(given))) {
    raise("grad: cannot take a gradient with respect to ", ops::type(given),
          ", which is not floating; convert it with astype");
  }
  if (is_complex(ops::dtype(given))) {
    raise("grad: cannot take a gradient with respect to ", ops::type(given), "; pass its real and imaginary parts");
  }
  x = make_tensor(state_->watched.emplace_back(
      state_->tape != nullptr ? state_->tape->watch(given) : recorder->alias(given, /*stops_gradient=*/false)));
}

void Differentiation::run_backward(const Tensor& loss) {
  const Contents value = read_loss(loss);
  State& state = *state_;
  if (state.watched.empty()) return;
  state.gradients = state.tape != nullptr ? state.tape->gradients(value, state.watched, !state.own_tape)
                                          : recorder->gradients(value, state.watched);
}

Tensor Differentiation::next_gradient() {
  const std::size_t position = state_->taken++;
  const Contents cotangent = beside(std::move(state_->gradients.at(position)), state_->watched[position]);
  // A graph may compute a zero that a tape leaves out. Adding zero gives both one sign.
  return ops::result(ops::map(ir::Op::add, cotangent, ops::constant(0, ops::dtype(cotangent))), false);
}

}  // namespace detail
}  // namespace graph
