#include "backends/cuda/eager_kernels.h"

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "backends/cuda/driver/program.h"
#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::backends::gpu {
namespace {

using detail::concatenate;
using ir::Op;

constexpr const char* kEagerText =
#include "eager_text.inc"
    ;

/// Nothing if the op's type rule does not take the dtype.
std::optional<DType> result_dtype(Op op, std::size_t operands, DType dtype) {
  try {
    return ir::definition(op).infer(std::vector(operands, ir::Type{dtype, {}}), {}).dtype;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string text_for(DType dtype) {
  std::string numbers, cases;
  for (int number = 0; ir::is_primitive(static_cast<Op>(number)); ++number) {
    const auto op = static_cast<Op>(number);
    numbers += concatenate("constexpr int kOp", camel_name(op), " = ", std::to_string(number), ";\n");
    if (op >= Op::select || op == Op::libm) continue;
    if (const std::optional<DType> result = result_dtype(op, op < Op::libm ? 1 : 2, dtype)) {
      cases += concatenate("    case kOp", camel_name(op), ": static_cast<", type_name(*result),
                           "*>(out)[i] = ", camel_name(op), op < Op::libm ? "{}(a)" : "{}(a, b)", "; break;\n");
    }
  }
  return concatenate("namespace graph::backends::gpu {\nusing Element = ", type_name(dtype), ";\n", numbers,
                     "void map_element(int op, Element a, Element b, void* out, Index i) {\n  switch (op) {\n", cases,
                     "  }\n}\n}\n", kEagerText);
}

class Kernels {
 public:
  CUfunction find(const char* name, DType dtype) {
    const std::scoped_lock lock(mutex_);
    if (!program_) program_.emplace("long", text_for(dtype));
    CUfunction& function = functions_[name];
    if (function == nullptr) function = program_->kernel(name);
    return function;
  }

 private:
  std::mutex mutex_;
  std::optional<Program> program_;
  std::map<std::string_view, CUfunction> functions_;
};

}  // namespace

void launch_eager(const char* kernel, DType dtype, Grid grid, const Arguments& arguments) {
  // Never destroyed, since the destructor of any static may compute.
  static auto* const kKernels = new std::array<Kernels, static_cast<std::size_t>(f64) + 1>;
  launch((*kKernels)[static_cast<std::size_t>(dtype)].find(kernel, dtype), grid, &arguments);
}

}  // namespace graph::backends::gpu
