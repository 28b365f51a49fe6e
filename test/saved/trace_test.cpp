#include <graph/graph.hpp>

#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Numbers = std::vector<double>;

Graph reloaded(const Graph& traced) {
  const ScratchFolder folder;
  traced.save(folder.path() / "f.graph");
  return load(folder.path() / "f.graph");
}

[[graph::function]] std::tuple<Tensor, int> halve(Tensor x, double limit) {
  int steps = 0;
  for (; max(x) > limit; ++steps) x /= 2;
  return {x, steps};
}

TEST_CASE("a graph takes the tensors and numbers among the arguments, and loops as they say") {
  const Graph traced = graph::trace(halve, tensor({1.0, 2.0}), 1.0);
  for (const Graph& each : {traced, reloaded(traced)}) {
    const std::vector<Tensor> results = each({tensor({8.0, 40.0}), 5.0});
    REQUIRE(results.size() == 2);
    CHECK(results[0].to_vector<double>() == Numbers{1, 5});
    CHECK(results[1].item<int>() == 3);
    CHECK(each.dump() == traced.dump());
  }
}

[[graph::function]] Tensor prefix_sums(const Tensor& x, int count) {
  Tensor sums = slice(x, 0, 0, count);
  for (int i = 0; i < count; ++i) sums[i] = sum(narrow(x, 0, 0, i + 1));
  return sums;
}

TEST_CASE("a graph serves any bounds of its windows") {
  const Tensor x = tensor({1.0, 2.0, 4.0});
  const Graph loaded = reloaded(graph::trace(prefix_sums, x, 2));
  CHECK(loaded({x, 3})[0].to_vector<double>() == Numbers{1, 3, 7});
  CHECK(loaded({x, 0})[0].size() == 0);
  CHECK_THROWS_WITH(loaded({x, 4}), ContainsSubstring("length 4 does not fit"));
}

struct Prefixes {
  [[graph::function]] Tensor next(const Tensor& x) { return sum(slice(x, 0, 0, ++count)); }
  int count = 0;
};

TEST_CASE("a member that the function writes may bound a window") {
  const Tensor x = tensor({1.0, 2.0, 4.0});
  Prefixes prefixes;
  const Graph loaded = reloaded(graph::trace(&Prefixes::next, prefixes, x));
  for (const double expected : {1, 3, 7}) CHECK(loaded({x})[0].item<double>() == expected);
}

TEST_CASE("wrong inputs are refused") {
  const Graph traced = graph::trace(halve, tensor({1.0, 2.0}), 1.0);
  CHECK_THROWS_AS(traced({tensor({1.0, 2.0})}), Error);
  CHECK_THROWS_AS(traced({tensor({1.0, 2.0, 3.0}), 1.0}), Error);
  CHECK_THROWS_AS(traced({tensor({1, 2}), 1.0}), Error);
  CHECK_THROWS_AS(traced({Tensor(), 1.0}), Error);
  CHECK_THROWS_WITH(Graph()({}), ContainsSubstring("empty"));
}

struct Total {
  Variable sum{tensor({0.0, 0.0})};
  Tensor weights = tensor({1.0, 10.0});

  [[graph::function]] Tensor add(const Tensor& x) {
    sum += weights * x;
    return sum;
  }
};

TEST_CASE("tracing runs nothing, and a graph has its own copy of the state") {
  Total total;
  const Tensor ones = tensor({1.0, 1.0});
  total.add(ones);
  const Graph traced = graph::trace(&Total::add, total, ones);
  CHECK(traced({ones})[0].to_vector<double>() == Numbers{2, 20});
  const Graph loaded = reloaded(traced);
  CHECK(traced({ones})[0].to_vector<double>() == Numbers{3, 30});
  CHECK(loaded({ones})[0].to_vector<double>() == Numbers{3, 30});
  CHECK(total.add(ones).to_vector<double>() == Numbers{2, 20});
}

[[graph::function]] Tensor swap_in(Tensor& held, const Tensor& next) { return std::exchange(held, next); }

TEST_CASE("inputs that the function writes follow its result") {
  Tensor held = tensor({1.0});
  const std::vector<Tensor> results = reloaded(graph::trace(swap_in, held, held))({tensor({3.0}), tensor({4.0})});
  REQUIRE(results.size() == 2);
  CHECK(results[0].item<double>() == 3);
  CHECK(results[1].item<double>() == 4);
  CHECK(held.item<double>() == 1);
}

[[graph::function]] Tensor filled(int count) { return ones({count}); }

TEST_CASE("a number that decided a shape must keep its value") {
  const Graph loaded = reloaded(graph::trace(filled, 3));
  CHECK(loaded({3})[0].shape() == Shape{3});
  CHECK_THROWS_WITH(loaded({4}), ContainsSubstring("'count'"));
}

constexpr int kPickLine = __LINE__ + 1;
[[graph::function]] Tensor pick(const Tensor& x, const Tensor& at) { return x[at]; }

TEST_CASE("an error in a loaded graph names the line of the source") {
  const Graph loaded = reloaded(graph::trace(pick, tensor({1.0, 2.0}), Tensor(0)));
  CHECK_THROWS_WITH(loaded({tensor({1.0, 2.0}), 2}), ContainsSubstring("trace_test.cpp:" + std::to_string(kPickLine)));
}

