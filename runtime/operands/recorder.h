#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/raise.h"
#include "graph/detail/contents.hpp"
#include "ir/effect.h"
#include "ir/registry.h"

namespace graph {
class Tensor;
}

namespace graph::detail {

class SplitRecorder;

/// What tensors and ops tell the tracer. While there is one, it keeps every tensor's contents by the tensor's address,
/// and no `Tensor` object's own fields are read or written.
class Recorder : public ErrorLocator {
 public:
  virtual ~Recorder() = default;

  virtual void create(const Tensor* tensor, Contents contents) = 0;
  /// Copying an empty tensor is no use of it. Moves are recorded as copies.
  virtual void create_copy(const Tensor* tensor, const Tensor* source) = 0;
  virtual void assign(const Tensor* tensor, const Tensor* source) = 0;
  virtual void destroy(const Tensor* tensor) noexcept = 0;
  /// Throws when the tensor is empty or has no single value here. A known value comes back as an array.
  virtual Contents read(const Tensor* tensor) = 0;
  virtual SplitRecorder& splits() = 0;

  /// Adds a primitive to the graph, or folds it. The result is not weak.
  virtual Contents apply(ir::Op op, std::span<const Contents> operands, const ir::Attributes& attributes) = 0;
  virtual std::vector<Contents> apply_several(ir::Op op, std::span<Contents> operands,
                                              const ir::Attributes& attributes) = 0;
  /// The same elements as a staged value of its own.
  virtual Contents alias(const Contents& x, bool stops_gradient) = 0;
  /// The gradients of a scalar by aliases that were made one after another, before the code that computed it.
  virtual std::vector<Contents> gradients(const Contents& loss, std::span<const Contents> aliases) = 0;
  /// A known value as a constant of the graph, unless everything is being computed at once.
  virtual Contents staged(const Contents& x) = 0;

  /// The number that an open dimension stands for. It may restart the trace, or throw.
  virtual std::int64_t size_on_host(ir::Dim size) = 0;
  /// The open dimension that was handed to the user's code as this number, for an op to take.
  virtual std::optional<ir::Dim> lent_size(std::int64_t handle) const = 0;
  virtual std::int64_t lend_size(ir::Dim size) = 0;
  /// Restarts the trace with that dimension open, if the value is an input with a fixed one.
  virtual void leave_open(const Contents& x, std::size_t axis) = 0;
  /// Like `read` and `assign`, for a tensor that holds a size. They keep track of what the size depends on.
  virtual Contents read_size(const Tensor* tensor) = 0;
  virtual void assign_size(const Tensor* tensor, Contents size) = 0;
  /// Makes reading the tensor an error that says why.
  virtual void poison(const Tensor* tensor, const std::string& reason) = 0;
  virtual bool is_poisoned(const Tensor* tensor) = 0;

  /// Prints the message as a line on every run. Its pieces refer to `values`.
  virtual void print(ir::Message message, std::span<const Contents> values) = 0;
  /// Throws `Error` with the message on every run in which `holds`, a 0-d boolean, is false.
  virtual void check(const Contents& holds, ir::Message message, std::span<const Contents> values) = 0;
};

/// This thread's tracer, or null when ops run eagerly.
extern constinit thread_local Recorder* recorder [[gnu::tls_model("initial-exec")]];

}  // namespace graph::detail
