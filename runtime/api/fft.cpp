#include "graph/fft.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "operands/complex.h"
#include "operands/fourier.h"
#include "operands/promote.h"

namespace graph::fft {

using namespace ops;

namespace {

/// Without a list, the last `count`.
std::vector<int> resolved_axes(const char* op, const Axes& axes, const Dims& shape, std::size_t count) {
  std::vector<int> all;
  for (std::size_t i = 0; i < (axes.are_all() ? count : axes.listed().size()); ++i) {
    const std::int64_t given = axes.are_all() ? static_cast<std::int64_t>(i - count) : axes.listed()[i];
    const int axis = detail::resolve_axis(op, given, shape);
    if (std::ranges::count(all, axis) > 0)
      raise(op, ": axes ", axes.listed(), " name an axis of shape ", shape, " twice");
    all.push_back(axis);
  }
  return all;
}

struct Transform {
  Tensor along(const Tensor& x, Setting<HostInt> n, std::int64_t axis) const {
    if (n.is_given() && n.value_or(0) == -1) raise(op, ": cannot transform -1 points");
    return over(x, n.is_given() ? Axes(n.value_or(0)) : Axes(none), axis);
  }

  Tensor over(const Tensor& tensor, const Axes& lengths, const Axes& listed) const {
    if (is_split(tensor)) return map_cases(tensor, [&](const Tensor& each) { return over(each, lengths, listed); });
    if (norm != "backward" && norm != "forward" && norm != "ortho") {
      raise(op, R"(: the norm must be "backward", "forward" or "ortho", but is ")", norm, '"');
    }
    const Operand given = as_floating(read(tensor, op));
    const std::vector<int> axes =
        resolved_axes(op, listed, shape(given), lengths.are_all() ? rank(given) : lengths.listed().size());
    if (!lengths.are_all() && lengths.listed().size() != axes.size()) {
      raise(op, ": got ", lengths.listed().size(), " lengths for ", axes.size(), " axes of shape ", shape(given));
    }
    if (kind == Fourier::from_real) require_real(op, given);
    if (axes.empty() && (kind == Fourier::from_real || kind == Fourier::to_real)) {
      raise(op, ": needs an axis, but got none of shape ", shape(given));
    }
    Operand x = cast(
        given, kind == Fourier::from_real ? detail::computed_as(dtype(given)) : detail::complex_dtype(dtype(given)));
    if (is_mirrored) x = conjugate(x);
    Operand points = constant(1, f64);
    // The last axis is the one whose signal may be real, so it comes first on the way from that and last on the way
    // back.
    for (std::size_t step = 0; step < axes.size(); ++step) {
      const std::size_t i = kind == Fourier::to_real ? step : axes.size() - 1 - step;
      const Fourier own = i + 1 == axes.size() ? kind : is_inverse() ? Fourier::inverse : Fourier::forward;
      const Dim length =
          length_of(own, shape(given), axes[i], lengths.are_all() ? std::nullopt : std::optional(lengths.listed()[i]));
      const Dim kept = own == Fourier::to_real ? half_spectrum(length) : length;
      x = fourier(own, resize(x, detail::with_dimension(shape(x), axes[i], kept)), axes[i], length);
      points = map(Op::multiply, points, value_of(length, f64));
    }
    return result(scaled(is_mirrored ? conjugate(x) : x, points), given.weak);
  }

  bool is_inverse() const { return kind == Fourier::inverse || kind == Fourier::to_real; }

  Dim length_of(Fourier own, const Dims& whole, int axis, std::optional<std::int64_t> wanted) const {
    Dim length = wanted && *wanted != -1 ? given_size(*wanted) : whole[axis];
    if (own == Fourier::to_real && !wanted) length = combined(Op::multiply, combined(Op::subtract, length, 1), 2);
    require_sizes(is_less(0, length), op, ": cannot transform ", length, " points on axis ", axis, " of shape ", whole);
    require_valid(op, detail::with_dimension(whole, axis, length));
    return length;
  }

  Operand scaled(const Operand& x, const Operand& points) const {
    if (norm == (is_inverse() != is_mirrored ? "forward" : "backward")) return x;
    return map(Op::divide, x, cast(norm == "ortho" ? map(Op::sqrt, points) : points, detail::real_dtype(dtype(x))));
  }

