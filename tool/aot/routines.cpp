#include "aot/routines.h"

#include <map>
#include <span>
#include <sstream>
#include <vector>

#include "aot/extent.h"
#include "aot/refusal.h"
#include "ir/sizes.h"
#include "plan/expression.h"
#include "primitives/nn/convolution.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using detail::concatenate;
using Extents = std::vector<Extent>;

Extent bytes_of(DType dtype) { return static_cast<std::int64_t>(dtype_size(dtype)); }

/// Ops compute in no narrow dtype, and move those as bytes.
const char* element_type(DType dtype) {
  static const std::map<DType, const char*> kNames{
      {boolean, "bool"},       {u8, "unsigned char"},    {i32, "int"},   {u32, "unsigned"},
      {i64, "long"},           {u64, "unsigned long"},   {f32, "float"}, {f64, "double"},
      {c64, "_Complex float"}, {c128, "_Complex double"}};
  return kNames.contains(dtype) ? kNames.at(dtype) : "char";
}

Extent product(std::span<const Extent> sizes) {
  Extent all;
  for (const Extent& size : sizes) all = all * size;
  return all;
}

Extents with_last(const Extents& shape, std::size_t dropped, const Extents& added) {
  Extents changed(shape.begin(), shape.end() - static_cast<std::ptrdiff_t>(dropped));
  changed.insert(changed.end(), added.begin(), added.end());
  return changed;
}

template <class Items>
std::string joined(const Items& items) {
  std::string text;
  for (const auto& item : items) text += concatenate(text.empty() ? "" : ", ", item);
  return text;
}

/// An operand or a result.
struct Argument {
  Extent batch() const { return product(std::span(shape).first(shape.size() - 2)); }
  Extent rows() const { return shape[shape.size() - 2]; }
  Extent columns() const { return shape.back(); }
  Extent before(std::size_t axis) const { return product(std::span(shape).first(axis)); }
  Extent from(std::size_t axis) const { return product(std::span(shape).subspan(axis)); }
  std::string bytes() const { return concatenate("static_cast<char*>(", address, ')'); }

  friend std::ostream& operator<<(std::ostream& out, const Argument& x) {
    return out << "reinterpret_cast<" << element_type(x.dtype) << "*>(" << x.address << ')';
  }

  DType dtype;
  std::string address;
  Extents shape{};
};

/// Writes one call. A file's open sizes are tested here, since no type rule will see them.
class Call {
 public:
  Call(const Bounds& bounds, const ir::Node& primitive, int vector_bytes)
      : node(primitive),
        axis(static_cast<std::size_t>(primitive.attributes.axis)),
        lanes(2 * vector_bytes / static_cast<int>(dtype_size(primitive.result()->type.dtype))),
        bounds_(bounds) {
    for (const ir::Value* operand : node.operands) operands.push_back(read(operand, operands.size()));
  }

  void require(const Extent& a, const char* relation, const Extent& b) {
    if (a.text != b.text || relation != std::string_view("=="))
      text_ << "if (!(" << a << ' ' << relation << ' ' << b << ")) return false;\n";
  }

  void require_equal(const Extents& a, const Extents& b) {
    for (std::size_t i = 0; i < a.size(); ++i) require(a[i], "==", b[i]);
  }

  /// The `shape` attribute, with the last operands for its open sizes.
  Extents given_shape() {
    std::size_t next = operands.size() - ir::size_operands(node.attributes);
    const Shape largest = bounds_.largest_shape(node.result());
    Extents shape;
    for (const std::int64_t size : node.attributes.shape) {
      shape.push_back(ir::is_open(size) ? named(concatenate('*', operands[next++]), largest[shape.size()]) : size);
    }
    return shape;
  }

  Argument result(const Extents& shape, std::size_t which = 0) {
    const ir::Type& type = node.results[which]->type;
    const std::string value = concatenate("values[", operands.size() + which, ']'), slot = "as_slot(" + value + ')';
    for (std::size_t i = 0; i < shape.size(); ++i) {
      if (!ir::is_open(type.shape[i])) require(shape[i], "==", type.shape[i]);
      if (ir::is_open(type)) text_ << slot << ".sizes[" << i << "] = " << shape[i] << ";\n";
    }
    if (!ir::is_open(type)) return {type.dtype, value, shape};
    text_ << "if (!claim(run, " << slot << ", " << bytes_of(type.dtype) << ", " << shape.size() << ")) return false;\n";
    return {type.dtype, slot + ".data", shape};
  }

