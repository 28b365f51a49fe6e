#include "call/effects.h"

#include <cxxabi.h>

#include <exception>

#include "call/report.h"
#include "graph/error.hpp"

namespace graph::trace {

bool Effects::perform(const ir::Node& node, std::span<const detail::Array> values,
                      std::span<detail::Array> /*results*/) {
  const ir::Effect& effect = node.effect;
  try {
    reach_caller(node, values);
    if (node.op == ir::Op::print) ir::print_line(effect.message, values);
    if (node.op != ir::Op::check) return true;
    if (effect.raise) effect.raise();
    throw Error(ir::format(effect.message, values));
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (...) {
    if (effect.terminates) {
      write_report();
      std::terminate();
    }
    failure_ = std::current_exception();
    return false;
  }
}

void Effects::rethrow() const {
  if (!failure_) throw InternalError("a run ended early for no reason");
  std::rethrow_exception(failure_);
}

}  // namespace graph::trace
