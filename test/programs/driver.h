// Runs the programs of one source file, and reports their exceptions.
#include <algorithm>
#include <array>
#include <bitset>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <graph/graph.hpp>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <list>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

using graph::Tensor;
using graph::TensorList;

namespace driver {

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

/// Runs the programs that the arguments number, or else all.
inline void run(const std::vector<void (*)()>& programs, int argc, char** argv) {
  for (int next = 0; next < (argc > 1 ? argc - 1 : std::ssize(programs)); ++next) {
    std::cout << "\n#program\n" << std::flush;
    programs.at(argc > 1 ? std::atoi(argv[next + 1]) : next)();
  }
}

}  // namespace driver