  const char* scratch(const Extent& bytes) {
    scratch_bytes_ = bytes.most;
    return "scratch";
  }

  template <class... Arguments>
  void to(const std::string& routine, const Arguments&... arguments) {
    statement(routine + '(' + joined(std::vector{concatenate(arguments)...}) + ')');
  }
  void statement(const std::string& text) { text_ << text << ";\n"; }
  RoutineCall finish() const { return {text_.str(), scratch_bytes_}; }

  const ir::Node& node;
  const std::size_t axis;
  const int lanes;  ///< Of two vector registers.
  std::vector<Argument> operands;

 private:
  Extent named(const std::string& expression, std::int64_t most) {
    Extent size(concatenate("size", names_++), static_cast<double>(most));
    text_ << "const Size " << size << " = " << expression << ";\n";
    text_ << "if (" << size << " < 0 || " << size << " > " << most << ") return run->fail(kOutOfRoom);\n";
    return size;
  }

  Argument read(const ir::Value* operand, std::size_t position) {
    const std::string value = concatenate("values[", position, ']'), slot = "as_slot(" + value + ')';
    Argument argument{operand->type.dtype, ir::is_open(operand->type) ? slot + ".data" : value};
    const Shape largest = bounds_.largest_shape(operand);
    for (std::size_t i = 0; i < largest.size(); ++i) {
      const bool is_open = ir::is_open(operand->type.shape[i]);
      argument.shape.push_back(is_open ? named(concatenate(slot, ".sizes[", i, ']'), largest[i]) : largest[i]);
    }
    return argument;
  }

  const Bounds& bounds_;
  std::ostringstream text_;
  double scratch_bytes_ = 0;
  int names_ = 0;
};

const Argument& square(Call& call) {
  call.require(call.operands[0].rows(), "==", call.operands[0].columns());
  return call.operands[0];
}

void solve(Call& call, const char* routine) {
  const Argument &a = square(call), &b = call.operands[1];
  call.require_equal(with_last(a.shape, 1, {}), with_last(b.shape, 1, {}));
  call.to(routine, a, b, call.result(b.shape), a.batch(), a.rows(), b.columns(),
          call.scratch(a.rows() * (a.rows() + b.columns()) * bytes_of(f64)));
}

void cholesky(Call& call, const char* routine) {
  const Argument& a = square(call);
  call.to(routine, a, call.result(a.shape), a.batch(), a.rows());
}

void lu(Call& call, const char* routine) {
  const Argument& a = square(call);
  call.to(routine, a, call.result(a.shape), call.result(with_last(a.shape, 1, {}), 1), a.batch(), a.rows(),
          call.scratch(a.rows() * a.rows() * bytes_of(f64)));
}

void det(Call& call, const char* routine) {
  const Argument& a = square(call);
  call.to(routine, a, call.result(with_last(a.shape, 2, {})), a.batch(), a.rows(),
          call.scratch(a.rows() * a.rows() * bytes_of(f64)));
}

void pivoted_rows(Call& call, const char* routine) {
  const Argument& pivots = call.operands[0];
  call.to(routine, pivots, call.result(pivots.shape), pivots.before(pivots.shape.size() - 1), pivots.columns());
}

const char* scratch_for_reflections(Call& call, const Argument& a) {
  return call.scratch((a.rows() + 2) * (a.columns() + 1) * bytes_of(f64));
}

void qr(Call& call, const char* routine) {
  const Argument& a = call.operands[0];
  const Extent least = lesser(a.rows(), a.columns());
  call.to(routine, a, call.result(with_last(a.shape, 1, {least})),
          call.result(with_last(a.shape, 2, {least, a.columns()}), 1), a.batch(), a.rows(), a.columns(),
          scratch_for_reflections(call, a));
}

void complement(Call& call, const char* routine) {
  const Argument& q = call.operands[0];
  call.require(q.columns(), "<=", q.rows());
  call.to(routine, q, call.result(with_last(q.shape, 1, {q.rows() - q.columns()})), q.batch(), q.rows(), q.columns(),
          scratch_for_reflections(call, q));
}

void eigh(Call& call, const char* routine) {
  const Argument& a = square(call);
  const std::string vectors = call.node.results.size() > 1 ? concatenate(", ", call.result(a.shape, 1)) : "";
  call.to(routine, a, call.result(with_last(a.shape, 1, {})), a.batch(), a.rows(),
          call.scratch(a.rows() * (a.rows() * 2 + 1) * bytes_of(f64)) + vectors);
}

