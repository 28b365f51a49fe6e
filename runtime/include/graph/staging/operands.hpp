// Lets a twin follow the compiler's own order of evaluation; see the transpiler's `evaluation_order.h`.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "graph/staging/held.hpp"

namespace graph::staging {

/// The addresses of operands that have been evaluated. A temporary among them lasts until its expression ends.
class Operands {
 public:
  template <class T>
  bool keep(std::size_t slot, const std::type_identity_t<T>& operand) {
    if (slot >= addresses_.size()) addresses_.resize(slot + 1);
    addresses_[slot] = __builtin_addressof(operand);
    return true;
  }

  template <class Reference>
  Reference get(std::size_t slot) const {
    return static_cast<Reference>(
        *static_cast<std::remove_reference_t<Reference>*>(const_cast<void*>(addresses_[slot])));
  }

 private:
  std::vector<const void*> addresses_;
};

/// The compiler's major version, or 0 if it is not GCC.
#if defined(__clang__)
inline constexpr int kGccVersion = 0;
#else
inline constexpr int kGccVersion = __GNUC__;
#endif

/// What `[=]` makes of a reference to a global. GCC copies the object, and Clang goes on using it.
template <class T>
auto captured_constant_reference(T& object) {
  if constexpr (kGccVersion == 0) {
    return Referent<T>{object};
  } else {
    return Held<std::remove_const_t<T>>(object);
  }
}

/// Has the compiler evaluate the arguments, in the order that it gives to those of any call.
template <class... Kept>
void evaluate(Kept... /*kept*/) {}

}  // namespace graph::staging
