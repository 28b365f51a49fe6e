#include "core/format.h"

#include <complex>
#include <ostream>

#include "graph/print.hpp"

namespace graph::detail {
namespace {

constexpr std::int64_t kLongestInFull = 1000, kShownAtEachEnd = 3;

class ArrayWriter {
 public:
  ArrayWriter(std::ostream& out, const Array& array) : out_(out), array_(array), width_(out.width(0)) {
    // An empty tensor can still have many pairs of brackets.
    std::int64_t entries = 1;
    for (const std::int64_t dimension : array.shape()) {
      if (dimension == 0) break;
      entries *= dimension;
    }
    abbreviated_ = entries > kLongestInFull;
  }

  /// Writes the part that is at position `index` among those of its depth.
  void write(std::size_t axis, std::int64_t index) {
    if (axis == array_.shape().size()) return write_element(index);
    const std::int64_t size = array_.shape()[axis];
    out_ << '[';
    for (std::int64_t i = 0; i < size; ++i) {
      if (i > 0) out_ << ", ";
      if (abbreviated_ && i == kShownAtEachEnd && size > 2 * kShownAtEachEnd) {
        out_ << "..., ";
        i = size - kShownAtEachEnd;
      }
      write(axis + 1, index * size + i);
    }
    out_ << ']';
  }

 private:
  template <class T>
  void write_complex(const T* parts) {
    out_ << std::complex<T>(without_sign_of_nan(parts[0]), without_sign_of_nan(parts[1]));
  }

  void write_element(std::int64_t index) {
    out_.width(width_);
    if (array_.dtype() == c64) return write_complex(array_.as<float>() + 2 * index);
    if (array_.dtype() == c128) return write_complex(array_.as<double>() + 2 * index);
    with_dtype(array_.dtype(), [&]<class T>(T) {
      if constexpr (std::is_same_v<T, std::uint8_t>) {
        out_ << unsigned{array_.as<T>()[index]};
      } else if constexpr (is_floating(dtype_of<T>())) {
        out_ << without_sign_of_nan(+array_.as<T>()[index]);
      } else {
        out_ << array_.as<T>()[index];
      }
    });
  }

  std::ostream& out_;
  const Array& array_;
  std::streamsize width_;
  bool abbreviated_ = false;
};

}  // namespace

void write_array(std::ostream& out, const Array& array) { ArrayWriter(out, array).write(0, 0); }

void write_character(std::ostream& out, const Array& code) {
  with_dtype(code.dtype(), [&]<class T>(T) { out << static_cast<char>(*code.as<T>()); });
}

}  // namespace graph::detail
