// `std::complex` while tracing: two numbers. Each operation rounds as libstdc++'s does.
#pragma once

#include <initializer_list>
#include <limits>
#include <type_traits>

#include "graph/complex.hpp"
#include "graph/staging/control.hpp"
#include "graph/staging/math.hpp"

namespace graph::staging {

/// The standard lays a complex number out as an array of its parts.
template <class Z>
auto* parts_of(Z& z) {
  using Part = typename Z::value_type;
  return reinterpret_cast<std::conditional_t<std::is_const_v<Z>, const Part, Part>*>(__builtin_addressof(z));
}

template <detail::ComplexNumber Z>
struct LibraryWalk<Z> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const Z& z, Walker& walker) {
    for (const int part : {0, 1}) staging::walk(reach, staging::parts_of(z)[part], walker);
  }
};

/// One part of what a function of complex numbers gives, such as "csqrt_real", from the parts of its arguments.
Scalar compute_part(const char* function, std::initializer_list<Scalar> parts);

template <class T>
struct Complex {
  using Real = Number<T>;

  friend Complex operator+(const Complex& a, const Complex& b) { return {a.real + b.real, a.imag + b.imag}; }
  friend Complex operator-(const Complex& a, const Complex& b) { return {a.real - b.real, a.imag - b.imag}; }
  friend Complex operator*(const Complex& a, const Complex& b) { return a.call("cmul_real", "cmul_imag", b); }
  friend Complex operator/(const Complex& a, const Complex& b) { return a.call("cdiv_real", "cdiv_imag", b); }
  friend Number<bool> operator==(const Complex& a, const Complex& b) { return (a.real == b.real) & (a.imag == b.imag); }

  // A real operand has no imaginary zero, which would change the sign of a zero or turn infinity into NaN.
  friend Complex operator+(const Complex& a, const Real& b) { return {a.real + b, a.imag}; }
  friend Complex operator+(const Real& a, const Complex& b) { return b + a; }
  friend Complex operator-(const Complex& a, const Real& b) { return {a.real - b, a.imag}; }
  friend Complex operator-(const Real& a, const Complex& b) { return -b + a; }
  friend Complex operator*(const Complex& a, const Real& b) { return {a.real * b, a.imag * b}; }
  friend Complex operator*(const Real& a, const Complex& b) { return b * a; }
  friend Complex operator/(const Complex& a, const Real& b) { return {a.real / b, a.imag / b}; }
  friend Complex operator/(const Real& a, const Complex& b) { return Complex{a} / b; }
  friend Number<bool> operator==(const Complex& a, const Real& b) { return a == Complex{b}; }

  Complex operator+() const { return *this; }
  Complex operator-() const { return {-real, -imag}; }

  Real abs() const { return math("hypot", real, imag); }
  Real arg() const { return math("atan2", imag, real); }
  Real norm() const { return real * real + imag * imag; }
  Complex conj() const { return {real, -imag}; }
  Complex proj() const {
    return unless(isinf(real) | isinf(imag), {std::numeric_limits<T>::infinity(), math("copysign", Real(), imag)});
  }
  Complex log() const { return call("clog_real", "clog_imag"); }
  Complex log10() const { return log() / math("log", Real(10)); }

  Complex call(const char* for_real, const char* for_imag) const {
    const auto part = [&](const char* name) { return Real(compute_part(name, {real.scalar(), imag.scalar()})); };
    return {part(for_real), part(for_imag)};
  }
  Complex call(const char* for_real, const char* for_imag, const Complex& b) const {
    const auto part = [&](const char* name) {
      return Real(compute_part(name, {real.scalar(), imag.scalar(), b.real.scalar(), b.imag.scalar()}));
    };
    return {part(for_real), part(for_imag)};
  }

  /// `condition ? other : *this`.
  Complex unless(const Number<bool>& condition, const Complex& other) const {
    return {branchless(condition, other.real, real), branchless(condition, other.imag, imag)};
  }

  template <class U>
  Complex<U> as() const {
    return {staging::cast<U>(real), staging::cast<U>(imag)};
  }

  /// As a `std::complex`.
  template <class Z>
  Held<Z> held() const {
    return Held<Z>{parts, Held<T>(real), Held<T>(imag)};
  }

  Real real{}, imag{};
};

template <detail::ComplexNumber Z>
Complex<typename Z::value_type> complex_of(const Z& z) {
  return {staging::get(staging::parts_of(z)[0]), staging::get(staging::parts_of(z)[1])};
}

template <class Z>
auto complex_of(const Held<Z>& z) {
  return staging::complex_of(z.object);
}

Tensor weak_tensor(const Scalar& real, const Scalar& imag);
/// Of a vector in which real and imaginary parts take turns.
Tensor from_pairs(const Tensor& parts);

