#include <climits>

#include "modes.h"

namespace graph::testing {
namespace {

std::string yielded(const Range& values) {
  Tensors all;
  for (const Tensor& value : values) all.push_back(value);
  return all.empty() ? "nothing" : typed(stack(all));
}

}  // namespace

TEST_CASE("a range counts from its start to before its stop") {
  CHECK(yielded(range(3)) == "~i32 [0, 1, 2]");
  CHECK(yielded(range(-1, 6, 3)) == "~i32 [-1, 2, 5]");
  CHECK(yielded(range(4, 0, -2)) == "~i32 [4, 2]");
  CHECK(yielded(range(-3)) == "nothing");
  CHECK(yielded(range(0, 3, -1)) == "nothing");
}

TEST_CASE("a range yields the promoted type of its bounds") {
  CHECK(yielded(range(tensor({2}))) == "i32 [0, 1]");
  CHECK(yielded(range(tensor({1}), 3L)) == "i32 [1, 2]");
  CHECK(yielded(range(std::size_t{2})) == "~u64 [0, 1]");
  CHECK(yielded(range(std::size_t{2}, -1, -1)) == "~i64 [2, 1, 0]");
}

TEST_CASE("a range ends at the limits of its dtype") {
  CHECK(yielded(range(INT_MAX - 1, INT_MAX, 5)) == "~i32 [2147483646]");
  CHECK(yielded(range(INT_MAX, INT_MIN, INT_MIN)) == "~i32 [2147483647, -1]");
  const auto body = [](const Tensors& in) {
    return Tensors{range(in[0], in[1]).count(), range(in[1], in[0], in[0]).count(), range(in[1], in[0]).count()};
  };
  CHECK(text(stack(run(each_mode(), body, {LLONG_MIN, LLONG_MAX}))) == "[18446744073709551615, 2, 0]");
}

}  // namespace graph::testing
