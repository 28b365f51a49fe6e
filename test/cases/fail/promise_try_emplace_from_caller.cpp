// The caller's string must not end up empty when the key is there already.
#include <graph/graph.hpp>
#include <iostream>
#include <map>
#include <string>
#include <utility>

[[graph::function]] int f(std::string& name) {
  std::map<int, std::string> names{{0, "first"}};
  names.try_emplace(0, std::move(name));  // fails: only if the key is new
  return static_cast<int>(names.size());
}

int main() {
  std::string name = "second";
  try {
    graph::print(f(name), name);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
