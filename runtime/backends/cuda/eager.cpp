#include "backends/cuda/eager.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "backends/cuda/codegen/cuts.h"
#include "backends/cuda/driver/blas.h"
#include "backends/cuda/driver/lifetime.h"
#include "backends/cuda/driver/memory.h"
#include "backends/cuda/eager_kernels.h"
#include "backends/cuda/op_table.h"
#include "kernels/strided.h"
#include "operands/interceptor.h"
#include "operands/placement.h"
#include "primitives/nn/by_gathers.h"

namespace graph::backends::gpu {
namespace {

using ir::Op;
using kernels::broadcast_strides;
using kernels::row_major_strides;
using kernels::Strides;

/// The host computes a result up to this size from its own operands: that is quicker than a launch.
constexpr std::int64_t kHostElements = 256;

constexpr ir::OpSet kAlgorithms{Op::cumsum, Op::argsort, Op::matmul, Op::solve, Op::cholesky};

/// Sets the shape that a kernel walks, with as few axes as its strides allow.
void set_walk(Arguments& arguments, const Shape& shape, std::span<const Strides> strides) {
  arguments.count = shape.elements();
  int& rank = arguments.rank;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    bool continues = rank > 0;
    for (std::size_t i = 0; continues && i < strides.size(); ++i) {
      continues = arguments.strides[i][rank - 1] == strides[i][axis] * shape[axis];
    }
    if (!continues) arguments.shape[rank++] = 1;
    arguments.shape[rank - 1] *= shape[axis];
    for (std::size_t i = 0; i < strides.size(); ++i) arguments.strides[i][rank - 1] = strides[i][axis];
  }
}

Index offset_of(const Shape& point, const Strides& strides) {
  Index offset = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) offset += point[axis] * strides[axis];
  return offset;
}

/// One primitive with a result that has elements. A failure leaves the operands as they were.
class Evaluation {
 public:
  Evaluation(Op op, std::span<Array> operands, const ir::Attributes& attributes, const ir::Type& result)
      : op_(op), operands_(operands), attributes_(attributes), type_(result) {}

  Array run() && {
    if (ir::changes_operand(op_)) return change_operand();
    result_ = device_array(type_);
    if (op_ == Op::cast || op_ == Op::iota) {
      convert();
    } else if (ir::is_elementwise(op_)) {
      map();
    } else if (ir::is_reduction(op_)) {
      reduce();
    } else if (kAlgorithms.contains(op_)) {
      run_algorithm();
    } else if (op_ != Op::concat && operands_[0].size() == 0) {
      clear();
    } else if (op_ == Op::gather || op_ == Op::gather_along) {
      gather();
    } else {
      arrange();
    }
    return std::move(result_);
  }

 private:
  std::size_t axis() const { return static_cast<std::size_t>(attributes_.axis); }
  const Shape& shape(std::size_t operand) const { return operands_[operand].shape(); }
  void clear() { fill_with_zeros(result_.mutable_address(), result_.bytes()); }

  Source source(const Array& array) {
    if (array.device() == cuda) return {array.address(), 0};
    if (array.size() > 1 || array.bytes() > sizeof(Source::bits))
      return {uploads_.emplace_back(uploaded(array)).address(), 0};
    Source immediate{};
    std::memcpy(&immediate.bits, array.data(), array.bytes());
    return immediate;
  }

  /// With the op, the result and the first few operands.
  Arguments arguments_with(std::size_t operands) {
    Arguments arguments{};
    arguments.op = static_cast<int>(op_);
    arguments.count = type_.shape.elements();
    for (std::size_t i = 0; i < operands; ++i) arguments.operands[i] = source(operands_[i]);
    arguments.result = result_ ? result_.mutable_address() : nullptr;
    return arguments;
  }

  void map() {
    Arguments arguments = arguments_with(operands_.size());
    std::vector<Strides> strides;
    for (const Array& operand : operands_) strides.push_back(broadcast_strides(operand.shape(), type_.shape.size()));
    set_walk(arguments, type_.shape, strides);
    launch_eager(op_ == Op::select ? "choose" : "map", operands_.back().dtype(), grid_for(arguments.count), arguments);
  }

