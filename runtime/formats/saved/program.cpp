#include "formats/saved/program.h"

#include <exception>

#include "core/fork_delay.h"
#include "formats/saved/format.h"
#include "graph/error.hpp"
#include "operands/recorder.h"
#include "transforms/tape.h"

namespace graph::saved {
namespace {

class Effects final : public backends::Host {
 public:
  Effects(const Model& model, std::vector<ir::Array>& variables) : model_(model), variables_(variables) {}

  bool perform(const ir::Node& node, std::span<const ir::Array> values,
               std::span<ir::Array> /*results*/) noexcept override {
    try {
      const auto stored = values.last(node.effect.destinations.size());
      for (std::size_t i = 0; i < stored.size(); ++i) write(node.effect.destinations[i].leaf, stored[i]);
      if (node.op == ir::Op::check) throw Error(ir::format(node.effect.message, values));
      if (node.op == ir::Op::print) ir::print_line(node.effect.message, values);
      return true;
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  }

  void write(std::size_t variable, ir::Array value) {
    if (!conforms(value, model_.variable_type(variable)))
      throw Error("the graph is malformed: it changes a variable's type");
    variables_[variable] = std::move(value);
  }

  std::exception_ptr failure;

 private:
  const Model& model_;
  std::vector<ir::Array>& variables_;
};

}  // namespace

Program::Program(Model given) : model(std::move(given)), writes_variables_(!model.written.empty()) {
  ir::for_each_node(model.graph->body, [&](const ir::Node& node) {
    writes_variables_ = writes_variables_ || !node.effect.destinations.empty();
  });
}

ir::Array Program::checked_input(std::size_t which, const detail::Contents& given) const {
  const ir::Type& type = model.graph->body.arguments[which]->type;
  const bool converts = given.weak && detail::kind_of(given.array.dtype()) <= detail::kind_of(type.dtype);
  ir::Array array = converts ? ops::cast(given, type.dtype).array : given.array;
  if (converts && !is_floating(type.dtype) && !ops::cast({array}, given.array.dtype()).array.identical(given.array)) {
    detail::raise(model.graph->name, ": input ", which, ", '", model.inputs[which].name, "', does not fit ", type);
  }
  if (!conforms(array, type)) {
    detail::raise(model.graph->name, ": input ", which, ", '", model.inputs[which].name, "', must be ", type,
                  ", but is ", ir::type_of(given.array));
  }
  return array;
}

const backends::Executable& Program::executable_on(Device device) const {
  const parallel::ForkDelay delay;
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<backends::Executable>& executable = executables_[static_cast<std::size_t>(device)];
  if (executable) return *executable;
  executable =
      backends::backend_for(device).compile(std::move(decode(encode(model), "", /*has_values=*/false).model.graph));
  return *executable;
}

std::vector<Tensor> Program::run(const std::vector<Tensor>& inputs, std::vector<ir::Array>& variables) const {
  const std::string& name = model.graph->name;
  if (detail::recorder != nullptr) detail::raise(name, ": a Graph cannot be called inside a graph function");
  if (inputs.size() != model.inputs.size())
    detail::raise(name, ": it takes ", model.inputs.size(), " inputs, but got ", inputs.size());
  std::vector<ir::Array> arguments;
  detail::DevicePlacement placement = detail::DevicePlacement::nowhere;
  for (const Tensor& input : inputs) {
    const detail::Contents given = detail::read(input, name.c_str());
    if (const autodiff::Tape* tape = autodiff::Tape::current(); tape != nullptr && tape->holds(given)) {
      detail::raise("grad: cannot follow a tensor through the Graph ", name, "; take the gradient before tracing");
    }
    placement = meet(placement, placement_of(given));
    arguments.push_back(checked_input(arguments.size(), given));
  }
  const Device device = detail::devices_in_use() ? device_of(placement) : cpu;
  const backends::Executable& executable = executable_on(device);
  for (ir::Array& variable : variables) {
    if (device == cuda && variable.device() == cpu && variable.size() > 1)
      variable = detail::accelerator().upload(variable);
    arguments.push_back(variable);
  }
  backends::prepare_inputs(executable, arguments);

  std::vector<ir::Array> results(model.graph->result_types.size());
  Effects effects(model, variables);
  if (!executable.run(arguments, results, effects)) {
    if (effects.failure) std::rethrow_exception(effects.failure);
    throw Error("the graph is malformed: a run of it cannot go on");
  }
  std::vector<Tensor> outputs;
  for (const Port& port : model.outputs) {
    outputs.push_back(
        detail::make_tensor(detail::moved_to({std::move(results[outputs.size()]), nullptr, port.weak}, device)));
  }
  for (std::size_t i = 0; i < model.written.size(); ++i)
    effects.write(model.written[i], std::move(results[outputs.size() + i]));
  return outputs;
}

}  // namespace graph::saved
