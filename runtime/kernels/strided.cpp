#include "kernels/strided.h"

#include <algorithm>
#include <cstring>

#include "core/parallel_for.h"
#include "kernels/domain.h"

namespace graph::kernels {

using detail::Array;

Strides row_major_strides(const Shape& shape) {
  Strides strides{};
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  return strides;
}

Strides broadcast_strides(const Shape& from, std::size_t rank) {
  const Strides own = row_major_strides(from);
  Strides strides{};
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] != 1) strides[rank - from.size() + axis] = own[axis];
  }
  return strides;
}

RowWalk::RowWalk(const Shape& shape, std::span<const Strides> strides) {
  const auto continues = [&](const Axis& inner, std::size_t axis) {
    for (std::size_t array = 0; array < strides.size(); ++array) {
      if (strides[array][axis] != inner.strides[array] * inner.size) return false;
    }
    return true;
  };
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 0) return;
    if (shape[axis] == 1) continue;
    if (rank_ == 0 || !continues(axes_[rank_ - 1], axis)) {
      for (std::size_t array = 0; array < strides.size(); ++array) axes_[rank_].strides[array] = strides[array][axis];
      ++rank_;
    }
    axes_[rank_ - 1].size *= shape[axis];
  }
  rows_left_ = 1;
  for (std::size_t axis = 1; axis < rank_; ++axis) rows_left_ *= axes_[axis].size;
}

void RowWalk::next() {
  --rows_left_;
  for (std::size_t index = 1; index < rank_; ++index) {
    Axis& axis = axes_[index];
    const bool wraps = ++axis.position == axis.size;
    const std::int64_t moved = wraps ? 1 - axis.size : 1;
    for (std::size_t array = 0; array < kMaxArrays; ++array) offsets_[array] += moved * axis.strides[array];
    if (!wraps) return;
    axis.position = 0;
  }
}

void RowWalk::skip(std::int64_t rows) {
  rows_left_ -= rows;
  for (std::size_t index = 1; index < rank_ && rows > 0; ++index) {
    Axis& axis = axes_[index];
    const std::int64_t reached = axis.position + rows;
    rows = reached < axis.size ? 0 : reached == axis.size ? 1 : reached / axis.size;
    const std::int64_t moved = reached - rows * axis.size - axis.position;
    axis.position += moved;
    for (std::size_t array = 0; array < kMaxArrays; ++array) offsets_[array] += moved * axis.strides[array];
  }
}

namespace {

constexpr std::int64_t kRowsAcross = 16;

template <class T>
void transpose_four(const T* from, std::int64_t from_step, T* to, std::int64_t to_step) {
  using Four [[gnu::vector_size(4 * sizeof(T))]] = T;
  Four in[4];
  for (int i = 0; i < 4; ++i) std::memcpy(&in[i], from + i * from_step, sizeof(Four));
  const Four a = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
             b = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
  const Four c = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5),
             d = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
  const Four out[4] = {__builtin_shufflevector(a, c, 0, 1, 4, 5), __builtin_shufflevector(a, c, 2, 3, 6, 7),
                       __builtin_shufflevector(b, d, 0, 1, 4, 5), __builtin_shufflevector(b, d, 2, 3, 6, 7)};
  for (int i = 0; i < 4; ++i) std::memcpy(to + i * to_step, &out[i], sizeof(Four));
}

/// A few rows at a time, so that a transpose uses all of each cache line that it reads.
template <class T>
void copy_across(const RowWalk& walk, std::int64_t rows, const T* read, T* write) {
  constexpr std::int64_t kTile = 16;
  const std::int64_t length = walk.length(), read_step = walk.step(0), write_step = walk.step(1);
  std::int64_t first = 0;
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    for (; walk.row_step(0) == 1 && write_step == 1 && rows % 4 == 0 && first + 4 <= length; first += 4) {
      for (std::int64_t row = 0; row < rows; row += 4) {
        transpose_four(read + row + first * read_step, read_step, write + row * walk.row_step(1) + first,
                       walk.row_step(1));
      }
    }
  }
  for (; first < length; first += kTile) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const T* from = read + row * walk.row_step(0) + first * read_step;
      T* to = write + row * walk.row_step(1) + first * write_step;
      for (std::int64_t i = 0; i < std::min(kTile, length - first); ++i) to[i * write_step] = from[i * read_step];
    }
  }
}

template <class T>
void copy_rows(RowWalk walk, std::int64_t begin, std::int64_t end, const T* source, T* target) {
  const std::int64_t length = walk.length();
  walk.skip(begin);
  while (begin < end) {
    const T* read = source + walk.offset(0);
    T* write = target + walk.offset(1);
    std::int64_t rows = 1;
    if (walk.step(0) == 1 && walk.step(1) == 1) {
      std::memcpy(write, read, static_cast<std::size_t>(length) * sizeof(T));
    } else if (walk.step(0) == 0 && walk.step(1) == 1) {
      std::fill_n(write, length, T{*read});
    } else {
      rows = std::min({kRowsAcross, walk.even_rows(), end - begin});
      copy_across(walk, rows, read, write);
    }
    walk.skip(rows);
    begin += rows;
  }
}

}  // namespace

void copy_box(const Shape& box, const Array& source, const Layout& from, Array& target, const Layout& to) {
  constexpr std::int64_t kGrain = 4096;
  const RowWalk walk(box, std::array{from.strides, to.strides});
  with_size_of(source.dtype(), [&]<class T>(T) {
    T* const output = target.as_mutable<T>();
    if (walk.done()) return;
    parallel::parallel_for(
        box.elements() / walk.length(),
        (kGrain / walk.length() / kRowsAcross + 1) * (walk.step(0) > 1 || walk.length() < kGrain ? kRowsAcross : 1),
        [&](std::int64_t begin, std::int64_t end) {
          copy_rows(walk, begin, end, source.as<T>() + from.offset, output + to.offset);
        });
  });
}

Array extract_box(const Shape& box, const Array& source, const Layout& from) {
  Array result(source.dtype(), box);
  copy_box(box, source, from, result, {row_major_strides(box)});
  return result;
}

Array stretch_of(const Array& source, const Shape& shape, std::int64_t offset) {
  constexpr std::int64_t kLeastViewed = 4096, kGrain = 16384;
  const std::int64_t count = shape.elements();
  if (count >= kLeastViewed && 2 * count > source.size()) return source.view(shape, offset);
  Array copy(source.dtype(), shape);
  const std::size_t each = dtype_size(source.dtype());
  parallel::parallel_for(count, kGrain, [&, to = copy.as_mutable<char>()](std::int64_t begin, std::int64_t end) {
    std::memcpy(to + begin * each, source.as<char>() + (offset + begin) * each, (end - begin) * each);
  });
  return copy;
}

Array zeroed_array(DType dtype, const Shape& shape) {
  Array array(dtype, shape);
  std::memset(array.mutable_data(), 0, array.bytes());
  return array;
}

AroundAxis::AroundAxis(const Shape& shape, int axis) : size(shape[static_cast<std::size_t>(axis)]) {
  for (const std::int64_t* before = shape.begin(); before < shape.begin() + axis; ++before) outer *= *before;
  for (const std::int64_t* after = shape.begin() + axis + 1; after < shape.end(); ++after) inner *= *after;
}

}  // namespace graph::kernels