  void convert() {
    Arguments arguments = arguments_with(operands_.size());
    if (op_ == Op::iota) return launch_eager("count_up", type_.dtype, grid_for(arguments.count), arguments);
    arguments.op = static_cast<int>(type_.dtype);
    launch_eager("cast", operands_[0].dtype(), grid_for(arguments.count), arguments);
  }

  Arguments copying(const Array& from, const Shape& box, const Strides& reads) {
    Arguments arguments = arguments_with(0);
    arguments.op = 0;
    arguments.operands[0] = source(from);
    set_walk(arguments, box, std::array{reads, row_major_strides(type_.shape)});
    return arguments;
  }

  void copy(const Arguments& arguments) const {
    if (arguments.count > 0) launch_eager("copy", type_.dtype, grid_for(arguments.count), arguments);
  }

  void set_window(Arguments& arguments, const Shape& whole, const Shape& window) {
    const std::span<const Array> starts = operands_.last(whole.size());
    const Strides strides = row_major_strides(whole);
    for (std::size_t i = 0; i < whole.size(); ++i) {
      arguments.starts[i] = source(starts[i]);
      arguments.limits[i] = whole[i] - window[i];
      arguments.strides[2][i] = strides[i];
    }
  }

  /// Writes a box from the front of an array into the result, from an offset on.
  void place(const Array& part, const Shape& box, Index offset) {
    Arguments arguments = copying(part, box, row_major_strides(part.shape()));
    arguments.first[1] = offset;
    copy(arguments);
  }

  void arrange() {
    const Strides own = row_major_strides(type_.shape);
    if (op_ == Op::concat) {
      Index start = 0;
      for (const Array& part : operands_) {
        place(part, part.shape(), start * own[axis()]);
        start += part.shape()[axis()];
      }
    } else if (op_ == Op::pad || op_ == Op::resize) {
      clear();
      Shape box = shape(0);
      for (std::size_t i = 0; i < box.size(); ++i) box[i] = std::min(box[i], type_.shape[i]);
      place(operands_[0], box, offset_of(attributes_.axes, own));
    } else {
      read_strided();
    }
  }

  void read_strided() {
    const Strides given = row_major_strides(shape(0));
    Strides reads = op_ == Op::broadcast ? broadcast_strides(shape(0), type_.shape.size()) : given;
    for (std::size_t i = 0; i < attributes_.axes.size(); ++i) reads[i] = given[attributes_.axes[i]];
    if (op_ == Op::flip) reads[axis()] = -given[axis()];
    Arguments arguments = copying(operands_[0], type_.shape, reads);
    if (op_ == Op::flip) arguments.first[0] = (type_.shape[axis()] - 1) * given[axis()];
    if (op_ == Op::slice) set_window(arguments, shape(0), type_.shape);
    copy(arguments);
  }

  void gather() {
    Arguments arguments = arguments_with(2);
    arguments.cut = lines_along(shape(0), axis());
    arguments.limits[0] = arguments.cut.length - 1;
    arguments.cut.length = op_ == Op::gather ? operands_[1].size() : shape(1)[axis()];
    launch_eager("gather", type_.dtype, grid_for(arguments.count), arguments);
  }

  Array change_operand() {
    Array& whole = operands_[0];
    whole = uploaded(whole);
    void* const elements = whole.mutable_address();
    if (op_ == Op::update) {
      Arguments arguments = copying(operands_[1], shape(1), row_major_strides(shape(1)));
      set_window(arguments, type_.shape, shape(1));
      arguments.op = 1;
      arguments.result = elements;
      copy(arguments);
    } else if (operands_[2].size() > 0) {
      scatter(elements);
    }
    return std::move(whole);
  }

  void scatter(void* elements) {
    Arguments arguments = arguments_with(3);
    Cut& cut = arguments.cut = lines_along(type_.shape, axis());
    arguments.limits[0] = cut.length - 1;
    cut.length = operands_[1].size();
    Memory picks;
    if (should_sort_indices(cut)) picks = sorted(operands_[1], {1, cut.length, 1, 1, 1}, arguments.limits[0]);
    arguments.scratch = picks.address();
    arguments.result = elements;
    const Index threads = arguments.scratch != nullptr ? point_count(cut) : chunk_count(cut);
    launch_eager("scatter", type_.dtype, grid_for(threads), arguments);
  }

