// The public derivatives: by a transform of eager code, or in the graph that is being traced.
#include "trace/transforms/differentiation.h"

#include <array>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "api/watched_variables.h"
#include "graph/gradients.hpp"
#include "graph/ops.hpp"
#include "operands/nan_check.h"
#include "operands/promote.h"
#include "operands/recorder.h"
#include "trace/transforms/jacobian.h"
#include "transforms/forward.h"
#include "transforms/tangents.h"
#include "transforms/transposition.h"

namespace graph {

using namespace ops;

namespace {

thread_local int traced_gradients = 0;

Operand read_loss(const char* op, const Tensor& loss) {
  // The gradient of a cast is exact, so the cases can meet in the widest dtype.
  if (is_split(loss))
    return read(map_cases(loss, [&](const Tensor& each) { return result(cast(read_loss(op, each), f64), false); }));
  Operand value = read(loss, op);
  if (!is_floating(dtype(value)) || rank(value) > 0)
    raise(op, ": the loss must be a floating scalar, but is ", type(value));
  require_real(op, value);
  return value;
}

/// A tangent or a cotangent in the type of its value. A scalar fills.
Operand fitted(const char* op, const char* role, const Tensor& given, const Operand& value) {
  const Operand x = read_as(given, op, dtype(value));
  if (rank(x) == 0) return with_weakness(broadcast(x, shape(value)), false);
  require_sizes(are_equal(shape(x), shape(value)), op, ": a ", role, " of shape ", shape(x), " does not fit shape ",
                shape(value));
  return conformed(x, shape(value));
}

/// A graph may compute a zero that eager code leaves out. Adding zero gives both one sign.
Tensor as_derivative(const Operand& x) {
  return result(is_floating(dtype(x)) ? map(Op::add, x, constant(0, dtype(x))) : x, false);
}

/// The one of the tensors whose position is the split tensor's case.
Tensor by_tag(const Split& split, const std::vector<Tensor>& cases) {
  if (cases.size() == 1) return cases.front();
  Split all{split.tag, {}};
  for (const Tensor& each : cases) all.cases.push_back(read(each));
  return splits().make(std::move(all));
}

/// While it lives, a traced variable reads as another value. That is no write, so nothing is stored or carried for it.
class StandIn {
 public:
  StandIn(const Tensor& variable, const Operand& value) : value_(value.staged) {
    trace::Trace& trace = trace::Trace::current();
    (void)read(variable);
    cell_ = trace.memory.find(&variable);
    is_input_ = cell_->state.kind == trace::State::Kind::input;
    before_ = std::exchange(state().contents, value);
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() {
    if (state().contents.staged == value_) state().contents = before_;
  }

 private:
  trace::State& state() { return is_input_ && cell_->input ? *cell_->input : cell_->state; }

  trace::CellPtr cell_;
  const ir::Value* value_;
  Operand before_;
  bool is_input_;
};

}  // namespace

bool trace::is_in_gradient() { return traced_gradients > 0; }

namespace detail {

struct Differentiation::State {
  State(const char* name, Mode mode) : op(name), is_traced_gradient(recorder != nullptr && mode != Mode::forward) {
    traced_gradients += is_traced_gradient ? 1 : 0;
    if (recorder != nullptr) return;
    if (mode == Mode::forward) {
      forward.emplace();
    } else if (tape = autodiff::Tape::current(); tape == nullptr) {
      tape = &own_tape.emplace();
    }
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    traced_gradients -= is_traced_gradient ? 1 : 0;
    while (!stand_ins.empty()) stand_ins.pop_back();
    while (!variables.empty()) variables.pop_back();
  }

  void take_gradients(const Contents& loss, const Leaves& leaves) {
    if (watched.empty()) return;
    const NanCheckPause pause;
    const std::vector<Contents> gradients =
        tape != nullptr ? tape->gradients({loss}, {constant(1, dtype(loss))}, watched, !own_tape)
                        : recorder->gradients(loss, watched);
    for (std::size_t i = 0; i < watched.size(); ++i) {
      pause.check(op, gradients[i], std::array{loss, watched[i]});
      *leaves.tensors[i] = as_derivative(beside(gradients[i], watched[i]));
    }
  }

