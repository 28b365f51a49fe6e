#pragma once

#include <iostream>
#include <string_view>
#include <type_traits>

#include "graph/tensor.hpp"

namespace graph {
namespace detail {

class MessageStream;

/// A NaN is printed without its sign, which depends on the compiler and the processor.
template <class Real>
Real without_sign_of_nan(Real x) {
  return __builtin_isnan(x) && __builtin_signbit(x) ? -x : x;
}

/// Builds the line of one `print`. While tracing, staged tensors become holes that each run fills.
class Printer {
 public:
  Printer();
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer();

  template <class T>
  void add(const T& argument) {
    if constexpr (std::is_floating_point_v<T>) {
      stream() << without_sign_of_nan(argument);
    } else {
      stream() << argument;
    }
    end_argument(std::is_convertible_v<const T&, std::string_view>);
  }
  /// Adds the character whose code a scalar holds.
  void add_character(const Tensor& code);
  /// Writes the line, or while tracing adds that to the graph.
  void finish();

 private:
  std::ostream& stream();
  /// What is not text and wrote nothing is a manipulator, and gets no space.
  void end_argument(bool is_text);

  MessageStream* line_;  ///< Owned.
  bool first_ = true;
};

}  // namespace detail

/// Prints a line of the arguments, as a `boolalpha` stream would, with spaces between them.
template <class... Arguments>
void print(const Arguments&... arguments) {
  detail::Printer printer;
  (printer.add(arguments), ...);
  printer.finish();
}

/// Throws `Error` with the message unless the condition, of one element, holds.
void check(const Tensor& condition, std::string_view message);

}  // namespace graph
