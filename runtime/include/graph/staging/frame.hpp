// Results that come from several paths: those of a twin and of `?:`.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "graph/staging/control.hpp"
#include "graph/staging/held.hpp"
#include "graph/staging/moves.hpp"

namespace graph::staging {

/// How a twin passes a `T` by value.
template <class T>
using Staged = std::conditional_t<
    Numeric<T>, Number<T>,
    std::conditional_t<std::is_void_v<T> || std::is_reference_v<T> || std::is_base_of_v<Tensor, T>, T, Held<T>>>;

template <class T>
Staged<T> staged(const T& object) {
  if constexpr (Numeric<T>) {
    return staging::get(object);
  } else {
    return Staged<T>(object);
  }
}

/// Stands in for the tensor, list or number at `candidates[which]`: reads and writes go there.
const Tensor* either_tensor(const Scalar& which, std::span<const void* const> candidates);
const TensorList* either_list(const Scalar& which, std::span<const void* const> candidates);
const void* either_number(const Scalar& which, std::span<const void* const> candidates, NumberType type);
/// The same for neighbouring flat objects. The host decides among any others.
const void* either_object(const Scalar& which, std::span<const void* const> candidates, ArrayElement element);

/// As `array_element`, for a type that twins may have no walk of.
template <class T>
ArrayElement element_if_walked() {
  if constexpr (Numeric<T> || requires(const T* object, Walker& walker) { gl_walk(object, walker); }) {
    return array_element<T>();
  } else {
    return {sizeof(T), nullptr};
  }
}

/// The object's position among the candidates. A stand-in adds its own candidates, and its position is staged.
/// `slot` is the number that will hold that.
Number<unsigned> add_candidate(std::vector<const void*>& candidates, const void* object, std::size_t size,
                               const void* slot);

template <class T>
T& either(const Scalar& which, std::span<const void* const> candidates) {
  using Plain = std::remove_const_t<T>;
  const void* chosen = nullptr;
  if constexpr (Numeric<Plain>) {
    chosen = either_number(which, candidates, number_type<Plain>());
  } else if constexpr (Timed<Plain>) {
    chosen = either_number(which, candidates, number_type<typename Plain::rep>());
  } else if constexpr (std::is_same_v<Plain, Tensor>) {
    chosen = either_tensor(which, candidates);
  } else if constexpr (std::is_same_v<Plain, TensorList>) {
    chosen = either_list(which, candidates);
  } else {
    chosen = either_object(which, candidates, element_if_walked<Plain>());
  }
  return *static_cast<T*>(const_cast<void*>(chosen));
}

/// A result that each path sets once.
template <class T>
class Slot {
 public:
  template <class Source>
  void set(const Source& source) {
    const Held<T> value = staging::hold<T>(source);
    if (value_) {
      staging::assign(value_->object, value.object);
    } else {
      value_.emplace(value).registration.backdate(marker_.registration);
    }
    staging::name(value_->object, "the result");
  }

  /// The first value keeps its buffers.
  void set(Held<T>&& source)
    requires OwnsBuffers<T>
  {
    if (value_) {
      set(source.object);
      return pass_buffers(Object::of(source.object), Object::of(value_->object), false);
    }
    value_.emplace(moving, source.object).registration.backdate(marker_.registration);
    staging::name(value_->object, "the result");
  }

  Staged<T> take() {
    if constexpr (OwnsBuffers<T>) {
      return Held<T>(moving, value_.value().object);
    } else {
      return staging::staged(value_.value().object);
    }
  }

 private:
  Held<bool> marker_;
  std::optional<Held<T>> value_;
};

template <class T>
class Slot<T&> {
 public:
  void set(T& referent) {
    staging::at(which_.object) =
        staging::add_candidate(candidates_, __builtin_addressof(referent), sizeof(T), &which_.object);
  }
  T& take() { return staging::either<T>(staging::get(which_.object).scalar(), candidates_); }

 private:
  Held<unsigned> which_{uninitialised};
  std::vector<const void*> candidates_;
};

template <>
class Slot<void> {
 public:
  void take() {}
};

/// One side of a `?:`, which gives no value when it throws.
template <class T, class Side>
bool set_from(Slot<T>& slot, const Side& side) {
  if constexpr (std::is_void_v<decltype(side())>) {
    side();
  } else {
    slot.set(side());
  }
  return false;
}

/// `condition ? first() : second()`.
template <class T, class First, class Second>
Staged<T> choose(const Number<bool>& condition, const First& first, const Second& second) {
  Slot<T> slot;
  if (if_(condition, [&] { return staging::set_from(slot, first); }, [&] { return staging::set_from(slot, second); }))
    end_path();
  return slot.take();
}

/// Where a function is written.
struct Definition {
  const char* name;
  const char* file;
  int line;
  const std::type_info* local_class = nullptr;  ///< Of an annotated lambda, one that is declared in its body.
};

/// Keeps a twin on the chain of calls.
class Entered {
 public:
  explicit Entered(const Definition& definition);
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;
  ~Entered();
};

/// Runs a twin's body, and joins its returns.
void run_frame(bool returns_value, Code body);
bool return_();
/// Runs `last` after the destructors.
bool return_(Callback<void> last);

template <class Result>
class Frame {
 public:
  Frame(const char* name, const char* file, int line) : entered_({name, file, line}) {}

  Staged<Result> run(Code body) {
    run_frame(!std::is_void_v<Result>, body);
    return slot_.take();
  }

  template <class Source>
  bool give(Source&& value) {
    if constexpr (kIsInstance<Source, Held>) {
      slot_.set(std::forward<Source>(value));
    } else {
      slot_.set(value);
    }
    return return_();
  }

  /// Compilers make such a local the result itself, so the destructors of later locals still write it.
  template <class Source>
  bool give_in_place(const Source& local) {
    return return_([&] {
      if constexpr (OwnsBuffers<Source>) {
        slot_.set(staging::taken(const_cast<Source&>(local)));  // Only the twin's name for it may be const.
      } else {
        slot_.set(local);
      }
    });
  }

 private:
  Entered entered_;
  Slot<Result> slot_;
};

}  // namespace graph::staging
