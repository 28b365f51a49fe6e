#include "modes.h"

namespace graph::testing {

TEST_CASE("eagerly, host_call runs its function at once and trace_time does not") {
  std::string seen;
  host_call([&](const Tensor& a, const Tensor& b) { seen += typed(a) + ", " + typed(b); }, tensor({1, 2}), Tensor(0.5));
  trace_time([&] { seen += " traced"; });
  CHECK(seen == "i32 [1, 2], ~f64 0.5");
}

}  // namespace graph::testing
