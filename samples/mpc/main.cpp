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

  // Takes a batch too: states along the first axis, and a force for each.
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
  // How far a state is from the goal. Cruising cares about no position.
  Tensor error(const Tensor& state) const {
    return std::visit(
        Overloaded{[&](const Hold& hold) { return state - graph::tensor({hold.position, 0., 0., 0.}); },
                   [&](const Cruise& cruise) { return state - graph::tensor({0., 0., cruise.speed, 0.}); }},
        goal);
  }

  Tensor weights() const {
    Tensor all = from_eigen(weights_);
    if (std::holds_alternative<Cruise>(goal)) all[0] = 0;
    return all;
  }

  // Follows the plan, corrected by a step along the feedback. Overwrites the states and forces, and returns their cost.
  double roll_out(Tensor state, const Tensor& feedback, double step, Tensor& states, std::span<double> forces) const {
    double cost = 0;
    for (int t = 0; t < kHorizon; ++t) {
      const Tensor change = step * feedback[t][4] + dot(slice(feedback[t], 0, 0, 4), state - states[t]);
      forces[t] = std::clamp(forces[t] + change.item<double>(), -force_limit_, force_limit_);
      states[t] = state;
      state = model_.step(state, forces[t]);
      cost += sum(weights() * square(error(state))).item<double>() + effort_ * forces[t] * forces[t];
    }
    states[kHorizon] = state;
    return cost;
  }

  // The Riccati recursion around the plan. Each row has the gains on the state, and then the change of the force.
  Tensor solve_backwards(const Tensor& states, std::span<const double> forces) const {
    constexpr double kNudge = 1e-5;
    const Tensor nudges = kNudge * graph::eye(5, f64), curvature = weights() * graph::eye(4, f64);
    Tensor feedback = graph::zeros({kHorizon, 5}, f64);
    Tensor slope = weights() * error(states[kHorizon]), bowl = curvature;
    for (int t = kHorizon - 1; t >= 0; --t) {
      const auto nudged = [&](double sign) {
        return model_.step(expand_dims(states[t], 1) + sign * slice(nudges, 0, 0, 4), forces[t] + sign * nudges[4]);
      };
      const Tensor jacobian = (nudged(1) - nudged(-1)) / (2 * kNudge);
      const Tensor first = matmul(slope, jacobian), second = matmul(transpose(jacobian), matmul(bowl, jacobian));
      const Tensor cross = slice(second[4], 0, 0, 4), stiffness = second[4][4] + effort_;
      const Tensor change = -(first[4] + effort_ * forces[t]) / stiffness;
      feedback[t] = graph::concat({-cross / stiffness, reshape(change, {1})});
      slope = weights() * error(states[t]) + slice(first, 0, 0, 4) + cross * change;
      bowl = curvature + slice(slice(second, 0, 0, 4), 1, 0, 4) - outer(cross, cross) / stiffness;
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
