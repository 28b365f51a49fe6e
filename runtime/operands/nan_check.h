// `GRAPH_CHECK_NAN=1`. A public op may make a NaN on the way and discard it, as `logaddexp` does. So a primitive that
// makes one is only noted, and is blamed when the NaN reaches a `Tensor`. While tracing, that becomes a `check`.
#pragma once

#include <atomic>
#include <initializer_list>
#include <span>
#include <string_view>

#include "operands/operand.h"

namespace graph::ops {

/// False once the setting has been read and is off.
extern constinit std::atomic<bool> may_check_nan;

/// Reads the setting, which throws if it is wrong. False during a pause.
bool thread_checks_nan();
inline bool checks_nan() { return may_check_nan.load(std::memory_order_relaxed) && thread_checks_nan(); }

/// Throws, now or on every run, if a primitive has made a NaN of this value's.
void check_for_nan(const Operand& value);

/// While one lives, this thread's ops are not checked. It is for a public op that is written in others.
class NanCheckPause {
 public:
  NanCheckPause();
  NanCheckPause(const NanCheckPause&) = delete;
  NanCheckPause& operator=(const NanCheckPause&) = delete;
  ~NanCheckPause();

  /// Checks all that ran meanwhile as one op.
  void check(const char* op, const Operand& result, std::span<const Operand> operands) const;
  Tensor checked(const char* op, Tensor result, std::initializer_list<Operand> operands) const;

 private:
  bool was_checking_;
};

/// Lives around one primitive, while NaN is checked.
class WatchedPrimitive {
 public:
  WatchedPrimitive(Op op, std::span<const Operand> operands);
  void note(const Operand& result) const;

 private:
  NanCheckPause pause_;     ///< The primitives of a decomposition or of a tangent are part of it.
  std::string_view maker_;  ///< The op to blame for a NaN in a known result. Empty if it was given one.
};

}  // namespace graph::ops