  const char* op;
  bool is_traced_gradient;
  /// Nested gradients share the outermost one's tape.
  std::optional<autodiff::Tape> own_tape;
  autodiff::Tape* tape = nullptr;
  std::optional<autodiff::Forward> forward;
  std::vector<Contents> watched, tangents;
  std::deque<StandIn> stand_ins;
  std::deque<WatchedVariable> variables;
};

Differentiation::Differentiation(const char* op, Mode mode) : state_(new State(op, mode)) {}

Differentiation::~Differentiation() { delete state_; }

void Differentiation::set_tangents(const Leaves& arguments, const Leaves& tangents) {
  arguments.require_structure(state_->op, "the tangent", tangents.structure);
  for (std::size_t i = 0; i < tangents.tensors.size(); ++i) {
    const Contents tangent =
        fitted(state_->op, "tangent", *tangents.tensors[i], read(*arguments.tensors[i], state_->op));
    state_->tangents.push_back(recorder != nullptr ? recorder->staged(tangent) : tangent);
  }
}

void Differentiation::watch(Tensor& x) {
  State& state = *state_;
  const Contents given = read(x, state.op);
  if (!is_floating(dtype(given))) {
    raise(state.op, ": cannot take a gradient with respect to ", type(given),
          ", which is not floating; convert it with astype");
  }
  if (is_complex(dtype(given))) {
    raise(state.op, ": cannot take a gradient with respect to ", type(given), "; pass its real and imaginary parts");
  }
  x = make_tensor(state.watched.emplace_back(
      recorder != nullptr ? recorder->alias(given, /*stops_gradient=*/false)
      : state.forward     ? state.forward->with_tangent(given, state.tangents[state.watched.size()])
                          : state.tape->watch(given)));
}

void Differentiation::stand_for(const Variable& variable, const Tensor& x) {
  const Tensor& own = VariableAccess::tensor(variable);
  if (recorder != nullptr) {
    state_->stand_ins.emplace_back(own, read(x));
  } else {
    state_->variables.emplace_back(own, raw_contents(x).mark);
  }
}

void Differentiation::take_gradients(const Tensor& loss, const Leaves& watched) {
  state_->take_gradients(read_loss(state_->op, loss), watched);
}

void Differentiation::take_gradients(const Leaves& results, const Leaves& cotangents, const Leaves& watched) {
  const char* op = state_->op;
  results.require_structure(op, "the cotangent", cotangents.structure);
  Tensor loss = full({}, 0, f64);
  for (std::size_t i = 0; i < results.tensors.size(); ++i) {
    const auto weighted = [&](const Tensor& each) {
      const Contents y = read(each, op);
      if (!is_floating(dtype(y))) return full({}, 0, f64);
      return result(autodiff::inner_product(y, fitted(op, "cotangent", *cotangents.tensors[i], y)), false);
    };
    loss += is_split(*results.tensors[i]) ? map_cases(*results.tensors[i], weighted) : weighted(*results.tensors[i]);
  }
  take_gradients(loss, watched);
}

void Differentiation::take_tangents(const Leaves& results) {
  State& state = *state_;
  const NanCheckPause pause;
  std::vector<Contents> given = state.tangents;
  given.emplace_back();
  const auto checked = [&](const Contents& tangent, const Contents& value) {
    given.back() = value;
    pause.check(state.op, tangent, given);
    return as_derivative(tangent);
  };
  if (state.forward) {
    for (Tensor* leaf : results.tensors) {
      const Contents value = read(*leaf, state.op);
      *leaf = checked(state.forward->tangent_of(value), value);
    }
    return;
  }
  trace::Trace& trace = trace::Trace::current();
  std::vector<Split> leaves;
  std::vector<ir::Value*> inputs, tangents, outputs;
  for (const Tensor* leaf : results.tensors) {
    for (const Contents& each : leaves.emplace_back(splits().read(*leaf)).cases)
      outputs.push_back(trace.value_in(*trace.region, each));
  }
  for (const Contents& each : state.watched) inputs.push_back(each.staged);
  for (const Contents& each : state.tangents) tangents.push_back(each.staged);
  const std::size_t first = inputs.empty() ? trace.region->nodes.size() : trace::position_after(trace, inputs.back());
  outputs = autodiff::add_tangents(*trace.graph, *trace.region, first, inputs, tangents, outputs, trace.location());
  auto next = outputs.begin();
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    std::vector<Tensor> cases;
    for (const Contents& each : leaves[i].cases) cases.push_back(checked(beside({{}, *next++}, each), each));
    *results.tensors[i] = by_tag(leaves[i], cases);
  }
}

Tensor Differentiation::jacobian(const Tensor& given) {
  State& state = *state_;
  const Contents& x = state.watched.front();
  // A weak result on some path has no derivative there, and the widest case the type that it would be promoted to.
  const DType computed = is_split(given) ? dtype(splits().read(given).widest()) : dtype(read(given, state.op));
  const Contents y = read_as(given, state.op, is_floating(computed) ? computed : dtype(x));
  require_real(state.op, y);
  const Dims whole = joined(shape(y), shape(x));
  if (has_no_elements(whole)) return result(filled_beside(x, 0, dtype(x), whole), false);
  const NanCheckPause pause;
  const Contents matrix = state.tape != nullptr ? trace::jacobian_on_tape(*state.tape, x, y, !state.own_tape)
                                                : trace::jacobian_in_graph(trace::Trace::current(), x, y);
  pause.check(state.op, matrix, std::array{x, y});
  return as_derivative(beside(cast(reshape(matrix, whole), dtype(x)), x));
}

}  // namespace detail
}  // namespace graph
