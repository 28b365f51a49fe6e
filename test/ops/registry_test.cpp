// Every op of the registry, on every back end, through every transform and into every format. Three ops that only
// this file registers show that a record is all that a new one needs.
#include <complex>
#include <map>
#include <set>

#include "modes.h"
#include "plan/expression.h"
#include "primitives/batching.h"
#include "primitives/composite.h"
#include "primitives/jvp.h"
#include "support/scratch_folder.h"
#include "transforms/forward.h"

namespace graph::testing {
namespace {

using ir::Op;
using ops::Operand;

struct Cube {
  template <class T>
  T operator()(T x) const {
    return x * x * x;
  }
};

void cube_vjp(autodiff::VjpContext& s, Operand g) {
  const Operand x = s.operand(0);
  s.add(0, [&] { return autodiff::times(g, autodiff::product(autodiff::like(g, 3), autodiff::product(x, x))); });
}

Operand cube_in_parts(std::span<const Operand> x) { return autodiff::product(x[0], autodiff::product(x[0], x[0])); }

const ir::OpFamily kFamily{
    kernels::unary<ir::kFloats, Cube>({.name = "test_kernel", .vjp = {ir::Reads::operands, cube_vjp}}),
    kernels::composite<1, ir::kFloats, cube_in_parts>(
        {.name = "test_composite", .vjp = {ir::Reads::operands, cube_vjp}}),
    kernels::unary<ir::kFloats, Cube>({.name = "test_without_derivative", .vjp = autodiff::kNotDifferentiable}),
};

struct Sample {
  Tensors operands;
  ir::Attributes attributes{};
};

Sample sample_for(const ir::OpDef& op) {
  const Tensor x = reshape(tensor({1.3, 0.4, 0.7, 0.2, 1.9, 0.6}), {2, 3}), y = flip(x, 1) + 0.27;
  const Tensor whole = astype(x * 3, i64), zero = full({}, 0, i64), picks = astype(tensor({1, 0}), i64);
  const Tensor square = matmul(x, transpose(x)), corner = slice(y, 1, 0, 2);
  const Tensor images = reshape(sin(arange(24, f64)), {2, 2, 6}), maps = slice(images, 2, 1, 3),
               filters = expand_dims(x, 1);
  const Tensor z = x + y * std::complex(0.0, 0.5);
  const std::map<std::string_view, Sample> own{
      {"libm", {{x}, {.function = "tan"}}},
      {"select", {{x > y, x, y}}},
      {"cast", {{x}, {.dtype = f64}}},
      {"asin", {{x / 4}}},
      {"acos", {{x / 4}}},
      {"atanh", {{x / 4}}},
      {"erfinv", {{x / 4}}},
      {"acosh", {{x + 2}}},
      {"bitcast", {{whole}, {.dtype = u64}}},
      {"fft", {{z}, {.axis = 1, .shape = {2, 3}}}},
      {"ifft", {{z}, {.axis = 1, .shape = {2, 3}}}},
      {"rfft", {{x}, {.axis = 1, .shape = {2, 2}}}},
      {"irfft", {{z}, {.axis = 1, .shape = {2, 4}}}},
      {"iota", {{}, {.dtype = f64, .shape = {3}}}},
      {"broadcast", {{x}, {.shape = {2, 2, 3}}}},
      {"reshape", {{x}, {.shape = {3, 2}}}},
      {"transpose", {{x}, {.axes = {1, 0}}}},
      {"pad", {{x}, {.shape = {4, 4}, .axes = {1, 0}}}},
      {"resize", {{x}, {.shape = {3, 2}}}},
      {"slice", {{x, zero, zero + 1}, {.shape = {1, 2}}}},
      {"gather", {{x, picks}}},
      {"gather_along", {{x, whole % 2}}},
      {"update", {{x, corner, zero, zero}}},
      {"scatter", {{x, picks, y}}},
      {"scatter_add", {{x, picks, y}}},
      {"arg_top_k", {{x}, {.axis = 1, .axes = {2, 1}}}},
      {"matmul", {{x, transpose(y)}}},
      {"solve", {{square, y}}},
      {"cholesky", {{square}}},
      {"solve_lower", {{corner, y}}},
      {"solve_upper", {{corner, y}}},
      {"lu", {{corner}}},
      {"det", {{corner}}},
      {"eigh", {{corner}}},
      {"eigvalsh", {{corner}}},
      {"pinv", {{x, full({}, 1e-3)}}},
      {"complement", {{linalg::qr(transpose(x)).first}}},
      {"einsum", {{x, y}, {.function = "ij,kj->ki"}}},
      {"conv", {{images, filters}, {.shape = {2, 2, 2}, .axes = {2, 1}}}},
      {"conv_transpose", {{filters, maps}, {.shape = {2, 2, 6}, .axes = {2, 1}}}},
      {"conv_weights", {{images, maps}, {.shape = {2, 1, 3}, .axes = {2, 1}}}},
      {"max_pool", {{images}, {.shape = {3}, .axes = {2, 1}}}},
      {"max_pool_positions", {{images}, {.shape = {3}, .axes = {2, 1}}}},
  };
  if (const auto found = own.find(op.name); found != own.end()) return found->second;
  for (const Tensors& operands :
       {Tensors{x, y}, Tensors{x}, Tensors{whole, flip(whole, 0)}, Tensors{whole}, Tensors{z, flip(z)}, Tensors{z}}) {
    std::vector<ir::Type> types;
    for (const Tensor& each : operands) types.push_back({each.dtype(), each.shape()});
    if (error_of([&] { op.infer(types, {}); }) == "(no error)") return {operands};
  }
  FAIL("give " << op.name << " a sample");
  return {};
}

Tensor direction_for(const Tensor& x) {
  const Tensor angles = reshape(arange(x.size(), f64), x.shape());
  return is_complex(x.dtype()) ? exp(angles * std::complex(0.0, 1.0)) : cos(angles);
}

/// Calls `check(record, body, operands)` for each primitive.
template <class Check>
void for_each_primitive(const Check& check) {
  for (const Op op : ir::all_ops()) {
    if (!is_primitive(op)) continue;
    const ir::OpDef& record = definition(op);
    CAPTURE(record.name);
    const Sample sample = sample_for(record);
    const Body body = [&](const Tensors& given) {
      std::vector<Operand> operands;
      for (const Tensor& each : given) operands.push_back(detail::read(each));
      Tensors results;
      for (const Operand& result : record.results > 1 ? ops::apply_several(op, operands, sample.attributes)
                                                      : std::vector{ops::apply_all(op, operands, sample.attributes)}) {
        results.push_back(detail::make_tensor(result));
      }
      return results;
    };
    check(record, body, sample.operands);
  }
}

}  // namespace

TEST_CASE("every op that has an enumerator has a record") {
  for (int number = 0; number < static_cast<int>(Op::unlisted); ++number) {
    CAPTURE(number);
    CHECK(ir::registry.at(number) != nullptr);
  }
}

TEST_CASE("every primitive runs on every back end") {
  const std::string mode = each_mode();
  for_each_primitive([&](const ir::OpDef& /*op*/, const Body& body, const Tensors& operands) {
    check_close(run(mode, body, operands), body(operands));
  });
}

TEST_CASE("every primitive has the gradient that its record claims", "[sweep]") {
  const std::string mode = each_mode();
  for_each_primitive([&](const ir::OpDef& op, const Body& body, const Tensors& operands) {
    // Only staged numbers call the C library, and those leave the tape.
    for (std::size_t i = 0; i < operands.size() && op.op != Op::libm; ++i) {
      if (!is_floating(operands[i].dtype())) continue;
      const auto loss = [&](Tensors given, const Tensor& varied) {
        given[i] = varied;
        Tensor total = full({}, 0, f64);
        for (const Tensor& result : body(given)) total += sum(real(sin(in_double(result))));
        return total;
      };
      const Tensor direction = direction_for(operands[i]);
      Tensors inputs = operands;
      inputs.push_back(direction);
      const auto derivative = [&](const Tensors& given) {
        const Tensors own(given.begin(), given.end() - 1);
        const auto along = [&](const Tensor& step) { return loss(own, own[i] + step * given.back()); };
        return Tensors{grad(along, zeros({}, f64))};
      };
      if (op.vjp.apply == autodiff::refuse_gradient) {
        CHECK_THAT(error_of([&] { run(mode, derivative, inputs); }),
                   Catch::Matchers::EndsWith(std::string(op.name) + " has no derivative"));
        continue;
      }
      constexpr double kStep = 1e-6;
      const Tensor difference =
          loss(operands, operands[i] + kStep * direction) - loss(operands, operands[i] - kStep * direction);
      check_close(run(mode, derivative, inputs), {difference / (2 * kStep)}, 1e-6);
    }
  });
}

TEST_CASE("every primitive has the tangents that its record claims", "[sweep]") {
  for_each_primitive([&](const ir::OpDef& op, const Body& body, const Tensors& operands) {
    for (std::size_t i = 0; i < operands.size() && op.op != Op::libm; ++i) {
      if (!is_floating(operands[i].dtype())) continue;
      const Tensor direction = direction_for(operands[i]);
      const auto results_with = [&](const Tensor& varied) {
        Tensors given = operands;
        given[i] = varied;
        return body(given);
      };
      const auto tangents = [&] {
        autodiff::Forward forward;
        Tensors found =
            results_with(detail::make_tensor(forward.with_tangent(detail::read(operands[i]), detail::read(direction))));
        for (Tensor& each : found) each = in_double(detail::make_tensor(forward.tangent_of(detail::read(each))));
        return found;
      };
      if (op.vjp.apply == autodiff::refuse_gradient) {
        CHECK_THAT(error_of(tangents), Catch::Matchers::EndsWith(std::string(op.name) + " has no derivative"));
        continue;
      }
      constexpr double kStep = 1e-6;
      const Tensors before = results_with(operands[i] - kStep * direction);
      Tensors expected = results_with(operands[i] + kStep * direction);
      for (std::size_t k = 0; k < expected.size(); ++k)
        expected[k] = (in_double(expected[k]) - in_double(before[k])) / (2 * kStep);
      check_close(tangents(), expected, 1e-6);
    }
  });
}

TEST_CASE("every primitive is batched as a loop over its items would run it, whichever operands differ", "[sweep]") {
  constexpr int kItems = 3;
  for_each_primitive([&](const ir::OpDef& op, const Body& body, const Tensors& operands) {
    for (unsigned batched = 1; batched < 1U << operands.size(); ++batched) {
      CAPTURE(batched);
      const ir::Attributes attributes = sample_for(op).attributes;
      batching::BatchContext context{op.op, attributes, attributes.shape, {}, {}, kItems};
      std::vector<Tensors> items(kItems);
      for (const Tensor& x : operands) {
        const bool differs = (batched >> context.operands.size() & 1U) != 0;
        // Some indices leave their range.
        const Tensors rows = x.dtype() == boolean     ? Tensors{x, x == false, x}
                             : is_floating(x.dtype()) ? Tensors{x, x * 1.5, x * 0.75}
                                                      : Tensors{x, x + 1, x - 1};
        for (int item = 0; item < kItems; ++item) items[item].push_back(differs ? rows[item] : x);
        context.operands.push_back(detail::read(differs ? stack(rows) : x));
        context.is_batched.push_back(differs);
      }
      if (op.batch == batching::refuse_batching) {
        CHECK_THAT(error_of([&] { batched_results(context); }), Catch::Matchers::EndsWith("cannot be batched"));
        continue;
      }
      Tensors found, expected;
      for (const Operand& result : batched_results(context)) found.push_back(detail::make_tensor(result));
      for (std::size_t k = 0; k < op.results; ++k)
        expected.push_back(stack({body(items[0])[k], body(items[1])[k], body(items[2])[k]}));
      check_close(found, expected);
    }
  });
}

TEST_CASE("every op that code is generated for has a size rule") {
  for (const Op op : ir::all_ops()) {
    CAPTURE(definition(op).name);
    CHECK((!plan::kGeneratedOps.contains(op) || op == Op::size || definition(op).size_rule != nullptr));
  }
}

TEST_CASE("transforms stack in any order") {
  const Tensor x = tensor({0.3, -1.2, 2.0}), v = tensor({1.0, 0.5, -2.0});
  const auto f = [](const Tensor& y) { return sum(sin(y) * y); };
  const auto derivative = [&](const auto& function, const Tensor& at) {
    autodiff::Forward forward;
    const Tensor result = function(detail::make_tensor(forward.with_tangent(detail::read(at), detail::read(v))));
    return detail::make_tensor(forward.tangent_of(detail::read(result)));
  };
  const Tensor curvature = 2 * cos(x) - x * sin(x);
  check_close({derivative([&](const Tensor& y) { return grad(f, y); }, x)}, {curvature * v});
  check_close({grad([&](const Tensor& y) { return derivative(f, y); }, x)}, {curvature * v});
  check_close({derivative([&](const Tensor& y) { return derivative(f, y); }, x)}, {sum(curvature * v * v)});
  const auto slope_along = [&](const Tensor& y) {
    return sum(derivative([&](const Tensor& z) { return grad(f, z); }, y));
  };
  check_close({grad(slope_along, x)}, {(-3 * sin(x) - x * cos(x)) * v});
}

TEST_CASE("every primitive is saved and loaded, and is exported or refused by name", "[sweep]") {
  const test::ScratchFolder folder;
  const std::string path = (folder.path() / "file").string();
  const std::set<std::string_view> lacking_in_onnx{
      "solve",       "cholesky", "arg_top_k",    "qr",         "complement",  "solve_lower",
      "solve_upper", "lu",       "pivoted_rows", "det",        "eigh",        "eigvalsh",
      "svd",         "svdvals",  "pinv",         "bitcast",    "complex",     "rfft",
      "erfc",        "lgamma",   "nextafter",    "recurrence", "test_kernel", "test_without_derivative"};
  for_each_primitive([&](const ir::OpDef& op, const Body& body, const Tensors& operands) {
    const Graph graph = traced(body, operands);
    graph.save(path);
    check_close(load(path)(operands), body(operands));
    std::string ending = lacking_in_onnx.contains(op.name) ? "cannot express " + std::string(op.name) : "(no error)";
    if (op.name == "erfinv") ending = "cannot express erfc";
    if (!operands.empty() && is_complex(operands[0].dtype())) ending = "a graph with c128 cannot be exported";
    CHECK_THAT(error_of([&] { graph.export_onnx(path); }), Catch::Matchers::Contains(ending));
  });
}

TEST_CASE("an op without a back end's entry works with open sizes") {
  const std::string mode = each_mode_and_size();
  const Op op = ir::op_named(GENERATE("test_kernel", "test_composite"));
  const auto cube = [&](const Tensor& x) { return detail::make_tensor(ops::map(op, detail::read(x))); };
  const Body body = [&](const Tensors& in) {
    return Tensors{cube(in[0] + 1) - 1, grad([&](const Tensor& x) { return sum(cube(x)); }, in[0])};
  };
  const Tensor x = reshape(arange(24, f64), {6, 4});
  check_close(run(mode, body, {x}), {(x + 1) * (x + 1) * (x + 1) - 1, 3 * x * x}, 0);
}

}  // namespace graph::testing
