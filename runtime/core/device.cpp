#include "graph/device.hpp"

#include <ostream>

namespace graph {

std::ostream& operator<<(std::ostream& out, Device device) { return out << (device == cpu ? "cpu" : "cuda"); }

}  // namespace graph
