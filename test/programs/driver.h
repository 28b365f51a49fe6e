// What generated programs share: their structs, and how they draw arguments and show results.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <graph/graph.hpp>
#include <iostream>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

using graph::Tensor;
using graph::TensorList;

struct Record {
  int count;
  Tensor value;
};

struct Nest {
  Record inner;
  double weight;
  std::uint8_t tag;
};

template <class Integer>
struct Tally {
  ~Tally() {
    total = total % 100 * 2 + 1;
    graph::print("tally", total);
  }
  Integer& total;
};

namespace driver {

inline std::uint64_t state = 0;

/// A multiple of a quarter, from -3 to 7.
inline double small() {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<double>((state >> 33U) % 41) / 4 - 3;
}

template <class T, class Visit>
void for_each_leaf(T& object, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  const auto each = [&](auto&... members) { (for_each_leaf(members, visit), ...); };
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<Plain, Tensor> || std::is_same_v<Plain, TensorList>) {
    visit(object);
  } else if constexpr (std::is_same_v<Plain, Record>) {
    each(object.count, object.value);
  } else if constexpr (std::is_same_v<Plain, Nest>) {
    each(object.inner, object.weight, object.tag);
  } else if constexpr (requires { object.begin(); }) {
    for (auto& element : object) each(element);
  } else {
    std::apply(each, object);
  }
}

struct Redraw {
  void operator()(bool& flag) const { flag = small() > 2; }
  void operator()(float& number) const { number = static_cast<float>(small()); }
  void operator()(double& number) const { number = small(); }
  template <class Integer>
  void operator()(Integer& number) const {
    number = static_cast<Integer>(static_cast<int>(small()));
  }
  void operator()(Tensor& tensor) const {
    std::vector<int> elements(tensor.size());
    std::ranges::for_each(elements, *this);
    tensor = graph::tensor(elements, tensor.shape());
  }
  void operator()(TensorList& list) const {
    if (list.empty()) return;
    Tensor next = list.front();
    list.clear();
    for (int left = static_cast<int>(small()); left > 0; left -= 2) {
      (*this)(next);
      list.push_back(next);
    }
  }
};

struct Show {
  void operator()(const Tensor& tensor) const { std::cout << ' ' << tensor.dtype() << ' ' << tensor; }
  void operator()(const TensorList& list) const {
    std::cout << " list of " << list.size();
    for (const Tensor& tensor : list) (*this)(tensor);
  }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(Number number) const {
    std::cout << ' ' << +number;
  }
};

/// An object of the same structure and shapes, with other values.
template <class T>
T drawn(T object) {
  for_each_leaf(object, Redraw{});
  return object;
}

template <class T>
void show(const char* name, const T& object) {
  const auto usual = std::cout.precision(12);
  std::cout << name;
  for_each_leaf(object, Show{});
  std::cout << '\n';
  std::cout.precision(usual);
}

/// What follows ` // ` is not compared: in a graph, an error's text starts with a file and line.
inline void show_exception() {
  try {
    throw;
  } catch (const graph::InternalError& error) {
    std::cerr << "InternalError: " << error.what() << '\n';
    std::_Exit(1);
  } catch (const graph::Error& error) {
    const std::string_view text = error.what();
    std::cout << "threw graph::Error // " << text.substr(0, text.find('\n')) << '\n';
  } catch (const std::exception& error) {
    graph::print("threw", typeid(error).name(), error.what());
  } catch (int code) {
    graph::print("threw", code);
  }
}

/// Runs the programs from the one that the first argument numbers.
inline void run(const std::vector<void (*)()>& programs, int argc, char** argv) {
  for (std::size_t next = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 0; next < programs.size(); ++next) {
    std::cout << "\n#program\n" << std::flush;
    programs[next]();
  }
}

}  // namespace driver