[[graph::function]] Tensor powers_below(const Tensor& limit) {
  TensorList powers;
  for (Tensor x = 1.0; x < limit; x *= 2) powers.push_back(x);
  return stack(powers);
}

TEST_CASE("a result's length may depend on the data") {
  const Graph loaded = reloaded(graph::trace(powers_below, Tensor(3.0)));
  CHECK(loaded({9.0})[0].to_vector<double>() == Numbers{1, 2, 4, 8});
}

constexpr int kHostCallLine = __LINE__ + 2;
[[graph::function]] Tensor calls_host(const Tensor& x) {
  host_call([](const Tensor&) {}, x);
  return x;
}

TEST_CASE("host_call is refused with its line") {
  CHECK_THROWS_WITH(graph::trace(calls_host, Tensor(1.0)),
                    ContainsSubstring(":" + std::to_string(kHostCallLine)) && ContainsSubstring("host_call"));
}

[[graph::function]] Tensor times(const Tensor& x, int factor) { return x * factor; }
Tensor times_next(const Tensor& x, int factor) { return times(x, factor + 1); }

TEST_CASE("a function or lambda that is named to be traced needs no annotation") {
  const Tensor one = 1.0;
  CHECK(graph::trace(times_next, one, 1)({10.0, 2})[0].item<double>() == 30);
  const auto wrapper = [](const auto& x) { return times(times(x, 2), 3) + 1; };
  const auto in_lambda = [&](auto example) { return graph::trace(wrapper, example); };
  CHECK(in_lambda(one)({10.0})[0].item<double>() == 61);
}

int doubled_count(const Tensor& x, int factor) { return 2 * times(x, factor).item<int>(); }
graph::Graph trace_for_one(const std::function<int(const Tensor&, int)>& f) { return graph::trace(f, Tensor(1.0), 1); }

TEST_CASE("nor does one that is passed for a parameter that is traced") {
  CHECK(trace_for_one(doubled_count)({10.0, 2})[0].item<int>() == 40);
}

Tensor keeps_example(const Tensor& x, int factor) { return times(abs(x), factor); }
Tensor tests_example(const Tensor& x, int factor) { return times(x, x > 0 ? factor : 0); }
Tensor calls_none(const Tensor& x, int factor) { return x * factor; }
Tensor changes_number(const Tensor& x, int factor) { return times(x, factor + 1); }
Tensor changes_tensor(const Tensor& x, int factor) { return times(-x, factor); }
Tensor changes_result(const Tensor& x, int factor) { return times(x, factor) + 1; }
Tensor calls_two(const Tensor& x, int factor) {
  times(x, factor);
  return times(x, factor);
}

TEST_CASE("a function without the annotation is refused behind a pointer") {
  for (const auto pointer :
       {calls_none, changes_number, changes_tensor, changes_result, calls_two, keeps_example, tests_example}) {
    CHECK_THROWS_WITH(graph::trace(pointer, Tensor(1.0), 2),
                      ContainsSubstring(pointer == calls_none ? "ran eagerly" : "has no annotation"));
  }
}

[[graph::function]] int count_of(const Tensor& x, int factor) { return x.item<int>() * factor; }
int adds_to_count(const Tensor& x, int factor) { return count_of(x, factor) + 1; }
int guards_count(const Tensor& x, int factor) { return factor > 0 ? count_of(x, factor) : 0; }

using Counter = std::function<int(const Tensor&, int)>;

/// Through a vector, where the transpiler cannot see what is traced.
template <class F, class... Object>
int counted(const F& f, Object&... object) {
  return graph::trace(std::vector<F>{f}.front(), object..., Tensor(1), 2)({10, 3})[0].template item<int>();
}

struct Scale {
  virtual ~Scale() = default;
  [[graph::function]] virtual int apply(const Tensor& x, int factor) const { return x.item<int>() * factor; }
  [[graph::function]] int operator()(const Tensor& x, int factor) const { return x.item<int>() + factor; }
  int plus_one(const Tensor& x, int factor) const { return Scale::apply(x, factor) + 1; }
};
struct SameScale : Scale {};
struct ShiftedScale : Scale {
  int apply(const Tensor& x, int factor) const override { return Scale::apply(x, factor) + 1; }
};
struct OuterScale : Scale {
  int apply(const Tensor& x, int factor) const override { return inner.apply(x, factor) + 1; }
  Scale inner;
};

