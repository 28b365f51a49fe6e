// Every rank knows the inputs of all, as the rows of one tensor. So it can check each collective, and each derivative,
// against plain ops on those rows. It prints what differs, and last how many results it checked.
#include <cmath>
#include <graph/distributed.hpp>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using graph::Tensor;
using namespace graph::distributed;

namespace {

int checked = 0;

void expect(const std::string& what, const Tensor& got, const Tensor& wanted, double tolerance = 0) {
  ++checked;
  const auto is_same = [&] {
    return all(tolerance > 0 ? abs(got - wanted) <= tolerance : (got == wanted) | (isnan(got) & isnan(wanted)));
  };
  if (got.dtype() != wanted.dtype() || got.shape() != wanted.shape() || !is_same())
    graph::print("rank", rank(), what, "is", got.dtype(), got, "and not", wanted.dtype(), wanted);
}

Tensor rows_of(std::int64_t length, graph::DType dtype) {
  return astype(reshape(graph::arange(size() * length) * 37 % 101, {size(), length}), dtype);
}

int next() { return (rank() + 1) % size(); }
int previous() { return (rank() + size() - 1) % size(); }

using Tensors = std::vector<Tensor>;
struct Outcomes {
  Tensors sums, gathered, of_last, passed;
};

[[graph::function]] Outcomes moved_and_summed(const Tensors& xs) {
  return {all_sum(xs), all_gather(xs), broadcast(xs, size() - 1), send_receive(xs, next(), previous())};
}

[[graph::function]] std::pair<Tensors, Tensors> extremes(const Tensors& xs) { return {all_max(xs), all_min(xs)}; }

/// The short ones ride along with the signature, and the long ones do not.
void check_dtypes(std::int64_t length) {
  Tensors all, own, real;
  for (const graph::DType dtype : graph::detail::kAllDTypes) {
    own.push_back(all.emplace_back(rows_of(length, dtype))[rank()]);
    if (!is_complex(dtype)) real.push_back(own.back());
  }
  const Outcomes found = moved_and_summed(own);
  const auto [most, least] = extremes(real);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Tensor total = sum(all[i], 0);
    expect("all_sum", found.sums[i], all[i].dtype() == graph::boolean ? total : astype(total, all[i].dtype()));
    expect("all_gather", found.gathered[i], all[i]);
    expect("broadcast", found.of_last[i], all[i][-1]);
    expect("send_receive", found.passed[i], all[i][previous()]);
    if (i >= real.size()) continue;
    expect("all_max", most[i], max(all[i], 0));
    expect("all_min", least[i], min(all[i], 0));
  }
  const Tensor with_nan = graph::full({length}, rank() == size() / 2 ? NAN : 1.F);
  expect("all_max of NaN", all_max(with_nan), graph::full({length}, NAN));
}

struct Model {
  std::map<std::string, Tensor> weights;
  std::optional<Tensor> bias;
};

[[graph::function]] Model summed(const Model& model) { return all_sum(model); }

[[graph::function]] Tensor halvings(Tensor x) {
  Tensor count = 0;
  while (all_sum(dot(x, x)) > 1) {
    x /= 2;
    if (count % 2 == 0) x = send_receive(x, next(), previous());
    ++count;
  }
  return count;
}

/// The root is a counter, and then a tensor's value.
[[graph::function]] Tensor from_each_root(const Tensor& x) {
  Tensor total = zeros_like(x);
  for (int root = 0; root < size(); ++root) total += broadcast(x, root);
  return total + broadcast(x, argmax(all_gather(sum(x))).item<int>());
}

[[graph::function]] Tensor positives(const Tensor& x) { return all_gather(x[x > 0]); }

[[graph::function]] Tensor total_of_rows(const Tensor& x, const Tensor& count) {
  Tensor total = 0;
  for (const Tensor& i : graph::range(count)) total += x[i];
  return all_sum(total);
}

[[graph::function]] Tensor scaled(const Tensor& x, const std::string& mode) {
  return all_sum(x * static_cast<int>(mode.size()));
}

void check_control() {
  const Tensor all = rows_of(3, graph::f64), x = all[rank()];
  const Model model = summed({{{"a", x}, {"b", rank()}, {"none", graph::zeros({0, 2})}}, std::nullopt});
  expect("a map", model.weights.at("a"), sum(all, 0));
  expect("a number", model.weights.at("b"), size() * (size() - 1) / 2);
  expect("no elements", model.weights.at("none"), graph::zeros({0, 2}));
  expect("a loop", halvings(x), static_cast<int>(std::ceil(std::log2(sum(all * all).item<double>()) / 2)));
  expect("staged roots", from_each_root(x), sum(all, 0) + all[argmax(sum(all, 1))]);
  expect("an open size", positives(graph::tensor({-1, rank() + 1})), reshape(graph::arange(size()) + 1, {-1, 1}));
  expect("a weak start", total_of_rows(all, 1), all[0] * size());
  expect("no trips", total_of_rows(all, 0), 0);
  expect("an edge", send_receive(x, rank() + 1 < size() ? rank() + 1 : -1, rank() - 1),
         rank() > 0 ? Tensor(all[rank() - 1]) : zeros_like(x));
  // Only the first rank traces again.
  for (const char* mode : {"a", rank() == 0 ? "b" : "a"}) expect("a second trace", scaled(x, mode), sum(all, 0));
}

