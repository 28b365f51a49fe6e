// A swap of the caller's maps copies their values, so an iterator would stay behind.
#include <graph/graph.hpp>
#include <iostream>
#include <map>

[[graph::function]] double f(std::map<int, double>& a, std::map<int, double>& b) {
  const auto entry = a.begin();
  a.swap(b);  // fails: a pointer or an iterator could not follow
  return entry->second;
}

int main() {
  std::map<int, double> a{{0, 1}}, b{{0, 2}};
  try {
    graph::print(f(a, b));
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
