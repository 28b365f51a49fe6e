// More kernels for the text of `eager.cuh`, which a narrow or complex dtype does without: it is converted before any arithmetic.
#pragma once

#include "backends/cuda/device/eager.cuh"

namespace graph::backends::gpu {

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

extern "C" __global__ void running_totals(Arguments given) {
  using Sum = Fold<Add, Element>;
  cumulate_chunks<Sum>(whole_grid(), given.cut, nullptr, static_cast<Sum*>(given.scratch));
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

}  // namespace graph::backends::gpu
