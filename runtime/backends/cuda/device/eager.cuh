// The eager kernels of one dtype, which take shapes at run time. The text in front of this defines that dtype as
// `Element`, the ops' numbers as `kOpAdd` and so on, and `map_element`, which applies an op by its number. Its
// macros list all the dtypes, and say whether this one is narrow.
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
template <class... To>
void cast_to(const Arguments& given, Index i) {
  const Element x = element<Element>(given.operands[0], i);
  int dtype = 0;
  ((dtype++ == given.op ? void(result_of<To>(given)[i] = convert<To>(x)) : void()), ...);
}

extern "C" __global__ void cast(Arguments given) {
  each(given, [&](Index i) { cast_to<GRAPH_DTYPES>(given, i); });
}

extern "C" __global__ void count_up(Arguments given) {
  each(given, [&](Index i) { result_of<Element>(given)[i] = convert<Element>(i); });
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
  given.op == kOpScatterAdd ? scatter_as<!GRAPH_IS_NARROW, Element>(given) : scatter_as<false, Element>(given);
}

#if !GRAPH_IS_NARROW

/// Calls `run(partial)` with the reduction that the op names.
template <class T, class Run>
__forceinline__ void with_reduction(int op, Run run) {
  if constexpr (!kIsBool<T>) {
    if (op == kOpReduceSum) run(Fold<Add, T>{});
    if (op == kOpReduceProd) run(Fold<Multiply, T>{});
  }
  if (op == kOpReduceMax) run(Fold<ReduceMax, T>{});
  if (op == kOpReduceMin) run(Fold<ReduceMin, T>{});
  if (op == kOpArgmax) run(Search<true, T>{});
  if (op == kOpArgmin) run(Search<false, T>{});
}

/// Leaves results or, with several chunks, partial ones in the scratch memory.
extern "C" __global__ void reduce_lines(Arguments given) {
  const Cut cut = given.cut;
  with_reduction<Element>(given.op, [&](auto kind) {
    using Partial = decltype(kind);
    const auto take = [&](Partial& partial, Index outer, Index position, Index inner) {
      partial.take(element<Element>(given.operands[0], (outer * cut.length + position) * cut.inner + inner), position);
    };
    reduce<Partial>(whole_grid(), cut, take, [&](const Partial& partial, Index at) {
      if (cut.chunks > 1) {
        static_cast<Partial*>(given.scratch)[at] = partial;
      } else {
        result_of<decltype(partial.result())>(given)[at] = partial.result();
      }
    });
  });
}

extern "C" __global__ void reduce_partials(Arguments given) {
  with_reduction<Element>(given.op, [&](auto kind) {
    using Partial = decltype(kind);
    reduce_chunks(
        whole_grid(), given.cut, static_cast<const Partial*>(given.scratch),
        [&](const Partial& partial, Index at) { result_of<decltype(partial.result())>(given)[at] = partial.result(); });
  });
}

/// With `op` set, the keys are indices, and are clamped to the first limit.
extern "C" __global__ void start_sort(Arguments given) {
  const auto load = [&](Index offset) {
    const Element key = element<Element>(given.operands[0], offset);
    return given.op != 0 ? static_cast<Element>(clamped(convert<i64>(key), given.limits[0])) : key;
  };
  sort_runs(whole_grid(), given.cut, load, result_of<Entry<Element>>(given));
}

/// The first limit is the width of the runs.
extern "C" __global__ void continue_sort(Arguments given) {
  merge_runs(whole_grid(), given.cut, given.limits[0], static_cast<const Entry<Element>*>(given.scratch),
             result_of<Entry<Element>>(given));
}

extern "C" __global__ void finish_sort(Arguments given) {
  write_order(whole_grid(), given.cut, static_cast<const Entry<Element>*>(given.scratch), result_of<i64>(given));
}

extern "C" __global__ void running_sum(Arguments given) {
  cumulate(whole_grid(), given.cut, static_cast<const Fold<Add, Element>*>(given.scratch),
           loader<Element>(given.operands[0]), result_of<Element>(given));
}

/// The shape and its strides are those of the batch, and the first limit is the number of rows.
extern "C" __global__ void multiply_matrices(Arguments given) {
  using Sum = Fold<Add, Element>;
  const Cut cut = given.cut;
  const Index rows = given.limits[0];
  const auto take = [&](Sum& sum, Index outer, Index position, Index column) {
    const Index left = offset_by(given, 0, outer / rows) + outer % rows * cut.length + position;
    const Index right = offset_by(given, 1, outer / rows) + position * cut.inner + column;
    sum.take(Multiply{}(element<Element>(given.operands[0], left), element<Element>(given.operands[1], right)), 0);
  };
  reduce<Sum>(whole_grid(), cut, take, [&](const Sum& sum, Index at) { result_of<Element>(given)[at] = sum.result(); });
}

template <class T>
void factor_as(const Arguments& given) {
  if constexpr (kIsFloat<T>) {
    const Cut cut = given.cut;
    if (given.op == kOpSolve) {
      solve(whole_grid(), cut.outer, cut.length, cut.inner, loader<T>(given.operands[0]), loader<T>(given.operands[1]),
            static_cast<T*>(given.scratch), result_of<T>(given));
    } else {
      cholesky(whole_grid(), cut.outer, cut.length, loader<T>(given.operands[0]), result_of<T>(given));
    }
  }
}

/// The cut is the result's batch, rows and columns.
extern "C" __global__ void factor(Arguments given) { factor_as<Element>(given); }

#endif

}  // namespace graph::backends::gpu
