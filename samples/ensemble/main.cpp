// Integrates Robertson's stiff reaction for many rate constants, and plots the concentrations. The solver is written
// for one system. Under `vmap`, each takes its own steps.
//
//   ensemble PLOT.svg [SYSTEMS]
#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <graph/graph.hpp>
#include <iostream>
#include <string_view>

using graph::f64, graph::Tensor;

constexpr int kSamples = 37, kSamplesInDecade = 4, kFirstDecade = -4, kCurves = 40;

Tensor reaction(const Tensor& y, const Tensor& rates) {
  const Tensor slow = rates[0] * y[0], back = rates[1] * y[1] * y[2], fast = rates[2] * square(y[1]);
  return graph::stack({back - slow, slow - back - fast, fast});
}

struct State {
  Tensor y, time, step, tries;
};

// A Rosenbrock method of order 2, whose steps adapt to an error estimate of order 1.
State advanced(State state, const Tensor& rates, double until) {
  constexpr double kGamma = 1.7071067811865475;
  const auto slope = [&](const Tensor& y) { return reaction(y, rates); };
  for (; state.time < until; state.tries += 1) {
    const Tensor h = minimum(state.step, until - state.time);
    const Tensor matrix = graph::eye(3, f64) - kGamma * h * graph::jacobian(slope, state.y);
    const Tensor first = solve(matrix, slope(state.y)), second = solve(matrix, slope(state.y + h * first) - 2 * first);
    const Tensor error = max(abs(h * (first + second) / 2) / (1e-9 + 1e-3 * abs(state.y)));
    if (error <= 1) {
      state.y += h * (1.5 * first + 0.5 * second);
      state.time += h;
    }
    state.step = h * clip(0.9 / sqrt(error + 1e-9), 0.2, 5);
  }
  return state;
}

[[graph::function]] State advance_all(const State& states, const Tensor& rates, double until) {
  return graph::vmap([&](const State& state, const Tensor& own) { return advanced(state, own, until); }, states, rates);
}

// The history's axes are time, system and species.
void plot(std::ostream& out, const Tensor& history) {
  constexpr int kLeft = 50, kTop = 30, kWidth = 720, kHeight = 400, kDecades = (kSamples - 1) / kSamplesInDecade;
  out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 480' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='800' height='480' fill='white'/>\n<g transform='translate(" << kLeft << ' ' << kTop << ")'>\n"
      << "<path d='M0 0V" << kHeight << 'H' << kWidth << "' fill='none' stroke='black'/>\n"
      << "<text x='-20' y='5'>1</text><text x='-20' y='" << kHeight << "'>0</text>\n";
  for (int decade = 0; decade <= kDecades; ++decade) {
    out << "<text text-anchor='middle' y='" << kHeight + 20 << "' x='" << decade * kWidth / kDecades << "'>1e"
        << kFirstDecade + decade << " s</text>\n";
  }
  const struct {
    const char *label, *colour;
    double scale;
  } species[] = {{"A", "#1e5aaa", 1}, {"B, times 10,000", "#b41428", 1e4}, {"C", "#1e8246", 1}};
  for (int kind = 0; kind < 3; ++kind) {
    const auto& [label, colour, scale] = species[kind];
    out << "<text x='20' y='" << 150 + 20 * kind << "' fill='" << colour << "'>" << label << "</text>\n";
    for (int system = 0; system < std::min<std::int64_t>(kCurves, history.shape(1)); ++system) {
      out << "<polyline fill='none' opacity='0.4' stroke='" << colour << "' points='";
      for (int sample = 0; sample < kSamples; ++sample) {
        out << sample * kWidth / (kSamples - 1) << ','
            << kHeight * (1 - scale * history(sample, system, kind).item<double>()) << ' ';
      }
      out << "'/>\n";
    }
  }
  out << "</g>\n</svg>\n";
}

int main(int argc, char** argv) {
  int count = 10'000;
  const std::string_view given = argc == 3 ? argv[2] : "10000";
  const auto [end, failure] = std::from_chars(given.begin(), given.end(), count);
  if (argc < 2 || argc > 3 || failure != std::errc() || end != given.end() || count < 1 || count > 1'000'000) {
    std::cerr << "usage: ensemble PLOT.svg [SYSTEMS], with 1 to 1000000 systems; the default is 10000\n";
    return 2;
  }
  // The first system has Robertson's own constants.
  graph::Generator random(1);
  Tensor rates = exp(astype(normal(random, {count, 3}), f64) * 0.4);
  rates[0] = 1;
  rates *= graph::tensor({0.04, 1e4, 3e7});

  const Tensor zeros = graph::zeros({count}, f64);
  State states{expand_dims(zeros, 1) + graph::tensor({1., 0., 0.}), zeros, zeros + 1e-6, zeros};
  graph::TensorList history;
  for (int sample = 0; sample < kSamples; ++sample) {
    states = advance_all(states, rates, std::pow(10, kFirstDecade + 1. * sample / kSamplesInDecade));
    history.push_back(states.y);
  }
  graph::print("first system:", states.y[0]);
  graph::print("fewest and most steps:", min(states.tries), max(states.tries));

  std::ofstream file(argv[1]);
  plot(file, stack(history));
  if (!file.flush()) {
    std::cerr << "ensemble: cannot write " << argv[1] << '\n';
    return 1;
  }
}
