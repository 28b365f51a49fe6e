// Tensors laid end to end in one buffer, so that a tree takes few messages, and the arithmetic on such buffers.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backends/mpi/signature.h"

namespace graph::backends::mpi {

/// The elements of one dtype, of all tensors.
struct Run {
  DType dtype;
  std::size_t offset, count;
};

/// Sums, or takes extremes, elementwise. The result replaces `first`.
void reduce(Collective::Kind kind, DType dtype, void* first, const void* second, std::size_t count);

class Packing {
 public:
  /// What the size of a large buffer is a multiple of, so that MPI's `int` can count it.
  static constexpr std::size_t kUnit = 64;

  /// Sums of 16-bit floats travel as `f32`, and so are rounded once. Complex numbers travel as their parts.
  void lay_out(const Call& call);

  std::size_t bytes() const { return bytes_; }
  std::span<const Run> runs() const { return runs_; }

  void pack(std::span<const Array> tensors, std::byte* buffer) const;
  /// One of several equal parts of a tensor, along its first axis.
  struct Part {
    std::size_t index = 0, of = 1;
  };
  /// Fills a part of each result from a part of the tensor that was packed at its position.
  void unpack(const std::byte* buffer, Part from, std::span<Array> results, Part to) const;

 private:
  bool is_widened(DType dtype) const { return sums_ && is_floating(dtype) && detail::is_narrow(dtype); }
  DType travels_as(DType dtype) const { return is_widened(dtype) ? f32 : detail::real_dtype(dtype); }

  bool sums_ = false;
  std::size_t bytes_ = 0;
  std::vector<Run> runs_;
  std::vector<std::size_t> offsets_;
};

}  // namespace graph::backends::mpi
