// Every op of the registry, on every back end, through every transform and into every format. Three ops that only
// this file registers show that a record is all that a new one needs.
#include <map>
#include <set>

#include "modes.h"
#include "primitives/composite.h"
#include "primitives/vjp.h"
#include "support/scratch_folder.h"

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
  const std::map<std::string_view, Sample> own{
      {"libm", {{x}, {.function = "tan"}}},
      {"select", {{x > y, x, y}}},
      {"cast", {{x}, {.dtype = f64}}},
      {"iota", {{}, {.dtype = f64, .shape = {3}}}},
      {"broadcast", {{x}, {.shape = {2, 2, 3}}}},
      {"reshape", {{x}, {.shape = {3, 2}}}},
      {"transpose", {{x}, {.axes = {1, 0}}}},
      {"pad", {{x}, {.shape = {4, 4}, .axes = {1, 0}}}},
      {"resize", {{x}, {.shape = {3, 2}}}},
      {"slice", {{x, zero, zero}, {.shape = {1, 2}}}},
      {"gather", {{x, picks}}},
      {"gather_along", {{x, whole % 2}}},
      {"update", {{x, corner, zero, zero}}},
      {"scatter", {{x, picks, y}}},
      {"scatter_add", {{x, picks, y}}},
      {"matmul", {{x, transpose(y)}}},
      {"solve", {{square, y}}},
      {"cholesky", {{square}}},
  };
  if (const auto found = own.find(op.name); found != own.end()) return found->second;
  for (const Tensors& operands : {Tensors{x, y}, Tensors{x}, Tensors{whole, flip(whole, 0)}, Tensors{whole}}) {
    std::vector<ir::Type> types;
    for (const Tensor& each : operands) types.push_back({each.dtype(), each.shape()});
    if (error_of([&] { op.infer(types, {}); }) == "(no error)") return {operands};
  }
  FAIL("give " << op.name << " a sample");
  return {};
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

void check_close(const Tensors& found, const Tensors& expected, double tolerance = 1e-12) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    REQUIRE((found[i].dtype() == expected[i].dtype() && found[i].shape() == expected[i].shape()));
    CHECK(max(abs(astype(found[i], f64) - astype(expected[i], f64))).item<double>() <= tolerance);
  }
}

Graph traced(const Body& body, const Tensors& operands) {
  const std::function<void()> call = [&] { as_graph("interpreter", body, operands); };
  return detail::trace_call([](const void* context) { (*static_cast<const std::function<void()>*>(context))(); }, &call,
                            {Tensor()});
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

TEST_CASE("every primitive has the gradient that its record claims") {
  const std::string mode = each_mode();
  for_each_primitive([&](const ir::OpDef& op, const Body& body, const Tensors& operands) {
    // Only staged numbers call the C library, and those leave the tape.
    for (std::size_t i = 0; i < operands.size() && op.op != Op::libm; ++i) {
      if (!is_floating(operands[i].dtype())) continue;
      const auto loss = [&](Tensors given, const Tensor& varied) {
        given[i] = varied;
        Tensor total = full({}, 0, f64);
        for (const Tensor& result : body(given)) total += sum(sin(astype(result, f64)));
        return total;
      };
      const Tensor direction = reshape(cos(astype(arange(operands[i].size()), f64)), operands[i].shape());
      Tensors inputs = operands;
      inputs.push_back(direction);
      const auto derivative = [&](const Tensors& given) {
        const Tensors own(given.begin(), given.end() - 1);
        return Tensors{sum(grad([&](const Tensor& x) { return loss(own, x); }, own[i]) * given.back())};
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

TEST_CASE("every primitive is saved and loaded, and is exported or refused by name") {
  const test::ScratchFolder folder;
  const std::string path = (folder.path() / "file").string();
  const std::set<std::string_view> lacking_in_onnx{"solve", "cholesky", "test_kernel", "test_without_derivative"};
  for_each_primitive([&](const ir::OpDef& op, const Body& body, const Tensors& operands) {
    const Graph graph = traced(body, operands);
    graph.save(path);
    check_close(load(path)(operands), body(operands));
    const std::string ending =
        lacking_in_onnx.contains(op.name) ? "cannot express " + std::string(op.name) : "(no error)";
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
