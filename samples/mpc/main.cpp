// Model predictive control of a pole on a cart. Each tick improves a plan of forces by iterated LQR, and applies the
// first.
#include <Eigen/Dense>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <graph/eigen.hpp>
#include <graph/graph.hpp>
#include <iostream>
#include <span>
#include <variant>
#include <vector>

using graph::f64, graph::from_eigen, graph::Tensor;

// A state is the cart's position, the pole's angle from upright, and their rates.
struct CartPole {
  double cart_mass = 1, pole_mass = 0.2, length = 0.5, gravity = 9.81, tick = 0.05;

  Tensor step(const Tensor& state, const Tensor& force) const {
    const Tensor sine = sin(state[1]), cosine = cos(state[1]), turning = state[3];
    const Tensor push = (force + pole_mass * sine * (length * square(turning) - gravity * cosine)) /
                        (cart_mass + pole_mass * square(sine));
    const Tensor speed = state[2] + tick * push, rate = turning + tick * (gravity * sine - push * cosine) / length;
    return graph::stack({state[0] + tick * speed, state[1] + tick * rate, speed, rate});
  }
};

struct Hold {
  double position;
};
struct Cruise {
  double speed;
};
using Goal = std::variant<Hold, Cruise>;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

class Controller {
 public:
  Goal goal = Hold{0};

  // Shifts the plan by a tick, improves it for this state, and returns the force to apply now.
  [[graph::function]] double control(const Eigen::Vector4d& measured, std::span<double> plan) {
    std::shift_left(plan.begin(), plan.end(), 1);
    const Tensor start = from_eigen(measured);
    Tensor feedback = graph::zeros({kHorizon, 5}, f64), states = graph::zeros({kHorizon + 1, 4}, f64);
    double cost = roll_out(start, feedback, 0, states, plan);
    for (int round = 0; round < 10; ++round) {
      feedback = solve_backwards(states, plan);
      const double before = cost;
      for (int halvings = 0; halvings < 7 && cost == before; ++halvings) {
        std::array<double, kHorizon> forces{};
        std::ranges::copy(plan, forces.begin());
        Tensor tried = states;
        const double tried_cost = roll_out(start, feedback, 1.0 / (1 << halvings), tried, forces);
        if (tried_cost >= cost) continue;
        cost = tried_cost;
        states = tried;
        std::ranges::copy(forces, plan.begin());
      }
      if (cost > 0.999 * before) break;
    }
    expected_ = graph::to_eigen<Eigen::Vector4d>(states[1]);
    return plan.front();
  }

  const Eigen::Vector4d& expected() const { return expected_; }

  static constexpr int kHorizon = 30;

 private:
  Tensor error(const Tensor& state) const {
    return std::visit(
        Overloaded{[&](const Hold& hold) { return state - graph::tensor({hold.position, 0., 0., 0.}); },
                   [&](const Cruise& cruise) { return state - graph::tensor({0., 0., cruise.speed, 0.}); }},
        goal);
  }

  // Cruising cares about no position.
  Tensor penalty(const Tensor& state) const {
    Tensor weights = from_eigen(weights_);
    if (std::holds_alternative<Cruise>(goal)) weights[0] = 0;
    return sum(weights * square(error(state))) / 2;
  }

  // Follows the plan, corrected by a step along the feedback. Overwrites the states and forces, and returns their cost.
  double roll_out(Tensor state, const Tensor& feedback, double step, Tensor& states, std::span<double> forces) const {
    double cost = 0;
    for (int t = 0; t < kHorizon; ++t) {
      const Tensor change = step * feedback[t][4] + dot(slice(feedback[t], 0, 0, 4), state - states[t]);
      forces[t] = std::clamp(forces[t] + change.item<double>(), -force_limit_, force_limit_);
      states[t] = state;
      state = model_.step(state, forces[t]);
      cost += penalty(state).item<double>() + effort_ * forces[t] * forces[t] / 2;
    }
    states[kHorizon] = state;
    return cost;
  }

  // The Riccati recursion around the plan. Each row has the gains on the state, and then the change of the force.
  Tensor solve_backwards(const Tensor& states, std::span<const double> forces) const {
    const auto cost = [&](const Tensor& state) { return penalty(state); };
    const auto step = [&](const Tensor& both) { return model_.step(slice(both, 0, 0, 4), both[4]); };
    Tensor feedback = graph::zeros({kHorizon, 5}, f64);
    Tensor slope = graph::grad(cost, states[kHorizon]), bowl = graph::hessian(cost, states[kHorizon]);
    for (int t = kHorizon - 1; t >= 0; --t) {
      const Tensor jacobian = graph::jacobian(step, graph::concat({states[t], graph::tensor({forces[t]})}));
      const Tensor first = matmul(slope, jacobian), second = matmul(transpose(jacobian), matmul(bowl, jacobian));
      const Tensor cross = slice(second[4], 0, 0, 4), stiffness = second[4][4] + effort_;
      const Tensor change = -(first[4] + effort_ * forces[t]) / stiffness;
      feedback[t] = graph::concat({-cross / stiffness, reshape(change, {1})});
      slope = graph::grad(cost, states[t]) + slice(first, 0, 0, 4) + cross * change;
      bowl = graph::hessian(cost, states[t]) + slice(slice(second, 0, 0, 4), 1, 0, 4) - outer(cross, cross) / stiffness;
    }
    return feedback;
  }

  CartPole model_;
  Eigen::Vector4d weights_{4, 20, 1, 0.5}, expected_ = Eigen::Vector4d::Zero();
  double effort_ = 0.02, force_limit_ = 15;
};

int main(int argc, char** argv) {
  char* rest = nullptr;
  const double angle = argc > 1 ? std::strtod(argv[1], &rest) : 0.3;
  if (argc > 2 || (argc == 2 && (rest == argv[1] || *rest != '\0')) || !(std::abs(angle) <= 0.6)) {
    std::cerr << "usage: mpc [ANGLE], the pole's first tilt in radians, from -0.6 to 0.6\n";
    return 2;
  }
  // The real pole is heavier than the controller thinks.
  const CartPole plant{.pole_mass = 0.25};
  Controller controller;
  Eigen::Vector4d state(0, angle, 0, 0);
  std::vector<double> plan(Controller::kHorizon);
  const auto drive = [&](const char* name, const Goal& goal) {
    controller.goal = goal;
    double surprise = 0;
    for (int tick = 0; tick < 100; ++tick) {
      state = graph::to_eigen<Eigen::Vector4d>(plant.step(from_eigen(state), controller.control(state, plan)));
      surprise = std::max(surprise, (state - controller.expected()).norm());
    }
    graph::print(name, round(from_eigen(state) * 1000) / 1000 + 0.0);
    graph::print("  largest surprise:", std::round(surprise * 1000) / 1000);
  };
  drive("balanced:", Hold{0});
  drive("moved:", Hold{2});
  drive("cruising:", Cruise{-0.5});
}
