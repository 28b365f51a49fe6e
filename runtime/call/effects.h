#pragma once

#include <exception>
#include <span>

#include "backends/backend.h"

namespace graph::trace {

/// The host of a call's run. It prints, and keeps what a failed check throws until the run is over.
class Effects : public backends::Host {
 public:
  bool perform(const ir::Node& node, std::span<const detail::Array> values, std::span<detail::Array> results) final;
  /// After a run that it has ended.
  [[noreturn]] void rethrow() const;

 private:
  /// The part of an effect that reaches the caller's objects.
  virtual void reach_caller(const ir::Node& /*node*/, std::span<const detail::Array> /*values*/,
                            std::span<detail::Array> /*results*/) {}

  std::exception_ptr failure_;
};

}  // namespace graph::trace
