#pragma once

#include <span>
#include <utility>
#include <vector>

#include "graph/detail/contents.hpp"
#include "ir/registry.h"

namespace graph::ops {

/// Gets a thread's primitives in place of the tracer and the kernels: to put them into a graph, or, as a `Transform`,
/// to hand others on.
class Interceptor {
 public:
  virtual ~Interceptor() = default;
  /// It may move from the operands.
  virtual detail::Contents apply(ir::Op op, std::span<detail::Contents> operands, const ir::Attributes& attributes) = 0;
  /// By default it runs the kernel.
  virtual std::vector<detail::Contents> apply_several(ir::Op op, std::span<detail::Contents> operands,
                                                      const ir::Attributes& attributes);
};

extern constinit thread_local Interceptor* interceptor [[gnu::tls_model("initial-exec")]];

/// Sets this thread's interceptor, or none, for as long as it lives.
class Interception {
 public:
  explicit Interception(Interceptor* inner) : outer_(std::exchange(interceptor, inner)) {}
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;
  ~Interception() { interceptor = outer_; }

  Interceptor* outer() const { return outer_; }

 private:
  Interceptor* outer_;
};

}  // namespace graph::ops
