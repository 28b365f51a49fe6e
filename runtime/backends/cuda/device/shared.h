// What the host hands to kernels. Both compile this text, so it uses no library.
#pragma once

#ifndef GRAPH_INDEX
#define GRAPH_INDEX long
#endif

namespace graph::backends::gpu {

/// Counts elements. A program whose tensors are small enough has a narrower one, which a GPU divides much faster.
using Index = GRAPH_INDEX;

inline constexpr int kWarp = 32;
inline constexpr int kMaxAxes = 8;
/// A sort starts from runs of this many elements.
inline constexpr int kFirstRun = 32;

/// How the lines of an `[outer, length, inner]` box are shared out. Each is cut into `chunks`, and `lanes` neighbouring
/// threads of a warp take each chunk.
struct Cut {
  Index outer, length, inner, chunks, lanes;
};

/// The parameter of a graph's kernels.
struct Frame {
  char* arena;
  const char* constants;
  unsigned long* mailbox;        ///< The host's memory.
  unsigned long long condition;  ///< The handle of the conditional node that the kernel decides.
};

/// An eager kernel's tensor, or without `data` a scalar of the host's.
struct Source {
  const void* data;
  unsigned long bits;
};

// NOLINTBEGIN(modernize-avoid-c-arrays)
/// The parameter of every eager kernel. Each reads the fields that it needs.
struct Arguments {
  int op;  ///< Or which variant of the kernel it is.
  int rank;
  Index count;
  Index shape[kMaxAxes];
  Source operands[3];
  Index strides[3][kMaxAxes];
  Source starts[kMaxAxes];  ///< Of a window, each clamped to its limit.
  Index limits[kMaxAxes];
  Index first[2];  ///< Where a copy starts to read, and to write.
  Cut cut;
  void* result;
  void* scratch;
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace graph::backends::gpu
