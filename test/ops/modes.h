// Running the same ops eagerly and on each back end.
#pragma once

#include <algorithm>
#include <functional>
#include <graph/graph.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "operands/access.h"
#include "support/as_graph.h"
#include "support/catch.h"

namespace graph::testing {

using Tensors = std::vector<Tensor>;
using Body = std::function<Tensors(const Tensors&)>;

/// Makes Catch2 run the calling test once in each mode.
inline std::string each_mode() { return GENERATE(as<std::string>{}, "eager", "interpreter", "jit"); }

/// Also with sizes that only the run knows: the first of each input, or all.
inline std::string each_mode_and_size() {
  return GENERATE(as<std::string>{}, "eager", "interpreter", "jit", "interpreter, all open", "jit, rows open",
                  "jit, all open");
}

inline Tensors run(const std::string& mode, const Body& body, const Tensors& inputs) {
  if (mode == "eager") return body(inputs);
  const int open_axes = mode.ends_with("all open") ? int{Shape::kMaxRank} : mode.ends_with("rows open") ? 1 : 0;
  const auto opened = [&](const Tensors& staged) {
    for (const Tensor& x : staged) {
      for (int axis = 0; open_axes > 0 && axis < std::min(x.ndim(), open_axes); ++axis) open_size(x, axis);
    }
    return body(staged);
  };
  return as_graph(mode.substr(0, mode.find(',')), opened, inputs);
}

/// A graph that can be saved, and run on other inputs.
inline Graph traced(const Body& body, const Tensors& inputs, const std::string& mode = "interpreter") {
  const detail::Callable callable{.type = &body.target_type()};
  const auto as_twin = [&](const Tensors& staged) {
    staging::identify(callable);
    return body(staged);
  };
  const std::function<void()> call = [&] { run(mode, as_twin, inputs); };
  const auto invoke = [](const void* context) { (*static_cast<const std::function<void()>*>(context))(); };
  return detail::trace_call(callable, invoke, &call, {Tensor()});
}

inline Tensor in_double(const Tensor& x) { return astype(x, is_complex(x.dtype()) ? c128 : f64); }

inline void check_close(const Tensors& found, const Tensors& expected, double tolerance = 1e-12) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(i, found[i].shape(), expected[i].shape());
    REQUIRE((found[i].dtype() == expected[i].dtype() && found[i].shape() == expected[i].shape()));
    if (found[i].size() > 0) CHECK(max(abs(in_double(found[i]) - in_double(expected[i]))).item<double>() <= tolerance);
  }
}

inline bool is_weak(const Tensor& x) { return detail::read(x).weak; }

template <class T>
std::string text(const T& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

/// Like `~i32 [1, 2]`, where `~` marks a weak tensor.
inline std::string typed(const Tensor& x) { return (is_weak(x) ? "~" : "") + text(x.dtype()) + ' ' + text(x); }

/// The text of the `Error` that the action throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace graph::testing
