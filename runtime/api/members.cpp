// What a tensor tells the host about itself.
#include <ostream>

#include "graph/function.hpp"
#include "operands/direct.h"
#include "operands/recorder.h"
#include "operands/sizes.h"
#include "operands/splits.h"

namespace graph {
namespace {

/// Runs the kernel itself, since a tracer need not fold a large cast.
detail::Array converted(const char* op, detail::Array array, DType dtype) {
  if (is_complex(array.dtype()) || is_complex(dtype)) {
    const ops::Operand given{.array = std::move(array), .placement = detail::DevicePlacement::cpu};
    if (dtype != boolean && !is_complex(dtype)) ops::require_real(op, given);
    const auto cast = [](std::span<const ops::Operand> both) { return ops::cast(both[0], ops::dtype(both[1])); };
    return ops::compute_decomposition(cast, std::array{given, ops::constant(0, dtype)}).array;
  }
  return ir::definition(ir::Op::cast).evaluate({&array, 1}, {.dtype = dtype}, {dtype, array.shape()});
}

}  // namespace

using detail::read;

DType Tensor::dtype() const { return ops::read_property(*this, "dtype", ops::dtype); }

Shape Tensor::shape() const {
  if (detail::recorder == nullptr && contents_.array) return contents_.array.shape();
  Shape all;
  for (const ir::Dim size : ops::read_shape(*this, "shape")) all.push_back(ops::on_host(size));
  return all;
}

std::int64_t Tensor::shape(HostInt axis) const {
  const ir::Dims all = ops::read_shape(*this, "shape");
  return ops::on_host(all[detail::resolve_axis("shape", axis, all)]);
}

int Tensor::ndim() const { return static_cast<int>(ops::read_property(*this, "ndim", ops::rank)); }

std::int64_t Tensor::size() const { return ops::on_host(ops::count(ops::read_shape(*this, "size"))); }

Device Tensor::device() const {
  return ops::read_property(*this, "device", [](const detail::Contents& contents) {
    return detail::devices_in_use() ? device_of(placement_of(contents)) : cpu;
  });
}

Tensor Tensor::to(Device device) const {
  if (ops::is_split(*this)) return ops::map_cases(*this, [&](const Tensor& each) { return each.to(device); });
  return detail::make_tensor(moved_to(read(*this, "to"), device));
}

detail::Array Tensor::only_element(const char* op, DType dtype) const {
  const detail::Array& own = contents_.array;
  if (ops::is_plainly_eager() && own && own.dtype() == dtype && own.shape().empty()) return own;
  return converted(op, ops::on_host(op, ops::scalar(op, "the tensor", read(*this, op))), dtype);
}

detail::Array Tensor::elements(DType dtype) const {
  return converted("to_vector", ops::on_host("to_vector", read(*this, "to_vector")), dtype);
}

Tensor::operator bool() const { return *only_element("operator bool", boolean).as<bool>(); }

Tensor::Iterator Tensor::begin() const { return {*this, 0}; }

Tensor::Iterator Tensor::end() const {
  const detail::Contents contents = read(*this, "end");
  if (ops::rank(contents) == 0) detail::raise("cannot iterate over a tensor of shape []");
  return {*this, static_cast<std::uint64_t>(ops::on_host(ops::shape(contents).front()))};
}

void open_size(const Tensor& x, HostInt axis) {
  const detail::Contents contents = read(x, "open_size");
  const int along = detail::resolve_axis("open_size", axis, ops::shape(contents));
  if (detail::recorder != nullptr) detail::recorder->leave_open(contents, static_cast<std::size_t>(along));
}

}  // namespace graph