  /// The entries of each line, in order. With a limit, the keys are indices.
  Memory sorted(const Array& keys, const Cut& lines, std::optional<Index> limit = std::nullopt) {
    const Grid grid = grid_for(keys.size());
    const std::size_t bytes = static_cast<std::size_t>(keys.size()) * kPartialBytes;
    Memory runs(bytes), spare(lines.length > kFirstRun ? bytes : 0);
    Arguments arguments{};
    arguments.op = limit ? 1 : 0;
    arguments.operands[0] = source(keys);
    arguments.limits[0] = limit.value_or(0);
    arguments.cut = lines;
    arguments.result = runs.address();
    launch_eager("start_sort", keys.dtype(), grid, arguments);
    for (Index width = kFirstRun; width < lines.length; width *= 2) {
      std::swap(runs, spare);
      arguments.limits[0] = width;
      arguments.scratch = spare.address();
      arguments.result = runs.address();
      launch_eager("continue_sort", keys.dtype(), grid, arguments);
    }
    return runs;
  }

  /// Leaves the partial results of a cut that has several chunks.
  Memory reduce_lines(Arguments& arguments) const {
    const Cut& cut = arguments.cut;
    Memory partials(cut.chunks > 1 ? static_cast<std::size_t>(chunk_count(cut)) * kPartialBytes : 0);
    arguments.scratch = partials.address();
    launch_eager("reduce_lines", operands_[0].dtype(), grid_for(thread_count(cut)), arguments);
    return partials;
  }

  void reduce() {
    Arguments arguments = arguments_with(1);
    arguments.cut = for_reduction(lines_along(shape(0), axis()), kGridThreads);
    const Memory partials = reduce_lines(arguments);
    if (arguments.cut.chunks == 1) return;
    arguments.cut = over_all_chunks(arguments.cut);
    launch_eager("reduce_partials", operands_[0].dtype(), grid_for(thread_count(arguments.cut)), arguments);
  }

  void run_algorithm() {
    if (op_ == Op::cumsum) return cumulate();
    if (op_ == Op::argsort) return argsort();
    if (op_ != Op::matmul) return factor();
    if (shape(0).back() == 0) return clear();
    is_floating(type_.dtype) ? multiply_floats() : multiply_integers();
  }

  void cumulate() {
    Arguments arguments = arguments_with(1);
    arguments.op = static_cast<int>(Op::reduce_sum);
    const Cut cut = arguments.cut = for_reduction(lines_along(type_.shape, axis()), kGridThreads);
    const Memory totals = cut.chunks > 1 ? reduce_lines(arguments) : Memory();
    if (cut.chunks > 1) {
      arguments.cut = over_all_chunks(cut);
      launch_eager("running_totals", type_.dtype, grid_for(thread_count(arguments.cut)), arguments);
    }
    arguments.cut = cut;
    launch_eager("running_sum", type_.dtype, grid_for(thread_count(cut)), arguments);
  }

  void argsort() {
    Arguments arguments = arguments_with(0);
    arguments.cut = lines_along(type_.shape, axis());
    const Memory entries = sorted(operands_[0], arguments.cut);
    arguments.scratch = entries.address();
    launch_eager("finish_sort", operands_[0].dtype(), grid_for(arguments.count), arguments);
  }

  void factor() {
    Arguments arguments = arguments_with(operands_.size());
    const Cut cut = arguments.cut = lines_along(type_.shape, type_.shape.size() - 2);
    const Memory work(op_ == Op::solve ? operands_[0].bytes() : 0);
    arguments.scratch = work.address();
    launch_eager("factor", type_.dtype, block_each(cut.outer, cut.length * (cut.length + cut.inner)), arguments);
  }

  void multiply_integers() {
    Arguments arguments = arguments_with(2);
    const std::size_t rank = type_.shape.size();
    set_walk(arguments, detail::dimensions(type_.shape, 0, rank - 2),
             std::array{broadcast_strides(shape(0), rank), broadcast_strides(shape(1), rank)});
    arguments.limits[0] = type_.shape[rank - 2];
    const Index columns = type_.shape.back();
    arguments.cut = for_reduction({result_.size() / columns, shape(0).back(), columns, 1, 1}, kGridThreads);
    arguments.cut.chunks = 1;
    launch_eager("multiply_matrices", type_.dtype, grid_for(thread_count(arguments.cut)), arguments);
  }