const char* scratch_for_svd(Call& call, const Argument& a) {
  return call.scratch((a.rows() + a.columns() + 1) * (lesser(a.rows(), a.columns()) + 1) * bytes_of(f64));
}

void svd(Call& call, const char* routine) {
  const Argument& a = call.operands[0];
  const Extent least = lesser(a.rows(), a.columns());
  const bool has_vectors = call.node.results.size() > 1;
  const std::string vectors = has_vectors ? concatenate(", ", call.result(with_last(a.shape, 1, {least})), ", ",
                                                        call.result(with_last(a.shape, 2, {least, a.columns()}), 2))
                                          : "";
  call.to(routine, a, call.result(with_last(a.shape, 2, {least}), has_vectors ? 1 : 0), a.batch(), a.rows(),
          a.columns(), scratch_for_svd(call, a) + vectors);
}

void pinv(Call& call, const char* routine) {
  const Argument &a = call.operands[0], &tolerances = call.operands[1];
  call.require_equal(tolerances.shape, with_last(a.shape, 2, {}));
  call.to(routine, a, tolerances, call.result(with_last(a.shape, 2, {a.columns(), a.rows()})), a.batch(), a.rows(),
          a.columns(), scratch_for_svd(call, a));
}

std::string around_axis(const Call& call) {
  const Argument& x = call.operands[0];
  return joined(Extents{x.before(call.axis), x.shape[call.axis], x.from(call.axis + 1)});
}

void argsort(Call& call, const char* routine) {
  const Argument& x = call.operands[0];
  call.to(routine, x, call.result(x.shape), around_axis(call), call.scratch(x.shape[call.axis] * 4 * bytes_of(i64)));
}

void arg_top_k(Call& call, const char* routine) {
  const Shape& taking = call.node.attributes.axes;
  Extents shape = call.operands[0].shape;
  const Extent count = shape[call.axis] = taking[0];
  call.to(routine, call.operands[0], call.result(shape), around_axis(call), count, taking[1] != 0,
          call.scratch((count + 8) * 8 * bytes_of(i64)));
}

void recurrence(Call& call, const char* routine) {
  const Argument &a = call.operands[0], &b = call.operands[1];
  call.require_equal(a.shape, b.shape);
  call.to(routine, a, b, call.result(a.shape), around_axis(call));
}

void reduce_prod(Call& call, const char* routine) {
  Extents shape = call.operands[0].shape;
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(call.axis));
  call.to(routine, call.operands[0], call.result(shape), around_axis(call));
}

void concat(Call& call, const char* routine) {
  Extents shape = call.operands[0].shape;
  Extent length = 0;
  for (const Argument& part : call.operands) {
    length = length + (shape[call.axis] = part.shape[call.axis]);
    call.require_equal(part.shape, shape);
  }
  shape[call.axis] = length;
  const Argument whole = call.result(shape);
  call.statement("char* next = " + whole.bytes());
  for (const Argument& part : call.operands) {
    call.to(routine, part.bytes(), part.before(call.axis), part.from(call.axis) * bytes_of(part.dtype), "next",
            whole.from(call.axis) * bytes_of(part.dtype));
  }
}

void resize(Call& call, const char* routine) {
  const Argument& x = call.operands[0];
  const Argument resized = call.result(call.given_shape());
  const auto sizes = [&](const Extents& shape) { return '{' + joined(with_last(shape, 0, {bytes_of(x.dtype)})) + '}'; };
  call.to(routine, x.bytes(), resized.bytes(), sizes(x.shape), sizes(resized.shape),
          call.scratch(product(x.shape) * bytes_of(x.dtype)));
}

/// The `axes` sizes before `end`, as a `Box`.
template <class Iterator>
std::string box(Iterator end, std::size_t axes, std::int64_t missing = 1) {
  Extents sizes(3 - axes, missing);
  sizes.insert(sizes.end(), end - static_cast<std::ptrdiff_t>(axes), end);
  return '{' + joined(sizes) + '}';
}

