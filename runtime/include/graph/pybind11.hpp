// Lets a function that pybind11 binds take and return tensors. `graph.hpp` does not include this.
// `docs/python.md` explains it. It needs neither NumPy's headers nor DLPack's.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "graph/detail/foreign.hpp"
#include "graph/error.hpp"
#include "graph/ops.hpp"

namespace graph::detail::python {

namespace py = pybind11;

/// How a capsule named "dltensor" starts.
struct DLPackTensor {
  const char* data;
  std::int32_t device_type, device_id, rank;
  std::uint8_t code, bits;
  std::uint16_t lanes;
  const std::int64_t *shape, *strides;
  std::uint64_t byte_offset;
};

/// A copy, since Python may write the original while a tensor that was kept still refers to it.
inline Tensor copied(DType dtype, const Shape& shape, const void* data, const std::int64_t* strides = nullptr) {
  Tensor wide = import_elements("a Python array", {definition_of(dtype).encoding, shape, data, strides});
  return wide.dtype() == dtype ? wide : astype(wide, dtype);
}

inline bool has_dlpack_type(DType dtype, const DLPackTensor& tensor) {
  constexpr int kInt = 0, kUnsigned = 1, kFloat = 2, kBfloat = 4, kComplex = 5, kBool = 6;
  const int of_number = is_floating(dtype) ? kFloat : is_signed_integer(dtype) ? kInt : kUnsigned;
  const int code = dtype == boolean ? kBool : dtype == bf16 ? kBfloat : is_complex(dtype) ? kComplex : of_number;
  return tensor.code == code && tensor.bits == 8 * dtype_size(dtype) && tensor.lanes == 1;
}

inline bool from_dlpack_producer(py::handle producer, Tensor& result) {
  constexpr int kCpu = 1, kPinned = 3;
  // PyTorch may have a negation pending, which its DLPack leaves out.
  const py::object settled = py::hasattr(producer, "resolve_neg") ? producer.attr("resolve_neg")()
                                                                  : py::reinterpret_borrow<py::object>(producer);
  const py::object capsule = settled.attr("__dlpack__")();
  const auto* tensor = static_cast<const DLPackTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (tensor == nullptr) throw py::error_already_set();
  if (tensor->device_type != kCpu && tensor->device_type != kPinned)
    throw Error("the array is on another device; move it to the CPU first");
  Shape shape;
  for (int axis = 0; axis < tensor->rank; ++axis) shape.push_back(tensor->shape[axis]);
  for (const DType dtype : kAllDTypes) {
    if (!has_dlpack_type(dtype, *tensor)) continue;
    result = copied(dtype, shape, tensor->data + tensor->byte_offset, tensor->strides);
    return true;
  }
  return false;
}

inline bool from_array_like(py::handle given, Tensor& result) {
  const py::object as_array = py::module_::import("numpy").attr("asarray"), array = as_array(given);
  const std::string code = py::str(array.attr("dtype").attr("str"));
  for (const DType dtype : kAllDTypes) {
    const std::string own(definition_of(dtype).numpy_code);
    if (code.substr(1) != own) continue;
    const py::buffer_info elements = py::buffer(as_array(array, "=" + own, "C")).request();
    result = copied(dtype, elements.shape, elements.ptr);
    return true;
  }
  return false;
}

/// A weak scalar, as a C++ number gives. False for an integer that no dtype holds.
inline bool from_number(py::handle number, Tensor& result) {
  const auto load_as = [&]<class T>(T) {
    py::detail::make_caster<T> caster;
    const bool fits = caster.load(number, false);
    if (fits) result = py::detail::cast_op<T>(caster);
    return fits;
  };
  struct Complex {
    using value_type = double;
    double real() const { return parts.real; }
    double imag() const { return parts.imag; }
    Py_complex parts;
  };
  if (PyComplex_Check(number.ptr())) {
    result = Complex{PyComplex_AsCComplex(number.ptr())};
    return true;
  }
  if (PyFloat_Check(number.ptr())) return load_as(0.0);
  return load_as(false) || load_as(0) || load_as(std::int64_t{}) || load_as(std::uint64_t{});
}

/// NumPy takes over the elements, which are copied only if something else shares them.
inline py::object to_numpy(Tensor x) {
  if (x.dtype() == bf16) x = astype(x, f32);
  auto own = std::make_unique<Array>(take_elements("a result for Python", std::move(x)));
  const py::capsule owner(own.get(), [](void* array) { delete static_cast<Array*>(array); });
  Array& array = *own.release();
  py::list shape;
  for (const std::int64_t size : array.shape()) shape.append(size);
  py::dict description;
  description["version"] = 3;
  description["shape"] = py::tuple(shape);
  description["typestr"] = "=" + std::string(definition_of(array.dtype()).numpy_code);
  description["data"] = py::make_tuple(reinterpret_cast<std::uintptr_t>(array.mutable_data()), false);
  const py::object holder = py::module_::import("types").attr("SimpleNamespace")(
      py::arg("__array_interface__") = description, py::arg("owner") = owner);
  return py::module_::import("numpy").attr("asarray")(holder);
}

}  // namespace graph::detail::python

namespace pybind11::detail {

template <>
struct type_caster<graph::Tensor> {
  PYBIND11_TYPE_CASTER(graph::Tensor, const_name("numpy.ndarray"));

  bool load(handle given, bool converts) {
    namespace python = graph::detail::python;
    // NumPy's own DLPack refuses some of its arrays, and its scalars may be Python's numbers too.
    if (hasattr(given, "__array_struct__")) return python::from_array_like(given, value);
    if (hasattr(given, "__dlpack__")) return python::from_dlpack_producer(given, value);
    if (!converts) return false;
    const bool is_number = PyLong_Check(given.ptr()) || PyFloat_Check(given.ptr()) || PyComplex_Check(given.ptr());
    return is_number ? python::from_number(given, value) : python::from_array_like(given, value);
  }

  static handle cast(graph::Tensor x, return_value_policy /*policy*/, handle /*parent*/) {
    return graph::detail::python::to_numpy(std::move(x)).release();
  }
};

template <>
struct type_caster<graph::Element> : type_caster<graph::Tensor> {};

}  // namespace pybind11::detail
