// Saves the graph of the filter, for `graphlift_compile`.
#include <iostream>

#include "filter.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: save_filter FILE\n";
    return 2;
  }
  Filter filter;
  graph::trace(&Filter::tick, filter, graph::zeros({Filter::kReadings}, graph::f64)).save(argv[1]);
}
