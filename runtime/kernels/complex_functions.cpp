#include "kernels/complex_functions.h"

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>

namespace graph::kernels {
namespace {

template <class T>
using Function = std::complex<T> (*)(std::complex<T>, std::complex<T>);

struct Entry {
  /// A function of one argument is given it twice.
  template <class Generic>
  constexpr Entry(std::string_view function, std::size_t count, Generic generic)
      : name(function), arguments(count), for_f32(generic), for_f64(generic) {}

  std::string_view name;
  std::size_t arguments;
  Function<float> for_f32;
  Function<double> for_f64;
};

constexpr std::array<Entry, 18> kEntries{{
    {"cmul", 2, [](auto a, auto b) { return a * b; }},
    {"cdiv", 2, [](auto a, auto b) { return a / b; }},
    {"cpow", 2, [](auto a, auto b) { return std::pow(a, b); }},
    {"csqrt", 1, [](auto z, auto) { return std::sqrt(z); }},
    {"cexp", 1, [](auto z, auto) { return std::exp(z); }},
    {"clog", 1, [](auto z, auto) { return std::log(z); }},
    {"csin", 1, [](auto z, auto) { return std::sin(z); }},
    {"ccos", 1, [](auto z, auto) { return std::cos(z); }},
    {"ctan", 1, [](auto z, auto) { return std::tan(z); }},
    {"csinh", 1, [](auto z, auto) { return std::sinh(z); }},
    {"ccosh", 1, [](auto z, auto) { return std::cosh(z); }},
    {"ctanh", 1, [](auto z, auto) { return std::tanh(z); }},
    {"casin", 1, [](auto z, auto) { return std::asin(z); }},
    {"cacos", 1, [](auto z, auto) { return std::acos(z); }},
    {"catan", 1, [](auto z, auto) { return std::atan(z); }},
    {"casinh", 1, [](auto z, auto) { return std::asinh(z); }},
    {"cacosh", 1, [](auto z, auto) { return std::acosh(z); }},
    {"catanh", 1, [](auto z, auto) { return std::atanh(z); }},
}};

template <class T>
void fill(Function<T> function, bool is_imaginary, std::span<const detail::Array> operands, detail::Array& output) {
  for (std::int64_t i = 0; i < output.size(); ++i) {
    const auto part = [&](std::size_t which) { return operands[which].as<T>()[operands[which].size() == 1 ? 0 : i]; };
    const std::size_t last = operands.size() - 1;
    const std::complex<T> result = function({part(0), part(1)}, {part(last - 1), part(last)});
    output.as_mutable<T>()[i] = is_imaginary ? result.imag() : result.real();
  }
}

}  // namespace

std::optional<ComplexPart> find_complex_part(std::string_view name) {
  const bool is_imaginary = name.ends_with("_imag");
  if (!is_imaginary && !name.ends_with("_real")) return std::nullopt;
  const auto* entry = std::ranges::find(kEntries, name.substr(0, name.rfind('_')), &Entry::name);
  if (entry == kEntries.end()) return std::nullopt;
  return ComplexPart{entry->name, is_imaginary, 2 * entry->arguments};
}

detail::Array compute(const ComplexPart& part, std::span<const detail::Array> operands, const Shape& shape) {
  const Entry& entry = *std::ranges::find(kEntries, part.function, &Entry::name);
  detail::Array output(operands.front().dtype(), shape);
  if (output.dtype() == f32) {
    fill(entry.for_f32, part.is_imaginary, operands, output);
  } else {
    fill(entry.for_f64, part.is_imaginary, operands, output);
  }
  return output;
}

}  // namespace graph::kernels
