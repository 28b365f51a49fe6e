// Further ways of the Python array API to make and to arrange tensors. `yielding.hpp` says why they are templates.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "graph/yielding.hpp"

namespace graph {

// Making tensors.

/// From `start` in steps, up to and without `stop`. Numbers give `i32` or `f32`, unless they have 64-bit integers.
template <class = void>
Tensor arange(const TensorArgument& start, const TensorArgument& stop, const TensorArgument& step = 1,
              Setting<DType> dtype = none);
template <class = void>
Tensor linspace(const TensorArgument& first, const TensorArgument& last, HostInt n, Setting<DType> dtype,
                bool endpoint);
/// Ones on the diagonal that `offset` moves up.
template <class = void>
Tensor eye(HostInt rows, Setting<HostInt> columns, HostInt offset = 0, Setting<DType> dtype = none);
template <class = void>
Tensor zeros_like(const TensorArgument& x, Setting<DType> dtype);
template <class = void>
Tensor ones_like(const TensorArgument& x, Setting<DType> dtype);
template <class = void>
Tensor full_like(const TensorArgument& x, const TensorArgument& value, Setting<DType> dtype = none);

/// Each vector, repeated along the others' axes. "xy" swaps the first two axes, and "ij" does not.
template <class = void>
std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, std::string_view indexing = "xy");
template <class = void>
std::vector<Tensor> meshgrid(const TensorArgument& x, const TensorArgument& y, std::string_view indexing = "xy");
template <class = void>
std::vector<Tensor> meshgrid(const TensorArgument& x, const TensorArgument& y, const TensorArgument& z,
                             std::string_view indexing = "xy");
template <class = void>
std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors);
template <class = void>
std::vector<Tensor> broadcast_arrays(const TensorArgument& a, const TensorArgument& b, const OptionalTensor& c = none,
                                     const OptionalTensor& d = none);

// Axes.

template <class = void>
Tensor moveaxis(const TensorArgument& x, const Axes& source, const Axes& destination);
template <class = void>
Tensor swapaxes(const TensorArgument& x, HostInt first, HostInt second);
/// The axes are those of the result.
template <class = void>
Tensor expand_dims(const TensorArgument& x, const Axes& axes);
template <class = void>
Tensor squeeze(const TensorArgument& x, const Axes& axes);
template <class = void>
Tensor flip(const TensorArgument& x, const Axes& axes);

// Joining and cutting. With `none` for an axis, these work on the elements in row-major order.

template <class = void>
Tensor concat(const std::vector<Tensor>& parts, None axis);
template <class = void>
std::vector<Tensor> unstack(const TensorArgument& x, HostInt axis = 0);
/// Into that many parts of one size, or before each position.
template <class = void>
std::vector<Tensor> split(const TensorArgument& x, HostInt parts, HostInt axis = 0);
template <class = void>
std::vector<Tensor> split(const TensorArgument& x, std::initializer_list<HostInt> positions, HostInt axis = 0);
/// A `{before, after}` for each axis, or one for all.
template <class = void>
Tensor pad(const TensorArgument& x, std::initializer_list<Shape> widths, const TensorArgument& value = 0);
/// Towards the end, from where elements come round to the front.
template <class = void>
Tensor roll(const TensorArgument& x, const TensorArgument& shift, const Axes& axes = none);
template <class = void>
Tensor roll(const TensorArgument& x, std::initializer_list<HostInt> shifts, const Axes& axes);
/// Each position so many times: one number for all, or one for each.
template <class = void>
Tensor repeat(const TensorArgument& x, const TensorArgument& repeats, Setting<HostInt> axis = none);
/// The whole tensor, so many times along each of its last axes.
template <class = void>
Tensor tile(const TensorArgument& x, const Axes& repetitions);
/// `x` with the values where `take_along_axis` would read. Of repeated indices the last wins.
template <class = void>
Tensor put_along_axis(const TensorArgument& x, const TensorArgument& indices, const TensorArgument& values,
                      HostInt axis);

}  // namespace graph