  const char* op;
  Fourier kind;
  std::string_view norm;
  /// The primitive runs on the conjugate, which makes it go the other way.
  bool is_mirrored = false;
};

Tensor frequencies(const char* op, bool is_halved, HostInt n, const Tensor& d, DType dtype) {
  if (is_split(d)) return by_case(frequencies, op, is_halved, n, d, dtype);
  if (!is_floating(dtype) || is_complex(dtype)) raise(op, ": the dtype must be a real floating one, not ", dtype);
  const Dim length = given_size(n);
  require_sizes(is_less(0, length), op, ": there are no frequencies for ", length, " points");
  require_valid(op, {length});
  const Operand spacing = scalar(op, "the spacing", read(d, op));
  require_real(op, spacing);
  const Operand count = value_of(length, f64);
  Operand cycles = iota(is_halved ? half_spectrum(length) : length, f64);
  if (!is_halved)
    cycles = select(map(Op::less, map(Op::add, cycles, cycles), count), cycles, map(Op::subtract, cycles, count));
  const Operand lowest = map(Op::divide, constant(1, f64), map(Op::multiply, count, cast(spacing, f64)));
  return result(cast(map(Op::multiply, cycles, lowest), dtype), false);
}

Tensor shifted(const char* op, bool goes_back, const Tensor& tensor, const Axes& axes) {
  if (is_split(tensor))
    return map_cases(tensor, [&](const Tensor& each) { return shifted(op, goes_back, each, axes); });
  Operand x = read(tensor, op);
  const bool weak = x.weak;
  for (const int axis : resolved_axes(op, axes, shape(x), rank(x))) {
    const Dim size = shape(x)[axis], first = combined(Op::divide, combined(Op::add, size, goes_back ? 0 : 1), 2);
    const Operand moved = map(Op::add, iota(size, i64), value_of(first)), end = value_of(size);
    x = apply(Op::gather, {.axis = axis}, x, select(map(Op::less, moved, end), moved, map(Op::subtract, moved, end)));
  }
  return result(x, weak);
}

}  // namespace

Tensor fft(const Tensor& x, Setting<HostInt> n, HostInt axis, std::string_view norm) {
  return Transform{"fft", Fourier::forward, norm}.along(x, n, axis);
}

Tensor ifft(const Tensor& x, Setting<HostInt> n, HostInt axis, std::string_view norm) {
  return Transform{"ifft", Fourier::inverse, norm}.along(x, n, axis);
}

Tensor rfft(const Tensor& x, Setting<HostInt> n, HostInt axis, std::string_view norm) {
  return Transform{"rfft", Fourier::from_real, norm}.along(x, n, axis);
}

Tensor irfft(const Tensor& x, Setting<HostInt> n, HostInt axis, std::string_view norm) {
  return Transform{"irfft", Fourier::to_real, norm}.along(x, n, axis);
}

Tensor hfft(const Tensor& x, Setting<HostInt> n, HostInt axis, std::string_view norm) {
  return Transform{"hfft", Fourier::to_real, norm, /*is_mirrored=*/true}.along(x, n, axis);
}

Tensor ihfft(const Tensor& x, Setting<HostInt> n, HostInt axis, std::string_view norm) {
  return Transform{"ihfft", Fourier::from_real, norm, /*is_mirrored=*/true}.along(x, n, axis);
}

Tensor fftn(const Tensor& x, const Axes& s, const Axes& axes, std::string_view norm) {
  return Transform{"fftn", Fourier::forward, norm}.over(x, s, axes);
}

Tensor ifftn(const Tensor& x, const Axes& s, const Axes& axes, std::string_view norm) {
  return Transform{"ifftn", Fourier::inverse, norm}.over(x, s, axes);
}

Tensor rfftn(const Tensor& x, const Axes& s, const Axes& axes, std::string_view norm) {
  return Transform{"rfftn", Fourier::from_real, norm}.over(x, s, axes);
}

Tensor irfftn(const Tensor& x, const Axes& s, const Axes& axes, std::string_view norm) {
  return Transform{"irfftn", Fourier::to_real, norm}.over(x, s, axes);
}

Tensor fftfreq(HostInt n, const Tensor& d, DType dtype) { return frequencies("fftfreq", false, n, d, dtype); }
Tensor rfftfreq(HostInt n, const Tensor& d, DType dtype) { return frequencies("rfftfreq", true, n, d, dtype); }

Tensor fftshift(const Tensor& x, const Axes& axes) { return shifted("fftshift", false, x, axes); }
Tensor ifftshift(const Tensor& x, const Axes& axes) { return shifted("ifftshift", true, x, axes); }

}  // namespace graph::fft