void convolution(Call& call, const char* routine) {
  const ops::ConvPart wanted = *ops::conv_part_of(call.node.op);
  const Argument result = call.result(call.given_shape());
  std::array<Extents, 3> parts;
  parts[wanted] = result.shape;
  for (const std::size_t position : {0, 1}) parts[ops::conv_part_at(position, wanted)] = call.operands[position].shape;
  const auto& [x, w, y] = parts;
  call.statement(concatenate("if (", product(x), " == 0 || ", product(w), " == 0 || ", product(y),
                             " == 0) return fill(", result.bytes(), ", ",
                             product(result.shape) * bytes_of(result.dtype), ", '\\0'), true"));
  const Shape& steps = call.node.attributes.axes;
  const std::size_t axes = x.size() - 2;
  const Extent groups = x[1] / w[1], depth = product(std::span(w).subspan(1));
  call.require_equal({x[0], w[0], groups * w[1]}, {y[0], y[1], x[1]});
  call.require(w[0] / groups * groups, "==", w[0]);
  for (std::size_t i = 0; i < axes; ++i)
    call.require((y[2 + i] - 1) * steps[i] + (w[2 + i] - 1) * steps[axes + i], "<", x[2 + i]);
  const std::vector boxes{box(x.end(), axes), box(y.end(), axes), box(w.end(), axes), box(steps.begin() + axes, axes),
                          box(steps.end(), axes)};
  const Extent sums = wanted == ops::kConvWeights ? product(w) : 0;
  call.to(concatenate(routine, '<', call.lanes, '>'), call.operands[0], call.operands[1], result,
          concatenate("Convolution{", joined(Extents{x[0], groups, w[1], w[0] / groups}), ", ", joined(boxes), '}'),
          call.scratch((sums + depth + (depth + w[0]) * call.lanes) * bytes_of(f64)));
}

void max_pool(Call& call, const char* routine) {
  const Argument& x = call.operands[0];
  const Shape &window = call.node.attributes.shape, &steps = call.node.attributes.axes;
  const std::size_t axes = window.size();
  Extents shape = x.shape;
  for (std::size_t i = 0; i < axes; ++i) {
    const Extent padded = x.shape[2 + i] + 2 * steps[axes + i];
    call.require(0, "<", x.shape[2 + i]);
    call.require(window[i], "<=", padded);
    shape[2 + i] = (padded - window[i]) / steps[i] + 1;
  }
  const std::vector boxes{box(x.shape.end(), axes), box(shape.end(), axes), box(window.end(), axes),
                          box(steps.begin() + axes, axes), box(steps.end(), axes, 0)};
  call.to(routine, x, call.result(shape), concatenate("Pool{", x.before(2), ", ", joined(boxes), '}'));
}

struct Routine {
  std::string_view op;
  const char* name;
  void (*write)(Call& call, const char* routine);
};

constexpr std::array kRoutines{
    Routine{"solve", "solve", solve},
    Routine{"solve_lower", "solve_triangular<Triangle::lower>", solve},
    Routine{"solve_upper", "solve_triangular<Triangle::upper>", solve},
    Routine{"cholesky", "cholesky", cholesky},
    Routine{"lu", "lu", lu},
    Routine{"det", "det", det},
    Routine{"pivoted_rows", "pivoted_rows", pivoted_rows},
    Routine{"qr", "qr", qr},
    Routine{"complement", "complement", complement},
    Routine{"eigh", "eigh", eigh},
    Routine{"eigvalsh", "eigh", eigh},
    Routine{"svd", "svd", svd},
    Routine{"svdvals", "svd", svd},
    Routine{"pinv", "pinv", pinv},
    Routine{"argsort", "argsort", argsort},
    Routine{"arg_top_k", "arg_top_k", arg_top_k},
    Routine{"recurrence", "recurrence", recurrence},
    Routine{"complex_reduce_prod", "reduce_prod", reduce_prod},
    Routine{"concat", "append_rows", concat},
    Routine{"resize", "resize", resize},
    Routine{"conv", "conv", convolution},
    Routine{"conv_transpose", "conv_transpose", convolution},
    Routine{"conv_weights", "conv_weights", convolution},
    Routine{"max_pool", "max_pool<false>", max_pool},
    Routine{"max_pool_positions", "max_pool<true>", max_pool},
};

}  // namespace

RoutineCall call_routine(const plan::Plan& plan, const Bounds& bounds, const ir::Node& node, int vector_bytes) {
  const std::string_view op = ir::definition(node.op).name;
  const auto* routine = std::ranges::find(kRoutines, op, &Routine::op);
  if (routine == kRoutines.end()) {
    refuse(*plan.graph, node.location, op,
           plan::kGeneratedOps.contains(node.op) ? " of an empty tensor that also has an open size" : "",
           " needs GraphLift's runtime");
  }
  Call call(bounds, node, vector_bytes);
  routine->write(call, routine->name);
  return call.finish();
}

}  // namespace graphlift::aot
