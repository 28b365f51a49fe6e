#include "backends/interpreter/interpreter.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/interpreter/liveness.h"
#include "backends/interpreter/program.h"
#include "core/raise.h"
#include "graph/error.hpp"
#include "ir/sizes.h"

namespace graph::backends::interpreter {
namespace {

using ir::Op;

/// The state of one run.
class Run {
 public:
  Run(const Program& program, Host& host, detail::Accelerator* accelerator)
      : program_(program),
        host_(host),
        accelerator_(accelerator),
        slots_(program.holds_buffer.size()),
        stacks_(program.stack_count) {}

  bool execute(std::span<Array> inputs, std::span<Array> results) {
    for (Array& input : inputs) operands_.push_back(std::move(input));
    const BasicBlock* block = &program_.blocks.front();
    while (true) {
      enter(*block);
      for (const Instruction& step : std::span(block->steps).first(block->steps.size() - 1)) {
        if (step.primitive != nullptr) {
          if (!(stopwatch != nullptr ? evaluate_timed(step) : (evaluate(step), true))) return false;
        } else if (ir::uses_stack(step.node->op)) {
          use_stack(step);
        } else if (!perform(step)) {
          return false;
        }
      }
      const Instruction& last = block->steps.back();
      load(last);
      if (block->successors.empty()) break;
      const bool second = last.node->op == Op::branch && !*operands_.front().as<bool>();
      block = &program_.blocks[block->successors[second ? 1 : 0]];
    }
    const ir::Node& end = *block->steps.back().node;
    if (end.op == Op::unreachable) {
      throw InternalError(detail::concatenate(end.location.file, ':', end.location.line, ": ran unreachable code"));
    }
    std::ranges::move(operands_, results.begin());
    return true;
  }

  const Stopwatch* stopwatch = nullptr;

 private:
  bool evaluate_timed(const Instruction& step) {
    const auto start = std::chrono::steady_clock::now();
    evaluate(step);
    return (*stopwatch)(*step.node, std::chrono::steady_clock::now() - start);
  }

  void enter(const BasicBlock& block) {
    for (std::size_t i = 0; i < block.parameters.size(); ++i) slots_[block.parameters[i]] = std::move(operands_[i]);
    for (const Slot slot : block.dead_on_entry) slots_[slot] = {};
  }

  void load(const Instruction& step) {
    operands_.clear();
    for (const Operand& operand : step.operands) {
      if (operand.constant != nullptr) {
        operands_.push_back(*operand.constant);
      } else if (operand.last_use) {
        operands_.push_back(std::move(slots_[operand.slot]));
      } else {
        operands_.push_back(slots_[operand.slot]);
      }
    }
  }

  void evaluate(const Instruction& step) {
    load(step);
    const ir::Node& node = *step.node;
    if (node.results.size() > 1) {
      std::ranges::move(ir::evaluate_several(node.op, operands_, node.attributes), &slots_[step.result]);
      return;
    }
    Array& result = slots_[step.result];
    result = step.has_open_type || accelerator_ != nullptr
                 ? ir::evaluate_open(node, operands_, accelerator_)
                 : step.primitive->evaluate(operands_, node.attributes, node.result()->type);
    if (step.has_open_type && !ir::conforms(result, node.result()->type))
      throw Error("the graph is malformed: a size is not as it says");
    // A row that shared its tensor's buffer would make the next `update` copy the whole tensor. Copy the row instead.
    if (node.op == Op::slice || node.op == Op::gather) result.mutable_address();
  }

  void use_stack(const Instruction& step) {
    std::vector<Array>& stack = stacks_[step.node->stack];
    if (step.node->op == Op::push) {
      load(step);
      stack.push_back(std::move(operands_.front()));
    } else {
      if (stack.empty()) throw Error("the graph is malformed: it pops an empty stack");
      slots_[step.result] = std::move(stack.back());
      stack.pop_back();
    }
  }

  /// Returns whether the run goes on.
  bool perform(const Instruction& step) {
    load(step);
    if (step.node->op != Op::check) {
      return backends::perform(host_, *step.node, operands_,
                               std::span(slots_).subspan(step.result, step.result_count()));
    }
    if (*operands_.front().as<bool>()) return true;
    host_.perform(*step.node, std::span(operands_).subspan(1), {});
    return false;
  }

  const Program& program_;
  Host& host_;
  detail::Accelerator* accelerator_;
  std::vector<Array> slots_;
  std::vector<std::vector<Array>> stacks_;
  /// The current step's. A jump reads all of its own before it writes any parameter, so carries may swap.
  std::vector<Array> operands_;
};

class InterpretedGraph final : public Executable {
 public:
  explicit InterpretedGraph(std::unique_ptr<ir::Graph> graph, detail::Accelerator* accelerator = nullptr,
                            Route route = {})
      : graph_(std::move(graph)), program_(lay_out(*graph_)), accelerator_(accelerator), route_(std::move(route)) {
    mark_last_uses(program_);
  }

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
    return Run(program_, host, accelerator_).execute(inputs, results);
  }
  Device device() const override { return accelerator_ != nullptr ? cuda : cpu; }
  Route route() const override { return route_; }

 private:
  std::unique_ptr<ir::Graph> graph_;
  Program program_;
  detail::Accelerator* accelerator_;
  Route route_;
};

class Interpreter final : public Backend {
 public:
  std::string_view name() const override { return "interpreter"; }
  std::unique_ptr<Executable> compile(std::unique_ptr<ir::Graph> graph) override {
    return std::make_unique<InterpretedGraph>(std::move(graph));
  }
};

}  // namespace

Backend& backend() {
  // Never destroyed, since a static object's destructor may call a graph function.
  static Backend* const kInstance = new Interpreter;
  return *kInstance;
}

bool run_timed(const ir::Graph& graph, std::span<const Array> inputs, const Stopwatch& stopwatch) {
  struct Deaf final : Host {
    bool perform(const ir::Node& /*node*/, std::span<const Array> /*values*/,
                 std::span<Array> results) noexcept override {
      return results.empty();
    }
  } host;
  Program program = lay_out(graph);
  mark_last_uses(program);
  std::vector<Array> own(inputs.begin(), inputs.end()), results(graph.result_types.size());
  detail::fetch_all(own);
  bool goes_on = true;
  const Stopwatch noting = [&](const ir::Node& node, auto time) { return goes_on = stopwatch(node, time); };
  Run run(program, host, nullptr);
  run.stopwatch = &noting;
  run.execute(own, results);
  return goes_on;
}

std::unique_ptr<Executable> driving(detail::Accelerator& accelerator, std::unique_ptr<ir::Graph> graph, Route route) {
  return std::make_unique<InterpretedGraph>(std::move(graph), &accelerator, std::move(route));
}

}  // namespace graph::backends::interpreter
