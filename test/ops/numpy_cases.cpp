#include "numpy_cases.h"

#include <cmath>
#include <fstream>
#include <iomanip>
#include <set>

#include "kernels/domain.h"

namespace graph::testing {
namespace {

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : {boolean, u8, i32, u32, i64, u64, f32, f64}) {
    if (dtype_name(dtype) == name) return dtype;
  }
  return std::nullopt;
}

template <class T>
std::vector<T> parse_list(const std::string& list) {
  std::vector<T> numbers;
  std::istringstream in(list);
  for (std::string item; std::getline(in, item, ',');) {
    if constexpr (std::is_floating_point_v<T>) {
      numbers.push_back(static_cast<T>(std::strtod(item.c_str(), nullptr)));
    } else {
      numbers.push_back(static_cast<T>(std::stoull(item)));
    }
  }
  return numbers;
}

template <class T>
std::vector<T> pattern(std::int64_t size, int seed) {
  std::vector<T> elements;
  for (std::int64_t i = 0; i < size; ++i) {
    std::int64_t k = (i * i % 1009 * 7 + i * 13 + std::int64_t{seed} * 29) % 41;
    if (std::is_same_v<T, bool>) {
      k = k % 3 == 0 || seed >= 100 ? 1 : 0;
    } else if (seed >= 100) {
      k += 1;
    } else if (std::is_signed_v<T>) {
      k -= 20;
    }
    elements.push_back(std::is_floating_point_v<T> ? static_cast<T>(static_cast<double>(k) / 4) : static_cast<T>(k));
  }
  return elements;
}

Expected parse_tensor(std::string word) {
  const bool weak = word.starts_with('~');
  if (weak) word.erase(0, 1);
  const std::size_t open = word.find('['), close = word.find(']');
  Expected parsed{dtype_named(word.substr(0, open)).value(),
                  parse_list<std::int64_t>(word.substr(open + 1, close - open - 1)),
                  weak,
                  {},
                  {}};
  const char form = word.at(close + 1);
  const std::string rest = word.substr(close + 2);
  if (form == '#') {
    parsed.digest = parse_list<double>(rest);
    return parsed;
  }
  kernels::with_dtype_in<ir::kAnyDType>(parsed.dtype, [&]<class T>(T) {
    parsed.elements =
        tensor(form == '@' ? pattern<T>(parsed.shape.elements(), std::stoi(rest)) : parse_list<T>(rest), parsed.shape);
  });
  detail::raw_contents(parsed.elements).weak = weak;
  return parsed;
}

NumpyCase parse_case(const std::string& line) {
  NumpyCase parsed;
  parsed.line = line;
  std::istringstream in(line);
  in >> parsed.op;
  std::string word;
  while (in >> word && word != "->") {
    if (word.find('[') != std::string::npos) {
      parsed.arguments.tensors.push_back(parse_tensor(word).elements);
    } else if (dtype_named(word)) {
      parsed.arguments.dtype = dtype_named(word);
    } else {
      parsed.arguments.integers.push_back(std::stoll(word));
    }
  }
  while (in >> word) parsed.results.push_back(parse_tensor(word));
  return parsed;
}

/// Errors are relative to the result, except in ops that subtract rounded numbers of about this size.
double cancelled_magnitude(const std::string& op) {
  static const std::set<std::string> kCancelling{"linspace", "logsumexp", "log_softmax", "solve", "cholesky"};
  return kCancelling.contains(op) ? 0.1 : 1e-300;
}

double tolerance(DType dtype) {
  if (!is_floating(dtype)) return 0;
  return dtype == f32 ? 3e-6 : 1e-13;
}

std::string differ(const char* what, std::size_t index, double actual, double expected) {
  std::ostringstream out;
  out << std::setprecision(17) << what << ' ' << index << " is " << actual << ", not " << expected;
  return out.str();
}

