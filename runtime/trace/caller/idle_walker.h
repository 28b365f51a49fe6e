#pragma once

#include "graph/staging/object.hpp"

namespace graph::trace {

/// The base of a walker that looks for one thing. It ignores the leaves and the structure, and follows no pointer.
class IdleWalker : public staging::Walker {
 public:
  void tensor(const Tensor& /*tensor*/) override {}
  void number(const void* /*address*/, staging::NumberType /*type*/) override {}
  void variable(const Variable& /*variable*/) override {}
  void structure(const void* /*address*/, std::uint64_t /*value*/) override {}
  bool pointer(const staging::Pointer& /*pointer*/) override { return false; }
};

}  // namespace graph::trace
