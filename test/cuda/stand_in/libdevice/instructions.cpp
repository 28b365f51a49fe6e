// The GPU's instructions that libdevice uses, named as in PTX. NVIDIA gives only bounds for the approximate ones, so
// these are as close as the instruction's format allows.
#include <bit>
#include <cmath>
#include <cstdint>

namespace {

float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.F, x) : x; }

/// The approximate `f64` instructions read and write only the upper word.
double upper_word(double x) {
  if (std::fpclassify(x) == FP_SUBNORMAL) return std::copysign(0.0, x);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) >> 32U << 32U);
}

int nearest_integer(double x) {
  return std::isnan(x) ? 0 : static_cast<int>(std::fmin(std::fmax(std::rint(x), INT32_MIN), INT32_MAX));
}

}  // namespace

extern "C" {

float ptx_add_rn_f(float a, float b) { return a + b; }
double ptx_add_rn_d(double a, double b) { return a + b; }
float ptx_sub_rn_f(float a, float b) { return a - b; }
float ptx_mul_rn_f(float a, float b) { return a * b; }
double ptx_mul_rn_d(double a, double b) { return a * b; }
float ptx_div_rn_f(float a, float b) { return a / b; }
float ptx_fabs_f(float x) { return std::fabs(x); }
float ptx_round_f(float x) { return std::rint(x); }
double ptx_round_d(double x) { return std::rint(x); }
float ptx_saturate_f(float x) { return std::fmin(std::fmax(x, 0.F), 1.F); }
double ptx_select_if_equal_d(double a, double b, double equal, double unequal) {
  return std::islessgreater(a, b) ? unequal : equal;
}

float ptx_add_rz_f(float a, float b) {
  const long double exact = static_cast<long double>(a) + b;
  const auto nearest = static_cast<float>(exact);
  return std::fabs(nearest) > std::fabs(exact) ? std::nextafter(nearest, 0.F) : nearest;
}

float ptx_fma_rm_f(float a, float b, float c) {
  const long double exact = static_cast<long double>(a) * b + c;
  const auto nearest = static_cast<float>(exact);
  return nearest > exact ? std::nextafter(nearest, -INFINITY) : nearest;
}

int ptx_f2i_rn(float x) { return nearest_integer(x); }
int ptx_d2i_rn(double x) { return nearest_integer(x); }
std::uint32_t ptx_d2i_hi(double x) { return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x) >> 32U); }
std::uint32_t ptx_d2i_lo(double x) { return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x)); }
double ptx_lohi_i2d(std::uint32_t low, std::uint32_t high) {
  return std::bit_cast<double>(std::uint64_t{high} << 32U | low);
}

float ptx_ex2_approx_f(float x) { return std::exp2(x); }
float ptx_ex2_approx_ftz_f(float x) { return flushed(std::exp2(x)); }
float ptx_lg2_approx_f(float x) { return std::log2(x); }
float ptx_lg2_approx_ftz_f(float x) { return std::log2(flushed(x)); }
float ptx_sqrt_approx_f(float x) { return std::sqrt(x); }
float ptx_rsqrt_approx_ftz_f(float x) { return 1 / std::sqrt(flushed(x)); }
double ptx_rsqrt_approx_ftz_d(double x) { return upper_word(1 / std::sqrt(upper_word(x))); }
float ptx_rcp_approx_ftz_f(float x) { return flushed(1 / flushed(x)); }
double ptx_rcp_approx_ftz_d(double x) { return upper_word(1 / upper_word(x)); }
float ptx_div_approx_f(float a, float b) { return a / b; }
float ptx_div_approx_ftz_f(float a, float b) { return flushed(flushed(a) / flushed(b)); }
}
