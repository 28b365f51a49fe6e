// The files of this folder go into every compiled object. `graphlift compile` holds their text, and compiles it for the
// target. They may use the compiler's builtins, but no header of the system and nothing that needs a C++ runtime.
#pragma once

/// Each use of a routine gets its own copy, in which the sizes that are fixed are constants.
#define GRAPHLIFT_INLINE [[gnu::always_inline]] inline

namespace graphlift::freestanding {

using Size = long;

template <class T>
GRAPHLIFT_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
GRAPHLIFT_INLINE T magnitude(T x) {
  return __builtin_elementwise_abs(x);
}

template <class T>
GRAPHLIFT_INLINE void exchange(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

template <class From, class To>
GRAPHLIFT_INLINE void copy(const From* __restrict from, Size count, To* __restrict to) {
  for (Size i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

template <class T>
GRAPHLIFT_INLINE void fill(T* to, Size count, T value) {
  for (Size i = 0; i < count; ++i) to[i] = value;
}

template <class T>
GRAPHLIFT_INLINE void exchange_ranges(T* __restrict a, T* __restrict b, Size count) {
  for (Size i = 0; i < count; ++i) exchange(a[i], b[i]);
}

/// Hands out consecutive parts of a routine's working memory.
class Scratch {
 public:
  GRAPHLIFT_INLINE explicit Scratch(char* start) : next_(start) {}

  template <class T>
  GRAPHLIFT_INLINE T* take(Size count) {
    T* const part = reinterpret_cast<T*>(next_);
    next_ += count * static_cast<Size>(sizeof(T));
    return part;
  }

 private:
  char* next_;
};

}  // namespace graphlift::freestanding
