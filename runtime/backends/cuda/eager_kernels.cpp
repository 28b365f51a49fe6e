#include "backends/cuda/eager_kernels.h"

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "backends/cuda/driver/program.h"
#include "backends/cuda/op_table.h"
#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::backends::gpu {
namespace {

using detail::concatenate;
using ir::Op;

constexpr const char* kEagerText =
#include "eager_text.inc"
    ;
constexpr const char* kArithmeticText =
#include "eager_arithmetic_text.inc"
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
  std::string numbers, cases, types;
  for (const DType each : detail::kAllDTypes) {
    if (!is_complex(each)) types += concatenate(types.empty() ? "" : ", ", type_name(each));
  }
  for (const Op op : ir::all_ops()) {
    if (!runs_on_gpu(op)) continue;
    numbers += concatenate("constexpr int kOp", camel_name(op), " = ", std::to_string(static_cast<int>(op)), ";\n");
    // These have kernels of their own, or need none.
    if (!ir::is_elementwise(op) || op == Op::select || op == Op::cast || op == Op::bitcast || op == Op::libm) continue;
    const bool is_binary = ir::definition(op).row_kernel != nullptr;
    if (const std::optional<DType> result = result_dtype(op, is_binary ? 2 : 1, dtype)) {
      cases += concatenate("    case kOp", camel_name(op), ": static_cast<", type_name(*result),
                           "*>(out)[i] = ", camel_name(op), is_binary ? "{}(a, b)" : "{}(a)", "; break;\n");
    }
  }
  const bool is_only_moved = detail::is_narrow(dtype) || is_complex(dtype);
  return concatenate("#define GRAPH_DTYPES ", types, "\n#define GRAPH_IS_ONLY_MOVED ", is_only_moved ? "1" : "0",
                     "\nnamespace graph::backends::gpu {\nusing Element = ", type_name(dtype), ";\n", numbers,
                     "void map_element(int op, Element a, Element b, void* out, Index i) {\n  switch (op) {\n", cases,
                     "  }\n}\n}\n", kEagerText, is_only_moved ? "" : kArithmeticText);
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
  static auto* const kKernels = new std::array<Kernels, detail::kDTypes.size()>;
  launch((*kKernels)[static_cast<std::size_t>(dtype)].find(kernel, dtype), grid, &arguments);
}

}  // namespace graph::backends::gpu
