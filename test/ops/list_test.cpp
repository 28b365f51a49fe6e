#include "ops/modes.h"

namespace graph::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string contents(const TensorList& list) {
  std::string all;
  for (const Tensor& x : list) all += (all.empty() ? "" : "; ") + typed(x);
  return all;
}

TEST_CASE("a list is a value") {
  TensorList list{tensor({1, 2}), tensor({3, 4})};
  const TensorList copy = list;
  const Tensor stacked = stack(list), last = list.back();
  list.pop_back();
  list.push_back(tensor({5, 6}));
  list[0][1] = 9;
  CHECK(contents(list) == "i32 [1, 9]; i32 [5, 6]");
  CHECK(contents(copy) == "i32 [1, 2]; i32 [3, 4]");
  CHECK(text(stacked) == "[[1, 2], [3, 4]]");
  CHECK(text(last) == "[3, 4]");
  CHECK(text(stack(copy, -1)) == "[[1, 3], [2, 4]]");
  const TensorList moved = std::move(list);
  CHECK(moved.size() == 2);
  CHECK(list.empty());  // NOLINT(bugprone-use-after-move): that is promised.
}

TEST_CASE("a list keeps each tensor's shape, dtype and number of axes") {
  TensorList list{tensor({1, 2}), tensor({3}), arange(5), arange(0)};
  CHECK(contents(list) == "i32 [1, 2]; i32 [3]; i32 [0, 1, 2, 3, 4]; i32 []");
  list[2] = tensor({7});
  list[-1] = full({}, 0.5F);
  CHECK(contents(list) == "i32 [1, 2]; i32 [3]; i32 [7]; f32 0.5");
  list.pop_back();
  list[0] = tensor({2.5});
  CHECK(typed(stack(list)) == "f64 [[2.5], [3], [7]]");
  list.clear();
  list.push_back(true);
  CHECK(contents(list) == "~boolean true");
}

TEST_CASE("weak tensors in a list take the dtype of the others") {
  const std::string mode = each_mode_and_size();
  const auto body = [](const Tensors& x) {
    TensorList list{0, 1};
    const Tensor weak = list[1];
    list.push_back(x[0]);
    list.push_back(3);
    return Tensors{weak, list[1], stack(list)};
  };
  const Tensors found = run(mode, body, {full({}, 2.5F)});
  CHECK(typed(found[0]) + typed(found[1]) + typed(found[2]) == "~i32 1f32 1f32 [0, 1, 2.5, 3]");
}

TEST_CASE("a list of uneven tensors stacks once they are even again") {
  const std::string mode = each_mode_and_size();
  const auto body = [](const Tensors& x) {
    TensorList list{x[0], x[0] + 1, x[1]};
    const Tensor wide = list.back();
    list.pop_back();
    return Tensors{wide, list.front(), stack(list)};
  };
  const Tensors found = run(mode, body, {tensor({{1}, {2}}), tensor({{3, 4, 5}})});
  CHECK(text(found[0]) + text(found[1]) + text(found[2]) == "[[3, 4, 5]][[1], [2]][[[1], [2]], [[2], [3]]]");
}

TEST_CASE("a list's misuse says what is wrong") {
  const std::string mode = each_mode_and_size();
  const auto error = [&](const std::function<Tensor(TensorList&, const Tensor&)>& use) {
    const auto body = [&](const Tensors& x) {
      TensorList list;
      return Tensors{use(list, x[0])};
    };
    return error_of([&] { run(mode, body, {tensor({1, 2, 3})}); });
  };
  CHECK_THAT(error([](auto& list, auto&) { return stack(list); }), ContainsSubstring("stack: the list is empty"));
  CHECK_THAT(error([](auto& list, auto& x) { return list.pop_back(), x; }),
             ContainsSubstring("pop_back: the list is empty"));
  CHECK_THAT(error([](auto& list, auto&) { return list.back(); }),
             ContainsSubstring("back: index -1 is out of range for a list of size 0"));
  CHECK_THAT(error([](auto& list, auto& x) { return list.push_back(x), list[x[1]]; }),
             ContainsSubstring("index 2 is out of range for a list of size 1"));
  CHECK_THAT(error([](auto& list, auto& x) { return list.push_back(x), list[0.5]; }),
             ContainsSubstring("an index must be an integer"));
  CHECK_THAT(error([](auto& list, auto& x) { return list = {x, x, slice(x, 0, 0, 2)}, stack(list); }),
             ContainsSubstring("stack: shapes [3] and [2] differ"));
}

}  // namespace
}  // namespace graph::testing
