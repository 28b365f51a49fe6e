#pragma once

#include <cstddef>
#include <functional>
#include <ios>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/traits.h"
#include "ir/type.h"

namespace graph::ir {

/// A run-time value inside a message, with the state that the stream had there.
struct Shown {
  std::size_t value = 0;  ///< Which of the message's values.
  bool as_character = false;
  std::ios_base::fmtflags flags = std::ios_base::dec | std::ios_base::boolalpha;
  std::streamsize precision = 6;
  std::streamsize width = 0;
  char fill = ' ';
  bool is_conditional = false;  ///< It is shown only when the value before it, a 0-d boolean, is true.
};

using Message = std::vector<std::variant<std::string, Shown>>;

/// The text that streaming the pieces would give.
std::string format(const Message& message, std::span<const Array> values);
/// Writes that and a newline to `std::cout`, whose own formatting it neither uses nor changes.
void print_line(const Message& message, std::span<const Array> values);

/// A place in the caller's state that a graph writes.
struct Destination {
  std::size_t leaf = 0;  ///< Its position among the tensors and numbers that the call can reach.
  detail::Traits traits{};
  bool is_unchanged = false;  ///< The run only gives back the elements that it was handed.
  /// Its value is a 0-d boolean: whether this run has written the leaf. The leaf's own destinations follow.
  bool is_write_flag = false;
  bool is_outcome = false;    ///< Of a move or a swap, whose position is `leaf`. See `trace/objects/handovers.h`.
  bool is_condition = false;  ///< Its value is a 0-d boolean: the next destination is written only when that is true.
};

/// What the host does for a `print`, `check`, `host_call` or `store` node. The node's values (for a check, its operands
/// after the condition) are first the message's or the function's, then one for each destination.
struct Effect {
  Message message;
  std::vector<Destination> destinations;
  /// For a check that stands for the user's `throw`: what the call does instead of throwing `Error` with the message.
  std::function<void()> raise{};
  std::size_t host_call = 0;  ///< Which of the trace's.
  /// For `read_memory` and `write_memory`, the bytes of each number. A narrow one is the low bytes of its dtype.
  std::size_t width = 0;
  /// The access goes through a pointer whose extent is not known, so no check comes before it.
  bool is_unchecked = false;
  /// The host call only makes the exception of the check that follows, so a device need not stop for it.
  bool makes_exception = false;
  /// It is in a `noexcept` function, so an exception from it ends the program.
  bool terminates = false;
};

}  // namespace graph::ir
