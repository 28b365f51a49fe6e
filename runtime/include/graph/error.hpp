#pragma once

#include <stdexcept>

namespace graph {

/// A mistake in the user's program or data. In a graph function its text starts with the file and line.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in GraphLift itself. It is no `Error`, so that no handler or test mistakes it for the user's.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace graph