  /// cuBLAS steps through a batch evenly, so a batch that is broadcast on only some axes is spelt out.
  Product::Factor factor_of(Array matrices) {
    const std::size_t rank = type_.shape.size();
    const Shape each = detail::dimensions(matrices.shape(), rank - 2, rank);
    const ir::Type whole{type_.dtype, detail::joined(detail::dimensions(type_.shape, 0, rank - 2), each)};
    const bool is_shared = matrices.size() == each.elements();
    if (!is_shared && matrices.shape() != whole.shape) {
      matrices = Evaluation(Op::broadcast, {&matrices, 1}, {}, whole).run();
    }
    return {static_cast<const char*>(uploads_.emplace_back(uploaded(matrices)).address()), false, is_shared};
  }

  void multiply_floats() {
    const Cut cut = lines_along(type_.shape, type_.shape.size() - 2);
    multiply({type_.dtype, cut.outer, cut.length, shape(0).back(), cut.inner, factor_of(operands_[0]),
              factor_of(operands_[1]), static_cast<char*>(result_.mutable_address())});
  }

  Op op_;
  std::span<Array> operands_;
  const ir::Attributes& attributes_;
  const ir::Type& type_;
  Array result_;
  std::vector<Array> uploads_;
};

/// Runs the primitives that a convolution or a pool is made of.
class Parts final : public ops::Interceptor {
 public:
  Array run(Op op, std::span<const Array> arrays, const ir::Attributes& attributes) {
    std::vector<ops::Operand> operands;
    for (const Array& each : arrays) operands.push_back({each});
    const ops::DeviceMixing mixing;
    const ops::Interception running(this);
    return ops::by_gathers(op, operands, attributes).array;
  }

 private:
  ops::Operand apply(Op op, std::span<ops::Operand> operands, const ir::Attributes& attributes) override {
    std::vector<Array> arrays;
    std::vector<ir::Type> types;
    for (ops::Operand& each : operands) types.push_back(ir::type_of(arrays.emplace_back(std::move(each.array))));
    return {eager_accelerator().evaluate(op, arrays, attributes, ir::definition(op).infer(types, attributes))};
  }
};

class Eager final : public detail::Accelerator {
 public:
  Array upload(const Array& array) override {
    if (host_has_taken_over()) return array;
    const Current current;
    return uploaded(array);
  }

  Array evaluate(Op op, std::span<Array> operands, const ir::Attributes& attributes, const ir::Type& result) override {
    const std::int64_t elements = result.shape.elements();
    if (elements == 0) return {result.dtype, result.shape};
    if (op == Op::size) return Array::scalar(operands[0].shape()[attributes.axis]);
    if (host_has_taken_over()) detail::fetch_all(operands);
    if (op == Op::reshape) return operands[0].view(result.shape);
    if (op == Op::bitcast) return operands[0].reinterpreted(result.dtype);
    if ((op == Op::resize || op == Op::cast) && ir::type_of(operands[0]) == result) return std::move(operands[0]);
    if (ops::moves_windows(op)) return Parts().run(op, operands, attributes);
    // Only staged numbers call the C library by name.
    const bool is_for_host = op == Op::libm || !runs_on_gpu(op) || host_has_taken_over();
    if (is_for_host) detail::fetch_all(operands);
    const auto is_on_host = [](const Array& operand) { return operand.device() == cpu; };
    if (std::ranges::all_of(operands, is_on_host) && (elements <= kHostElements || is_for_host)) {
      return ir::definition(op).evaluate(operands, attributes, result);
    }
    const Current current;
    return Evaluation(op, operands, attributes, result).run();
  }
};

}  // namespace

detail::Accelerator& eager_accelerator() {
  // Never destroyed, since the destructor of any static may compute.
  static auto* const kEager = new Eager;
  return *kEager;
}

}  // namespace graph::backends::gpu
