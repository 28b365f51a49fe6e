// Eigen's FFT does the work, always in `double`. It takes quadratic time in a prime factor, so a length with a large
// one is first turned into a convolution.
#include "kernels/fourier.h"

#include <algorithm>
#include <bit>
#include <complex>
#include <list>
#include <mutex>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "core/parallel_for.h"
#include "core/raise.h"
#include "kernels/domain.h"
#include "kernels/strided.h"

namespace graph::kernels {
namespace {

using Complex = std::complex<double>;

/// Eigen counts in `int`, and a convolution is up to four times as long as its transform.
constexpr std::int64_t kLongest = std::int64_t{1} << 28;

/// Eigen has its own code for the factors up to 5. Each other factor costs as many products for each element.
bool has_small_factors(std::int64_t length) {
  constexpr std::int64_t kMostProducts = 40;
  std::int64_t products = 0;
  for (std::int64_t factor = 2; factor <= kMostProducts; ++factor) {
    for (; length % factor == 0; length /= factor) products += factor > 5 ? factor : 0;
  }
  return length == 1 && products <= kMostProducts;
}

/// The tables and the room for the transforms of one length. One thread uses it at a time.
class Plan {
 public:
  explicit Plan(std::int64_t length) : length_(length), in_(length), out_(length), reals_(length) {
    fft_.SetFlag(Eigen::FFT<double>::Unscaled);
    fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    if (!has_small_factors(length)) prepare_convolution();
  }

  std::int64_t length() const { return length_; }

  /// Neighbours are `step` elements apart.
  template <class T>
  void transform(Fourier kind, const T* input, T* output, std::int64_t step) {
    const std::int64_t half = length_ / 2 + 1;
    const auto read = [&](std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i) in_[i] = {input[2 * i * step], input[2 * i * step + 1]};
    };
    const auto write = [&](std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i) {
        output[2 * i * step] = static_cast<T>(out_[i].real());
        output[2 * i * step + 1] = static_cast<T>(out_[i].imag());
      }
    };
    if (kind == Fourier::from_real) {
      for (std::int64_t i = 0; i < length_; ++i) reals_[i] = input[i * step];
      from_real();
      write(half);
    } else if (kind == Fourier::to_real) {
      read(half);
      to_real();
      for (std::int64_t i = 0; i < length_; ++i) output[i * step] = static_cast<T>(reals_[i]);
    } else {
      read(length_);
      between_complex(kind == Fourier::inverse);
      write(length_);
    }
  }

 private:
  /// Eigen halves the work for real numbers only then.
  bool has_real_transform() const { return chirp_.empty() && length_ % 4 == 0; }

  /// Makes the frequencies real that are their own mirror images.
  void drop_imaginary_ends(std::vector<Complex>& spectrum) const {
    spectrum[0].imag(0);
    if (length_ % 2 == 0) spectrum[length_ / 2].imag(0);
  }

  void from_real() {
    if (has_real_transform()) {
      fft_.fwd(out_.data(), reals_.data(), length_);
    } else {
      std::ranges::copy(reals_, in_.begin());
      between_complex(/*is_inverse=*/false);
    }
    drop_imaginary_ends(out_);
  }

  void to_real() {
    drop_imaginary_ends(in_);
    if (has_real_transform()) return fft_.inv(reals_.data(), in_.data(), length_);
    for (std::int64_t i = length_ / 2 + 1; i < length_; ++i) in_[i] = std::conj(in_[length_ - i]);
    between_complex(/*is_inverse=*/true);
    for (std::int64_t i = 0; i < length_; ++i) reals_[i] = out_[i].real();
  }

  void between_complex(bool is_inverse) {
    if (length_ == 1) {
      out_ = in_;
    } else if (!chirp_.empty()) {
      convolve();
      if (is_inverse) std::reverse(out_.begin() + 1, out_.end());
    } else if (is_inverse) {
      fft_.inv(out_.data(), in_.data(), length_);
    } else {
      fft_.fwd(out_.data(), in_.data(), length_);
    }
  }

