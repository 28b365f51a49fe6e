// The benchmark's graph functions, with inputs of any size. Only one source of a program may include this.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#define main product_main     // NOLINT(readability-identifier-naming)
#include "bench/product.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

namespace graph::test {

struct VectorFunction {
  std::function<std::vector<Tensor>(const std::vector<Tensor>&)> call;
  std::function<Graph(const std::vector<Tensor>&)> trace;
};

struct Workload {
  std::string name;
  /// Named as the files that the benchmark's protocol reads.
  std::vector<std::pair<std::string, Tensor>> inputs;
  VectorFunction function;

  std::vector<Tensor> inputs_on(Device device) const {
    std::vector<Tensor> moved;
    for (const auto& [file, input] : inputs) moved.push_back(input.to(device));
    return moved;
  }
};

template <class Result, class... Parameters>
VectorFunction taking_vector(Result (*function)(Parameters...)) {
  const auto as_tuple = [](const std::vector<Tensor>& inputs) {
    std::size_t next = 0;
    return std::tuple{(void(sizeof(Parameters)), inputs.at(next++))...};
  };
  return {[=](const std::vector<Tensor>& inputs) {
            return std::apply([](const auto&... results) { return std::vector<Tensor>{results...}; },
                              std::apply(function, as_tuple(inputs)));
          },
          [=](const std::vector<Tensor>& inputs) {
            return std::apply([=](const auto&... each) { return graph::trace(function, each...); }, as_tuple(inputs));
          }};
}

inline std::vector<std::string> workload_names() {
  return {"collatz", "ode",     "cg",  "mandelbrot", "kmeans", "sinkhorn",
          "decode",  "viterbi", "rnn", "train",      "dense",  "call"};
}

/// Zeros are quicker to make, where only the shapes matter.
enum class Inputs : std::uint8_t { random, zeros };

/// With `width` 1 the shapes are the usual ones. Loops take about `trips` trips, whatever they would converge in.
inline Workload workload(const std::string& name, double width, int trips, Inputs inputs = Inputs::random) {
  Generator generator(Tensor(1).to(cpu));
  const auto noise = [&](const Shape& shape, double scale = 1, DType dtype = f32) {
    return inputs == Inputs::zeros ? zeros(shape, dtype) : normal(generator, shape, dtype) * scale;
  };
  const auto picks = [&](std::int64_t count, int limit) { return astype(uniform(generator, {count}) * limit, i32); };
  const auto scaled = [&](int usual) { return static_cast<int>(std::ceil(usual * width)); };
  const int side = scaled(256), state = scaled(128), batch = scaled(32), hidden = scaled(256), rows = scaled(768);
  const Tensor limit = astype(trips, i32), never = astype(0, f32), line = linspace(-1.5, 1, side, f64);
  const Tensor weights = full({side}, 1.0 / side, f32);
  const auto square_weights = [&] { return noise({rows, rows}, 0.03); };
  if (name == "collatz") {
    return {name, {{"n", astype(5 * trips, i64)}}, taking_vector(collatz)};
  }
  if (name == "ode") {
    return {
        name,
        {{"y0", tensor({2.0, 0.0})}, {"mu", astype(5, f64)}, {"t_end", astype(trips, f64)}, {"tol", astype(1e-5, f64)}},
        taking_vector(ode)};
  }
  if (name == "cg") {
    return {
        name, {{"b", noise({state, state}, 1, f64)}, {"tol", astype(0, f64)}, {"max_iter", limit}}, taking_vector(cg)};
  }
  if (name == "mandelbrot") {
    return {
        name,
        {{"cr", line + zeros({side, 1}, f64)}, {"ci", expand_dims(line, 1) + zeros({side}, f64)}, {"max_iter", limit}},
        taking_vector(mandelbrot)};
  }
  if (name == "kmeans") {
    const Tensor points = noise({scaled(scaled(4096)), 16});
    return {
        name, {{"points", points}, {"centers", narrow(points, 0, 0, 16)}, {"max_iter", limit}}, taking_vector(kmeans)};
  }
  if (name == "sinkhorn") {
    return {name,
            {{"cost", uniform(generator, {side, side})},
             {"a", weights},
             {"b", weights},
             {"eps", astype(0.025, f32)},
             {"tol", never - 1},
             {"max_iter", limit}},
            taking_vector(sinkhorn)};
  }
  if (name == "decode") {
    return {name,
            {{"embedding", noise({512, state})},
             {"w_x", noise({state, 3 * state}, 0.08)},
             {"w_h", noise({state, 3 * state}, 0.08)},
             {"bias", noise({3 * state}, 0.1)},
             {"w_out", noise({state, 512}, 0.08)},
             {"h0", noise({state}, 0.5)},
             {"start", astype(0, i32)},
             {"end", astype(-1, i32)}},
            taking_vector(decode)};
  }
  if (name == "viterbi") {
    return {name,
            {{"init", round(noise({batch}, 50))},
             {"trans", round(noise({batch, batch}, 50))},
             {"emit", round(noise({10 * trips, batch}, 50))}},
            taking_vector(viterbi)};
  }
  if (name == "rnn") {
    return {name,
            {{"x", noise({64, batch, hidden})},
             {"lengths", picks(batch, std::min(trips, 64)) + 1},
             {"w_x", noise({hidden, hidden}, 0.06 / width)},
             {"w_h", noise({hidden, hidden}, 0.03 / width)},
             {"bias", noise({hidden}, 0.1)},
             {"h0", noise({batch, hidden}, 0.5)}},
            taking_vector(rnn)};
  }
  if (name == "train") {
    return {name,
            {{"x", noise({2000, scaled(784)})},
             {"labels", picks(2000, scaled(10))},
             {"w", noise({scaled(784), scaled(10)}, 0.01)},
             {"b", zeros({scaled(10)})},
             {"rate", astype(0.05, f32)},
             {"steps", limit}},
            taking_vector(train)};
  }
  if (name == "dense") {
    return {name,
            {{"x", noise({rows, rows})}, {"w1", square_weights()}, {"w2", square_weights()}, {"w3", square_weights()}},
            taking_vector(dense)};
  }
  if (name == "call") {
    return {name, {{"x", noise({8})}, {"y", noise({8})}}, taking_vector(::call)};
  }
  throw std::invalid_argument("there is no workload " + name);
}

inline std::vector<Workload> workloads(double width, int trips) {
  std::vector<Workload> all;
  for (const std::string& name : workload_names()) all.push_back(workload(name, width, trips));
  return all;
}

/// The largest difference, as a part of the largest magnitude. NaN if there is one.
inline double relative_error(const std::vector<Tensor>& got, const std::vector<Tensor>& expected) {
  Tensor worst = 0.0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const Tensor a = astype(got.at(i).to(cpu), f64), b = astype(expected[i].to(cpu), f64);
    worst = maximum(worst, max(abs(a - b)) / maximum(max(abs(b)), 1e-30));
  }
  return worst.item<double>();
}

}  // namespace graph::test