/// The implicit conversion to a weak scalar.
template <class T>
Tensor tensor(const Complex<T>& z) {
  return weak_tensor(z.real.scalar(), z.imag.scalar());
}

/// `x.item<std::complex<T>>()`.
template <class T>
Complex<T> complex_item(const Tensor& x) {
  const Number<T> real = staging::item<T>(graph::real(x));
  return {real, staging::item<T>(graph::imag(x))};
}

template <class T>
Complex<T> polar(const Number<T>& length, const Number<T>& angle) {
  return {length * math("cos", angle), length * math("sin", angle)};
}

template <class T>
Complex<T> complex_power(const Complex<T>& base, const Complex<T>& exponent) {
  return base.call("cpow_real", "cpow_imag", exponent);
}

template <class T>
Complex<T> complex_power(const Complex<T>& base, const Number<T>& exponent) {
  const Complex<T> scaled = base.log() * exponent;
  return staging::polar(math("exp", scaled.real), scaled.imag)
      .unless((base.imag == T{0}) & (base.real > T{0}), {math("pow", base.real, exponent)});
}

template <class T>
Complex<T> complex_power(const Number<T>& base, const Complex<T>& exponent) {
  return staging::complex_power(Complex<T>{base}, exponent)
      .unless(base > T{0}, staging::polar(math("pow", base, exponent.real), exponent.imag * math("log", base)));
}

/// By repeated squaring, in a loop of the graph unless the exponent is known.
template <class T>
Complex<T> integer_power(Site site, const Complex<T>& base, const Number<int>& exponent) {
  struct Carried {
    explicit Carried(const Complex<T>& z) : real(z.real), imag(z.imag) {}
    Complex<T> get() const { return {staging::get(real.object), staging::get(imag.object)}; }
    void set(const Complex<T>& z) {
      staging::at(real.object) = z.real;
      staging::at(imag.object) = z.imag;
    }
    Held<T> real, imag;
  };
  const Complex<T> one{T{1}};
  const Number<unsigned> count = branchless(exponent < 0, -cast<unsigned>(exponent), cast<unsigned>(exponent));
  Carried square(base), product(one.unless((count & 1U) != 0U, base));
  Held<unsigned> rest(count >> 1U);
  const auto goes_on = [&] { return staging::get(rest.object) != 0U; };
  const auto trip = [&] {
    square.set(square.get() * square.get());
    product.set(product.get().unless((staging::get(rest.object) & 1U) != 0U, product.get() * square.get()));
    staging::at(rest.object) >>= Number<unsigned>(1);
    return false;
  };
  if (exponent.scalar().staged == nullptr) {
    while (staging::host(goes_on())) trip();
  } else if (while_(site, goes_on, trip)) {
    end_path();
  }
  return product.get().unless(exponent < 0, one / product.get());
}

/// The left side of a compound assignment.
template <class Z>
class ComplexTarget {
 public:
  explicit ComplexTarget(Z& z) : z_(z) {}

  Z& operator+=(const Number<typename Z::value_type>& b) const { return set(value() + b); }
  Z& operator-=(const Number<typename Z::value_type>& b) const { return set(value() - b); }
  Z& operator*=(const Number<typename Z::value_type>& b) const { return set(value() * b); }
  Z& operator/=(const Number<typename Z::value_type>& b) const { return set(value() / b); }

  // Of two precisions, a sum is computed in the wider one and a product in the target's.
  template <class U, class Wide = std::common_type_t<typename Z::value_type, U>>
  Z& operator+=(const Complex<U>& b) const {
    return set((value().template as<Wide>() + b.template as<Wide>()).template as<Part>());
  }
  template <class U, class Wide = std::common_type_t<typename Z::value_type, U>>
  Z& operator-=(const Complex<U>& b) const {
    return set((value().template as<Wide>() - b.template as<Wide>()).template as<Part>());
  }
  template <class U>
  Z& operator*=(const Complex<U>& b) const {
    return set(value() * b.template as<Part>());
  }
  template <class U>
  Z& operator/=(const Complex<U>& b) const {
    return set(value() / b.template as<Part>());
  }

  void real(const Number<typename Z::value_type>& part) const { staging::at(staging::parts_of(z_)[0]) = part; }
  void imag(const Number<typename Z::value_type>& part) const { staging::at(staging::parts_of(z_)[1]) = part; }

 private:
  using Part = typename Z::value_type;

  Complex<Part> value() const { return staging::complex_of(z_); }
  Z& set(const Complex<Part>& value) const {
    real(value.real);
    imag(value.imag);
    return z_;
  }

  Z& z_;
};

}  // namespace graph::staging
