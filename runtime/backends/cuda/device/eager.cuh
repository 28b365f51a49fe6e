// The eager kernels of one dtype, which take shapes at run time. The text in front of this defines that dtype as
// `Element`, the ops' numbers as `kOpAdd` and so on, and `map_element`, which applies an op by its number. Its
// macros list the real dtypes, and say whether this one does without arithmetic.
#pragma once

#include "backends/cuda/device/factor.cuh"
#include "backends/cuda/device/reduce.cuh"
#include "backends/cuda/device/scatter.cuh"

namespace graph::backends::gpu {

template <class T>
T element(const Source& source, Index offset) {
  return source.data != nullptr ? static_cast<const T*>(source.data)[offset] : from_bits<T>(source.bits);
}

template <class T>
auto loader(const Source& source) {
  return [&source](Index offset) { return element<T>(source, offset); };
}

/// Where a point of the shape lies by one set of strides.
inline Index offset_by(const Arguments& given, int strides, Index point) {
  Index offset = 0;
#pragma unroll 1
  for (int axis = given.rank - 1; axis > 0; point /= given.shape[axis--]) {
    offset += point % given.shape[axis] * given.strides[strides][axis];
  }
  return offset + point * given.strides[strides][0];
}

template <class T>
T operand(const Arguments& given, int which, Index point) {
  return element<T>(given.operands[which], offset_by(given, which, point));
}

template <class Body>
__forceinline__ void each(const Arguments& given, Body body) {
  const Team team = whole_grid();
#pragma unroll 1
  for (Index i = team.first; i < given.count; i += team.stride) body(i);
}

template <class T>
T* result_of(const Arguments& given) {
  return static_cast<T*>(given.result);
}

extern "C" __global__ void map(Arguments given) {
  each(given, [&](Index i) {
    map_element(given.op, operand<Element>(given, 0, i), operand<Element>(given, 1, i), given.result, i);
  });
}

extern "C" __global__ void choose(Arguments given) {
  each(given,
       [&](Index i) { result_of<Element>(given)[i] = operand<Element>(given, operand<bool>(given, 0, i) ? 1 : 2, i); });
}

/// `op` is the position of the result's dtype among `To`.
template <class From, class... To>
void cast_to(const Arguments& given, Index i) {
  if constexpr (!kIsComplex<From>) {
    const From x = element<From>(given.operands[0], i);
    int dtype = 0;
    ((dtype++ == given.op ? void(result_of<To>(given)[i] = convert<To>(x)) : void()), ...);
  }
}

extern "C" __global__ void cast(Arguments given) {
  each(given, [&](Index i) { cast_to<Element, GRAPH_DTYPES>(given, i); });
}

extern "C" __global__ void count_up(Arguments given) {
  each(given, [&](Index i) { result_of<Element>(given)[i] = static_cast<Element>(i); });
}

/// Reads by the first strides, and writes by the second. The third place the window: in the result if `op` is set.
extern "C" __global__ void copy(Arguments given) {
  Index window = 0;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    window += clamped(element<i64>(given.starts[axis], 0), given.limits[axis]) * given.strides[2][axis];
  }
  const Index from = given.first[0] + (given.op != 0 ? 0 : window), to = given.first[1] + (given.op != 0 ? window : 0);
  each(given, [&](Index i) {
    result_of<Element>(given)[to + offset_by(given, 1, i)] =
        element<Element>(given.operands[0], from + offset_by(given, 0, i));
  });
}

/// The cut is the result's box, and the first limit the source's last position.
extern "C" __global__ void gather(Arguments given) {
  const Cut cut = given.cut;
  each(given, [&](Index i) {
    const Index inner = i % cut.inner, pick = i / cut.inner % cut.length, outer = i / cut.inner / cut.length;
    const Index last = given.limits[0];
    const Index position = clamped(element<i64>(given.operands[1], given.op == kOpGather ? pick : i), last);
    result_of<Element>(given)[i] =
        element<Element>(given.operands[0], (outer * (last + 1) + position) * cut.inner + inner);
  });
}

template <bool kAdds, class T>
void scatter_as(const Arguments& given) {
  const Index last = given.limits[0];
  const auto position = [&](Index pick) { return clamped(element<i64>(given.operands[1], pick), last); };
  if (given.scratch == nullptr) {
    scatter_in_turn<kAdds>(whole_grid(), given.cut, last + 1, position, loader<T>(given.operands[2]),
                           result_of<T>(given));
  } else {
    scatter_sorted<kAdds>(whole_grid(), given.cut, last + 1, static_cast<const Entry<i64>*>(given.scratch),
                          loader<T>(given.operands[2]), result_of<T>(given));
  }
}

/// The scratch memory, if there is any, has the sorted indices.
extern "C" __global__ void scatter(Arguments given) {
  given.op == kOpScatterAdd ? scatter_as<!GRAPH_IS_ONLY_MOVED, Element>(given) : scatter_as<false, Element>(given);
}

}  // namespace graph::backends::gpu