std::string digest_mismatch(const Tensor& result, const std::vector<double>& expected) {
  const std::vector<double> elements = result.to_vector<double>();
  std::vector<double> sums(expected.size()), magnitudes(expected.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const double term = elements[i] * static_cast<double>(1 + i % 7);
    sums[i % sums.size()] += term;
    magnitudes[i % sums.size()] += std::fabs(term);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const bool close =
        std::isfinite(sums[i]) && std::fabs(sums[i] - expected[i]) <= tolerance(result.dtype()) * magnitudes[i];
    if (!close) return differ("digest", i, sums[i], expected[i]);
  }
  return "";
}

std::string float_mismatch(const Tensor& result, const Tensor& wanted, double floor) {
  const std::vector<double> actual = result.to_vector<double>(), expected = wanted.to_vector<double>();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i], e = expected[i];
    const bool close = std::isfinite(e) ? std::fabs(a - e) <= tolerance(result.dtype()) * (std::fabs(e) + floor)
                                        : a == e || (std::isnan(a) && std::isnan(e));
    if (!close) return differ("element", i, a, e);
  }
  return "";
}

/// Runs the cases as one graph, since a compilation costs more than a case.
Tensors run_together(const std::string& mode, std::span<const NumpyCase> cases, const OpCalls& calls) {
  Tensors inputs;
  for (const NumpyCase& each : cases) {
    inputs.insert(inputs.end(), each.arguments.tensors.begin(), each.arguments.tensors.end());
  }
  const auto body = [&](const Tensors& staged) {
    Tensors results;
    auto next = staged.begin();
    for (const NumpyCase& each : cases) {
      const auto first = std::exchange(next, next + std::ssize(each.arguments.tensors));
      const Arguments arguments{{first, next}, each.arguments.integers, each.arguments.dtype};
      for (const Tensor& result : calls.at(each.op)(arguments)) results.push_back(result);
    }
    return results;
  };
  return run(mode, body, inputs);
}

}  // namespace

std::vector<NumpyCase> read_cases(const std::string& path) {
  std::vector<NumpyCase> cases;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) cases.push_back(parse_case(line));
  return cases;
}

const std::vector<NumpyCase>& numpy_cases() {
  static const std::vector<NumpyCase> kCases = read_cases("numpy_values.txt");
  return kCases;
}

std::string mismatch(const std::string& op, const Tensor& result, const Expected& expected) {
  if (result.dtype() != expected.dtype || result.shape() != expected.shape || is_weak(result) != expected.weak) {
    return "the type is " + text(is_weak(result) ? "~" : "") + text(result.dtype()) + text(result.shape());
  }
  if (!expected.digest.empty()) return digest_mismatch(result, expected.digest);
  if (is_floating(result.dtype())) return float_mismatch(result, expected.elements, cancelled_magnitude(op));
  return detail::read(result).array.identical(detail::read(expected.elements).array) ? ""
                                                                                     : "the result is " + text(result);
}

void check_cases(const std::string& mode, std::span<const NumpyCase> rest, const OpCalls& calls) {
  constexpr std::size_t kCasesPerGraph = 16;
  REQUIRE_FALSE(rest.empty());
  while (!rest.empty()) {
    const std::span<const NumpyCase> batch = rest.first(std::min(kCasesPerGraph, rest.size()));
    rest = rest.subspan(batch.size());
    INFO(mode << ", in the graph that starts with " << batch.front().op);
    const Tensors results = run_together(mode, batch, calls);
    std::size_t next = 0;
    for (const NumpyCase& each : batch) {
      INFO(each.line);
      for (const Expected& expected : each.results) {
        const std::string difference = mismatch(each.op, results.at(next++), expected);
        INFO(difference);
        CHECK(difference.empty());
      }
    }
    CHECK(next == results.size());
  }
}

std::set<std::string> declared_ops(const std::string& path) {
  std::set<std::string> names;
  std::ifstream header(path);
  bool in_detail = false;
  for (std::string line; std::getline(header, line);) {
    if (line.find("namespace detail") != std::string::npos) in_detail = !in_detail;
    const std::size_t open = line.find('(');
    if (in_detail || open == std::string::npos || std::isalpha(line.front()) == 0) continue;
    const std::size_t start = line.rfind(' ', open) + 1;
    names.insert(line.substr(start, open - start));
  }
  return names;
}

}  // namespace graph::testing
