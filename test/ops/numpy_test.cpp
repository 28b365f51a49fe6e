// Every op against NumPy, eagerly and on each back end.
#include <set>

#include "numpy_cases.h"

namespace graph::testing {

TEST_CASE("eager ops give NumPy's values", "[numpy]") { check_cases("eager", numpy_cases(), op_calls()); }

TEST_CASE("ops in graphs give NumPy's values", "[numpy][sweep]") {
  if (const std::string mode = each_mode_and_size(); mode != "eager") check_cases(mode, numpy_cases(), op_calls());
}

TEST_CASE("every public op has a case") {
  std::set<std::string> covered;
  for (const NumpyCase& each : numpy_cases()) covered.insert(each.op);
  const std::set<std::string> declared = declared_ops("../../runtime/include/graph/ops.hpp");
  REQUIRE(declared.contains("top_k"));
  for (const std::string& op : declared) {
    INFO(op);
    CHECK(covered.contains(op));
  }
}

}  // namespace graph::testing
