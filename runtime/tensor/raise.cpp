#include "tensor/raise.h"

#include "graph/error.hpp"
#include "tensor/recorder.h"

namespace graph::detail {

constinit thread_local Recorder* recorder = nullptr;

void raise_text(const std::string& message) { throw Error(recorder != nullptr ? recorder->located(message) : message); }

}  // namespace graph::detail