  /// Bluestein's method: since `2jk = j^2 + k^2 - (k - j)^2`, the transform is a convolution with a chirp.
  void prepare_convolution() {
    const std::size_t size = std::bit_ceil(static_cast<std::size_t>(2 * length_ - 1));
    padded_.resize(size);
    spectrum_.resize(size);
    filter_.resize(size);
    for (std::int64_t i = 0; i < length_; ++i) {
      const auto turns = static_cast<double>(i * i % (2 * length_)) / static_cast<double>(length_);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * turns));
      padded_[i] = padded_[(size - i) % size] = std::conj(chirp_.back()) / static_cast<double>(size);
    }
    fft_.fwd(filter_.data(), padded_.data(), std::ssize(padded_));
  }

  void convolve() {
    std::fill(padded_.begin() + length_, padded_.end(), 0);
    for (std::int64_t i = 0; i < length_; ++i) padded_[i] = in_[i] * chirp_[i];
    fft_.fwd(spectrum_.data(), padded_.data(), std::ssize(padded_));
    for (std::size_t i = 0; i < spectrum_.size(); ++i) spectrum_[i] *= filter_[i];
    fft_.inv(padded_.data(), spectrum_.data(), std::ssize(padded_));
    for (std::int64_t i = 0; i < length_; ++i) out_[i] = padded_[i] * chirp_[i];
  }

  std::int64_t length_;
  Eigen::FFT<double> fft_;
  std::vector<Complex> in_, out_;
  std::vector<double> reals_;
  std::vector<Complex> chirp_, filter_, padded_, spectrum_;
};

/// The plans that were used last. Nobody waits for its lock, which the child of a `fork` may find taken for good.
class IdlePlans {
 public:
  /// A list of one plan.
  std::list<Plan> take(std::int64_t length) {
    std::list<Plan> taken;
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      const auto found = std::ranges::find(plans_, length, &Plan::length);
      if (found != plans_.end()) taken.splice(taken.end(), plans_, found);
    }
    if (taken.empty()) taken.emplace_back(length);
    return taken;
  }

  void put_back(std::list<Plan> plan) {
    constexpr std::int64_t kMostElements = std::int64_t{1} << 21, kLeastCounted = 4096;
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    plans_.splice(plans_.begin(), plan);
    std::int64_t total = 0;
    plans_.remove_if(
        [&](const Plan& each) { return (total += std::max(each.length(), kLeastCounted)) > kMostElements; });
  }

 private:
  std::mutex mutex_;
  std::list<Plan> plans_;
};

}  // namespace

void transform_lines(Fourier kind, const Array& input, int axis, Array& output) {
  constexpr std::int64_t kGrain = 2048;
  // Never destroyed, since the destructor of any static may compute.
  static auto* const kIdle = new IdlePlans;
  const AroundAxis from(input.shape(), axis), to(output.shape(), axis);
  const std::int64_t length = kind == Fourier::to_real ? to.size : from.size;
  if (length > kLongest) detail::raise("fft: the length ", length, " is over the limit of ", kLongest);
  const auto parts = [](const Array& array) { return is_complex(array.dtype()) ? 2 : 1; };
  with_dtype_in<kFloats>(detail::real_dtype(input.dtype()), [&]<class T>(T) {
    T* const out = output.as_mutable<T>();
    parallel::parallel_for(from.lines(), kGrain / length + 1, [&](std::int64_t begin, std::int64_t end) {
      std::list<Plan> plan = kIdle->take(length);
      for (std::int64_t line = begin; line < end; ++line) {
        plan.front().transform(kind, input.as<T>() + parts(input) * from.line_start(line),
                               out + parts(output) * to.line_start(line), from.inner);
      }
      kIdle->put_back(std::move(plan));
    });
  });
}

}  // namespace graph::kernels
