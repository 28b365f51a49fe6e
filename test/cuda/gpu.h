// What the tests of the CUDA back end share.
#pragma once

#include <dlfcn.h>

#include <functional>
#include <graph/graph.hpp>
#include <string>

#include "cuda/stand_in/controls.h"
#include "support/catch.h"

namespace graph::test {

/// For tests tagged `[stand-in]`, which run on it even where there is a GPU.
inline stand_in::Controls& stand_in_counts() {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto controls =
      reinterpret_cast<decltype(&stand_in_controls)>(driver ? dlsym(driver, "stand_in_controls") : nullptr);
  REQUIRE(controls != nullptr);
  return *controls();
}

/// What the action added to the counts.
inline stand_in::Controls cost_of(const std::function<void()>& action) {
  const stand_in::Controls before = stand_in_counts();
  action();
  const stand_in::Controls& after = stand_in_counts();
  return {after.launches - before.launches, after.waits - before.waits, after.copies - before.copies,
          after.allocations - before.allocations, after.compilations - before.compilations};
}

/// Whole numbers from 0 to below `limit`, on the CPU. Their sums are exact in any order.
inline Tensor whole_numbers(const Shape& shape, DType dtype, int limit = 7) {
  Generator generator(shape.elements() + limit);
  return astype(floor(uniform(generator, shape, f64) * limit), dtype);
}

inline bool same_elements(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() && a.to_vector<double>() == b.to_vector<double>();
}

}  // namespace graph::test