TEST_CASE("a graph function is told from a wrapper that only computes with numbers") {
  const auto lambda = [] [[graph::function]] (const Tensor& x, int factor) { return x.item<int>() - factor; };
  const Scale scale;
  const SameScale same;
  CHECK(counted(&count_of) == 30);
  CHECK(counted(Counter(count_of)) == 30);
  CHECK(counted(+lambda) == 7);
  CHECK(counted(Counter(lambda)) == 7);
  CHECK(counted(std::cref(scale)) == 13);
  CHECK(counted(Counter(scale)) == 13);
  CHECK(counted(&Scale::apply, same) == 30);

  const auto refusal = ContainsSubstring("has no annotation");
  const ShiftedScale shifted;
  const OuterScale outer;
  CHECK_THROWS_WITH(counted(&adds_to_count), refusal);
  CHECK_THROWS_WITH(counted(Counter(guards_count)), refusal);
  CHECK_THROWS_WITH(counted(Counter([lambda](const Tensor& x, int n) { return lambda(x, n) + 1; })), refusal);
  CHECK_THROWS_WITH(counted(Counter([f = &count_of](const Tensor& x, int n) { return f(x, n) + 1; })), refusal);
  CHECK_THROWS_WITH(counted(&Scale::plus_one, scale), refusal);
  CHECK_THROWS_WITH(counted(&Scale::apply, shifted), refusal);
  CHECK_THROWS_WITH(counted(&Scale::apply, outer), refusal);
}

TEST_CASE("a number that does not fit its input is refused") {
  CHECK_THROWS_WITH(graph::trace(times, Tensor(1.0), 2)({1.0, 5'000'000'000}), ContainsSubstring("does not fit i32"));
}

struct Pair {
  Tensor first, second;
};
Pair origin{1.0, 2.0};

[[graph::function]] Tensor distance(const Pair& to) { return to.first - origin.first + to.second - origin.second; }

TEST_CASE("an input cannot also be state") {
  CHECK_THROWS_WITH(graph::trace(distance, origin), ContainsSubstring("'to.first' and 'origin.first' are one object"));
  CHECK(graph::trace(distance, Pair(origin))({10.0, 20.0})[0].item<double>() == 27);
}

struct Layer {
  Tensor bias, weight;
};

[[graph::function]] Tensor weight_of(const std::vector<Tensor>& /*unused*/, const Layer& layer) { return layer.weight; }

TEST_CASE("tensors that the function does not read are inputs too") {
  const Graph traced = graph::trace(weight_of, std::vector<Tensor>{1.0, 1.0}, Layer{1.0, 1.0});
  CHECK(traced({1.0, 2.0, 3.0, 4.0})[0].item<double>() == 4);
}

struct Memory {
  Tensor held = 1.0;
  Variable kept{Tensor(5.0)};
  Pair pair{1.0, 2.0};

  [[graph::function]] const Tensor& add(const Tensor& x) { return held += x; }
  [[graph::function]] auto all(const Tensor& x) const { return std::tuple{&x, x * 2, kept}; }
  [[graph::function]] const Pair& whole() const { return pair; }
};

TEST_CASE("a result that refers to a tensor gives its final value") {
  Memory memory;
  const Tensor one = 1.0;
  CHECK(reloaded(graph::trace(&Memory::add, memory, one))({10.0}).at(0).item<double>() == 11);
  CHECK(stack(reloaded(graph::trace(&Memory::all, memory, one))({3.0})).to_vector<double>() == Numbers{3, 6, 5});
  CHECK_THROWS_WITH(graph::trace(&Memory::whole, memory), ContainsSubstring("return a copy"));
}

[[graph::function]] TensorList both(const Tensor& x) { return {x, x * 2}; }

TEST_CASE("a list is no result") {
  CHECK_THROWS_WITH(graph::trace(both, Tensor(1.0)), ContainsSubstring("return its stack"));
}

constexpr int kPrintLine = __LINE__ + 2;
[[graph::function]] Tensor prints(const Tensor& x) {
  print("x is", x);
  return x;
}

[[graph::function]] auto products(const Tensor& x) {
  return std::tuple{prod(x, 0), prod(x, 1), prod(astype(x, i32), 1), prod(astype(x, u8)), prod(slice(x, 0, 0, 0), 0)};
}

void write_for_onnx_runtime(const Graph& traced, const Tensor& x) {
  traced.export_onnx("f.onnx");
  save_npy("in0.npy", x);
  int count = 0;
  for (const Tensor& result : traced({x})) save_npy("out" + std::to_string(count++) + ".npy", result);
  CHECK(count > 0);
}

TEST_CASE("products of integers, for ONNX Runtime to repeat", "[.write]") {
  const Tensor x = tensor<std::int64_t>({123456789, 987654321, 5, 1'000'000'000'039, 7, 99991}, {2, 3});
  write_for_onnx_runtime(graph::trace(products, x), x);
}

[[graph::function]] auto long_sums(const Tensor& term) {
  const Tensor x = broadcast_to(term, {4'000'000, 2}), column = x.at(1, 0);
  return std::tuple{sum(x),           mean(x, 0), cumsum(column)[-1], dot(column, column), matmul(transpose(x), x),
                    matmul(column, x)};
}

TEST_CASE("long sums, for ONNX Runtime to repeat", "[.write_sums]") {
  write_for_onnx_runtime(graph::trace(long_sums, Tensor(0.1F)), 0.1F);
}

TEST_CASE("what ONNX cannot express is refused by name and line, and leaves no file") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(graph::trace(prints, Tensor(1.0)).export_onnx(folder.path() / "f.onnx"),
                    ContainsSubstring(":" + std::to_string(kPrintLine)) && ContainsSubstring("print"));
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace graph::test
