#include "core/raise.h"

#include "graph/error.hpp"

namespace graph::detail {

constinit thread_local const ErrorLocator* error_locator = nullptr;

void raise_text(const std::string& message) {
  throw Error(error_locator != nullptr ? error_locator->located(message) : message);
}

}  // namespace graph::detail
