// The functions of the array API, and indexing, against NumPy.
#include <complex>
#include <set>

#include "numpy_cases.h"
#include "operands/sizes.h"

namespace graph::testing {
namespace {

Tensors as_tensors(const Tensor& x) { return {x}; }
Tensors as_tensors(const Tensors& all) { return all; }
Tensors as_tensors(const UniqueCounts& x) { return {x.values, x.counts}; }
Tensors as_tensors(const UniqueInverse& x) { return {x.values, x.inverse_indices}; }
Tensors as_tensors(const UniqueAll& x) { return {x.values, x.indices, x.inverse_indices, x.counts}; }

/// The part, the whole with 0, 1, ... added to the part, and the whole with the part set to 7.
template <class Pick>
Tensors read_and_written(const Tensor& whole, const Pick& pick) {
  const Tensor part = pick(whole);
  const ir::Dims shape = ops::shape(detail::read(part));
  Tensor counted = whole, filled = whole;
  pick(counted) += ops::result(ops::reshape(ops::iota(ops::count(shape), i32), shape), false);
  pick(filled) = 7;
  return {part, counted, filled};
}

const OpCalls& calls() {
  static const OpCalls kCalls = [] {
    OpCalls table;
    using In = const Tensor&;
    const auto add = [&](std::string name, Tensors (*call)(In, In, In)) {
      std::erase(name, ' ');
      table[name] = [call](Arguments given) {
        given.tensors.resize(3);
        return call(given.tensors[0], given.tensors[1], given.tensors[2]);
      };
    };
#define CALL(...)   \
  add(#__VA_ARGS__, \
      []([[maybe_unused]] In a, [[maybe_unused]] In b, [[maybe_unused]] In c) { return as_tensors(__VA_ARGS__); });
#include "array_api_calls.def"
#undef CALL
    return table;
  }();
  return kCalls;
}

const std::vector<NumpyCase>& cases() {
  static const std::vector<NumpyCase> kCases = read_cases("array_api_values.txt");
  return kCases;
}

Tensor weighted(const Tensor& x) {
  const ops::Operand value = detail::read(x);
  const ir::Dims shape = ops::shape(value);
  return sum(sin(x + ops::result(ops::reshape(ops::iota(ops::count(shape), f64), shape), false)));
}

}  // namespace

TEST_CASE("the array API gives NumPy's values", "[numpy][array-api]") {
  check_cases(each_mode_and_size(), cases(), calls());
}

TEST_CASE("every function of the array API's headers has a case") {
  std::set<std::string> covered;
  for (const NumpyCase& each : cases()) covered.insert(each.op.substr(0, each.op.find('(')));
  for (const std::string header : {"arrangement", "elementwise", "searching", "statistics"}) {
    const std::set<std::string> declared = declared_ops("../../runtime/include/graph/" + header + ".hpp");
    REQUIRE(declared.size() > 5);
    for (const std::string& op : declared) {
      INFO(op);
      CHECK(covered.contains(op));
    }
  }
}

TEST_CASE("the array API's first and second derivatives agree with differences", "[array-api]") {
  using Function = std::function<Tensor(const Tensor&)>;
#define ROW(...) {#__VA_ARGS__, [](const Tensor& x) -> Tensor { return __VA_ARGS__; }}
  const auto written = [](Tensor x) -> Tensor {
    x(Slice(none, none, -1), Slice(0, none, 2)) *= x(0, Slice(1, none));
    x[x > 0.5] = x(0, 1) * x(1, 0);
    x(tensor({0, 1}), tensor({2, 0})) += x(1, 1);
    return x[x < 0.6];
  };
  const std::vector<std::pair<std::string, Function>> rows{
      ROW(tan(x) + asin(x) * acos(x) + atan(x) * atanh(x)),
      ROW(sinh(x) * cosh(x) + asinh(x) * acosh(x + 1) + expm1(x)),
      ROW(log2(x) * log10(x) + reciprocal(x) + erfc(x) * erfinv(x)),
      ROW(lgamma(x) + lgamma(-3 * x) + lgamma(20 * x) / 20),
      ROW(atan2(x, -x[0]) + hypot(x[1], x) * copysign(x, x - 0.5)),
      ROW(logaddexp(x, x[0] * 2) + logaddexp(x, x) + nextafter(x, 2)),
      ROW(mod(-7 * x, x[0] + 1.13) + floor_divide(x, 0.33) + trunc(x * 3.1)),
      ROW(var(x, 1, true, 1) + stddev(x) + prod(x, {0, 1})),
      ROW(cumprod(x - 0.4, 1) + cumprod(x, 0) + diff(x, 1, 1, x(0, 0))),
      ROW(abs(cumprod(x + x[0] * std::complex(0.0, 1.0))) + stddev(tan(x * std::complex(1.0, 2.0)))),
      ROW(roll(x, 1) + tile(x[0], {2, 1}) * repeat(x, tensor({0, 2}), 0)),
      ROW(pad(x, {{1, 0}, {0, 2}}, x(1, 1))),
      ROW(put_along_axis(x, tensor({{2}, {0}}), x(Slice(), Slice(1, 2)) * 2, 1)),
      ROW(interp(x[1], sort(x[0] * 1.1), x[1]) + sort(x, 1, true)),
      ROW(unique_values(x)),
      ROW(meshgrid(x[0], x[1])[0] * broadcast_arrays(x[1], zeros({3, 1}))[0]),
      {"written", written},
  };
#undef ROW
  const std::string mode = GENERATE(as<std::string>{}, "eager", "interpreter", "jit", "jit, all open");
  const Tensor at = tensor({{0.7, 0.4, 0.15}, {0.25, 0.9, 0.55}}), direction = tensor({{1., -2., .5}, {.3, 1.5, -1.}});
  constexpr double kStep = 1e-6;
  for (const auto& row : rows) {
    INFO(mode << ": " << row.first);
    const Function loss = [&](const Tensor& x) { return weighted(row.second(x)); };
    const auto slope_along = [](const Function& f, const Tensor& towards) -> Function {
      return [&](const Tensor& x) { return sum(grad(f, x) * towards); };
    };
    const auto difference = [&](const Function& f) {
      return ((f(at + kStep * direction) - f(at - kStep * direction)) / (2 * kStep)).item<double>();
    };
    const Body both = [&](const Tensors& in) {
      const Function slope = slope_along(loss, in[1]);
      return Tensors{slope(in[0]), slope_along(slope, in[1])(in[0])};
    };
    const Tensors found = run(mode, both, {at, direction});
    // The differences themselves are rounded to about 1e-9.
    CHECK(found[0].item<double>() == Approx(difference(loss)).epsilon(1e-6).margin(1e-8));
    CHECK(found[1].item<double>() == Approx(difference(slope_along(loss, direction))).epsilon(1e-5).margin(1e-8));
  }
}

TEST_CASE("statistics of complex numbers") {
  using Complex = std::complex<double>;
  const Body body = [](const Tensors& in) {
    const Tensor products = cumprod(in[0]);
    return Tensors{real(products), imag(products), var(in[0]), imag(diff(in[0])), isinf(in[0] + in[1])};
  };
  check_close(run(each_mode(), body,
                  {tensor({Complex(1, 2), Complex(3, -2)}), tensor({Complex(INFINITY, NAN), Complex(NAN, 0)})}),
              {tensor({1., 7.}), tensor({2., 4.}), 5.0, tensor({-4.}), tensor({true, false})});
}

TEST_CASE("the neighbours of 16-bit floats are one bit away") {
  const DType dtype = GENERATE(f16, bf16);
  const Tensor bits = arange(1, dtype == f16 ? 0x7c00 : 0x7f80, 1, i16), x = bitcast(bits, dtype);
  CHECK(all(bitcast(nextafter(x, INFINITY), i16) == bits + 1));
  CHECK(all(bitcast(nextafter(x, 0), i16) == bits - 1));
  CHECK(all(bitcast(-nextafter(-x, 0), i16) == bits - 1));
  CHECK(nextafter(zeros({}, dtype), -1) == -x[0]);
  CHECK(nextafter(full({}, INFINITY, dtype), 0) == x[-1]);
}

TEST_CASE("eager writes through slices, masks and several index tensors are in place", "[cpu]") {
  Tensor x = zeros({4, 5});
  const float* elements = as_span<float>(x).data();
  x(Slice(1, -1), Slice(1, none)) = 1;
  x(Slice(none, none, 2), Slice(0, none, 3)) += 2;
  x(tensor({0, 3}), tensor({1, 2})) = 5;
  x[x == 1] *= 4;
  CHECK(as_span<float>(x).data() == elements);
  CHECK(text(x) == "[[2, 5, 0, 2, 0], [0, 4, 4, 4, 4], [2, 4, 4, 3, 4], [0, 0, 5, 0, 0]]");
  const Tensor copy = x;
  x(tensor({0}), tensor({0})) = 9;
  CHECK(copy(0, 0) == 2);
}

TEST_CASE("the array API's errors name the op and the shapes") {
  const std::string mode = each_mode();
  const auto fails = [&](const char* ending, Tensor (*call)(const Tensor&)) {
    const Body body = [&](const Tensors& in) { return Tensors{call(in[0])}; };
    CHECK_THAT(error_of([&] { run(mode, body, {ones({2, 3}, i32)}); }), Catch::Matchers::EndsWith(ending));
  };
#define FAILS(ending, ...) fails(ending, [](const Tensor& x) -> Tensor { return __VA_ARGS__; })
  FAILS("operator(): 3 indices are too many for shape [2, 3]", x(0, 0, 0));
  FAILS("operator(): there can be only one ellipsis", x(ellipsis, ellipsis));
  FAILS("operator(): the step of a slice cannot be 0", x(Slice(0, 1, 0)));
  FAILS("operator(): index 3 is out of range for axis 1 of shape [2, 3]", x(new_axis, 0, x * 3));
  FAILS("operator(): an index must be an integer, but got f64[]", x(0.5));
  FAILS("operator(): shapes [3] and [2] do not broadcast", x(x[0], x(Slice(), 0)));
  FAILS("operator[]: a mask of shape [3] does not fit shape [2, 3] from axis 0", x[x[0] > 0]);
  FAILS("Slice: a bound must be an integer, but got f64[]", x(Slice(x(0, 0) * 0.5, none)));
  FAILS("sum: axes [0, -2] name an axis of shape [2, 3] twice", sum(x, {0, -2}));
  FAILS("var: axis 2 is out of range for shape [2, 3]", var(x, 2));
  FAILS("atan2: shapes [2, 3] and [2] do not broadcast", atan2(x, ones({2})));
  FAILS("mod: integer division by zero, with shapes [2, 3] and [2, 3]", mod(x, x - 1));
  FAILS("split: cannot cut axis 1 of shape [2, 3] into 2 equal parts", split(x, 2, 1)[0]);
  FAILS("pad: cannot pad shape [2, 3] by [1, -1]", pad(x, {{1, -1}}));
  FAILS("repeat: cannot repeat by [-1, -1, -1]", repeat(x, -x[0], 1));
  FAILS("arange: the step must not be 0", arange(0, 5, x(0, 0) - 1));
  FAILS("bincount: -1 is out of range for length 4", bincount(-x[0], 4));
  FAILS("bincount: 4 is out of range for length 4", bincount(4 * x[0], 4));
  FAILS("searchsorted: needs a vector, but got shape [2, 3]", searchsorted(x, 1));
  FAILS(R"(searchsorted: the side must be "left" or "right", not "up")", searchsorted(x[0], 1, "up"));
#undef FAILS
}

}  // namespace graph::testing