/// The first rank has no use for what it receives, and only the root's `x` is sent.
Tensor loss(const Tensor& x) {
  Tensor y = sin(x);
  for (int trip = 0; trip < 2; ++trip) y = y * cos(all_sum(y));
  const Tensor passed = send_receive(y * y, rank() + 1 < size() ? rank() + 1 : -1, rank() - 1);
  if (rank() > 0) y = y + passed;
  y = y * broadcast(rank() == 0 ? x : graph::zeros({3}, graph::f64), 0);
  const auto [largest, count] = all_max(std::pair{floor(x) + x - stop_gradient(x), Tensor(1)});
  return sum(y * largest * count + all_min(y)) + sum(all_gather(y)[next()] * x);
}

/// The losses of all ranks.
Tensor losses(const Tensor& x) {
  Tensor y = sin(x);
  for (int trip = 0; trip < 2; ++trip) y = y * cos(sum(y, 0));
  y = (y + pad(slice(y * y, 0, 0, size() - 1), {{1, 0}, {0, 0}})) * x[0];
  return sum(y * max(floor(x) + x - stop_gradient(x), 0) + min(y, 0), 1) + sum(roll(y, -1, 0) * x, 1);
}

[[graph::function]] Tensor graph_loss(const Tensor& x) { return loss(x); }

[[graph::function]] Tensors derivatives(const Tensor& x) {
  const auto gradient = [](const Tensor& at) { return graph::grad(loss, at); };
  return {gradient(x), graph::jvp(loss, x, x).second, graph::jvp(gradient, x, x).second,
          graph::grad([&](const Tensor& at) { return sum(square(gradient(at))); }, x), graph::jacobian(loss, x)};
}

[[graph::function]] Tensor in_vmap(const Tensor& x) {
  const auto item = [](const Tensor& row) {
    return graph::checkpoint([](const Tensor& y) { return y * all_sum(y * y); }, row);
  };
  return graph::grad([&](const Tensor& at) { return sum(graph::vmap(item, at)); }, x);
}

/// Forward it is the identity, and backward a sum.
[[graph::function]] Tensor shared_gradient(const Tensor& x) {
  const auto backward = [](const Tensor& g, const Tensor& /*y*/, const Tensor& /*x*/) { return all_sum(g); };
  const auto same = [](const Tensor& y) { return y; };
  return graph::grad([&](const Tensor& at) { return sum(square(graph::custom_gradient(same, backward, at))); }, x);
}

void check_derivatives() {
  constexpr double kClose = 1e-9;
  const Tensor all = rows_of(3, graph::f64) / 60 + 0.1, x = all[rank()];
  const auto gradient = [](const Tensor& at) {
    return graph::grad([](const Tensor& y) { return sum(losses(y)); }, at);
  };
  const Tensor second = graph::grad([&](const Tensor& at) { return sum(square(gradient(at))); }, all)[rank()];
  const Tensors found = derivatives(x);
  expect("the loss", graph_loss(x), losses(all)[rank()], kClose);
  expect("grad", found[0], gradient(all)[rank()], kClose);
  expect("jvp", found[1], graph::jvp(losses, all, all).second[rank()], kClose);
  expect("jvp of grad", found[2], graph::jvp(gradient, all, all).second[rank()], kClose);
  expect("grad of grad", found[3], second, kClose);
  expect("jacobian", found[4], sum(graph::jacobian(losses, all)[rank()], 0), kClose);

  // One rank's tape goes through a graph, and the others' through eager code.
  expect("grad of a graph", graph::grad(rank() == 0 ? graph_loss : loss, x), gradient(all)[rank()], kClose);
  const auto steepness = [](const Tensor& at) { return sum(square(graph::grad(graph_loss, at))); };
  expect("grad of grad of a graph", graph::grad(steepness, x), second, kClose);
  expect("vmap", in_vmap(x), graph::grad([](const Tensor& y) { return sum(y * sum(y * y, 0)); }, all)[rank()], kClose);
  expect("custom_gradient", shared_gradient(x), 2 * sum(all, 0), kClose);
}

}  // namespace

int main() {
  check_dtypes(2);
  check_dtypes(5000);
  check_control();
  check_derivatives();
  std::cout << "checked " + std::to_string(checked) + " on " + std::to_string(size()) + '\n';
}
