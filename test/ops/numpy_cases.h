// The cases of numpy_values.txt, whose format case_text.py describes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "modes.h"

namespace graph::testing {

/// A case's arguments by kind, each kind in order.
struct Arguments {
  Tensors tensors;
  std::vector<std::int64_t> integers;
  std::optional<DType> dtype;
};

struct Expected {
  DType dtype;
  Shape shape;
  bool weak;
  Tensor elements;             ///< Empty when there is a digest.
  std::vector<double> digest;  ///< Weighted sums of the elements.
};

struct NumpyCase {
  std::string line, op;
  Arguments arguments;
  std::vector<Expected> results;
};

std::vector<NumpyCase> read_cases(const std::string& path);
const std::vector<NumpyCase>& numpy_cases();

/// How a result differs from what is expected of the op, or "" when it does not.
std::string mismatch(const std::string& op, const Tensor& result, const Expected& expected);

/// How to call each op that a case can name.
using OpCalls = std::map<std::string, std::function<Tensors(const Arguments&)>>;
const OpCalls& op_calls();

void check_cases(const std::string& mode, std::span<const NumpyCase> rest, const OpCalls& calls);

/// The names of the functions that a header declares outside `detail`.
std::set<std::string> declared_ops(const std::string& path);

}  // namespace graph::testing
