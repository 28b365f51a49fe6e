#include "call/effects.h"

#include <cxxabi.h>

#include <bit>
#include <cstring>
#include <exception>

#include "call/report.h"
#include "graph/error.hpp"
#include "trace/collectives.h"

namespace graph::trace {

namespace {

void access_memory(const ir::Node& node, std::span<const detail::Array> values, std::span<detail::Array> results) {
  const auto integer = [&](std::size_t position) { return *values[position].as<std::int64_t>(); };
  char* const address = std::bit_cast<char*>(integer(0) + integer(1));
  const auto bytes_of = [&](const detail::Array& x) { return static_cast<std::size_t>(x.size()) * node.effect.width; };
  if (node.op == ir::Op::write_memory) {
    if (values[2].size() > 0) std::memcpy(address, values[2].data(), bytes_of(values[2]));
    return;
  }
  detail::Array& read = results[0] = {node.result()->type.dtype, values.size() > 2 ? Shape{integer(2)} : Shape{}};
  if (bytes_of(read) < read.bytes()) std::memset(read.mutable_data(), 0, read.bytes());
  if (read.size() > 0) std::memcpy(read.mutable_data(), address, bytes_of(read));
}

}  // namespace

bool Effects::perform(const ir::Node& node, std::span<const detail::Array> values, std::span<detail::Array> results) {
  const ir::Effect& effect = node.effect;
  try {
    if (ir::accesses_memory(node.op)) {
      access_memory(node, values, results);
      return true;
    }
    if (ir::is_collective(node.op)) run_collective(node, values, results);
    reach_caller(node, values, results);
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
