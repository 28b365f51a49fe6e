// `std::function` while tracing. It keeps its type. One that a twin makes holds a `TwinTarget`, and one from outside is
// asked for each type of target that the source file knows.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "graph/staging/closures.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/walk.hpp"

namespace graph::staging {

/// The type that a walk gives to what a twin's function object points to.
inline constexpr char kTwinTarget = 0;

template <class Signature>
class TwinLambda;

/// A twin's lambda under a type that has a name. To a walk it is a pointer to a local, so it cannot outlive the trace.
template <class Result, class... Parameters>
class TwinLambda<Result(Parameters...)> {
 public:
  template <class F>
    requires(!std::is_same_v<F, TwinLambda>)
  explicit TwinLambda(const F& lambda) : lambda_(new Of<F>(lambda)) {}
  TwinLambda(const TwinLambda& other) : lambda_(other.lambda_->copy()) {}
  TwinLambda& operator=(TwinLambda other) {
    std::swap(lambda_, other.lambda_);
    return *this;
  }
  ~TwinLambda() { delete lambda_; }

  Result operator()(Parameters... arguments) const { return lambda_->call(static_cast<Parameters&&>(arguments)...); }

  void gl_walk(Walker& walker) const { walker.pointer({this, lambda_, &kTwinTarget, nullptr, 1}); }

 private:
  struct Any {
    virtual ~Any() = default;
    virtual Any* copy() const = 0;
    virtual Result call(Parameters&&... arguments) = 0;
  };
  template <class F>
  struct Of final : Any {
    explicit Of(const F& given) : lambda(given) {}
    Any* copy() const override { return new Of(lambda); }
    Result call(Parameters&&... arguments) override { return lambda(static_cast<Parameters&&>(arguments)...); }
    F lambda;
  };

  Any* lambda_;  ///< Owned. <memory> would declare POSIX's names in the user's program.
};

/// Ends this path of the graph. `obstacles` says why the targets that the source file does know are left out.
[[noreturn]] void fail_unfollowed_target(const char* obstacles);
/// Throws while tracing, since a copy would hold the target's state as it is now.
void refuse_copy_of_target();
[[noreturn]] void refuse_call_from_host();

template <class Function>
struct TwinTarget;

template <template <class> class Function, class Result, class... Parameters>
struct TwinTarget<Function<Result(Parameters...)>> {
  using Lambda = TwinLambda<Staged<std::remove_const_t<Result>>(std::remove_reference_t<Parameters>&...)>;
  Result operator()(Parameters... /*arguments*/) const { refuse_call_from_host(); }
  Lambda lambda;
};

/// The lambda takes its arguments where they lie, and gives a staged value.
template <class Function, class Lambda>
Function make_function(const Lambda& lambda) {
  return TwinTarget<Function>{typename TwinTarget<Function>::Lambda(lambda)};
}

/// Calls a function that holds none of the targets from outside.
template <class EmptyError, class Function, class... Arguments>
decltype(auto) call_function(const char* obstacles, const Function& function, Arguments&... arguments) {
  if (!function) throw EmptyError();
  const auto* own = function.template target<TwinTarget<Function>>();
  if (own == nullptr) fail_unfollowed_target(obstacles);
  return own->lambda(arguments...);
}

/// Twins cannot name the type of a lambda from outside, but `findable` defines this friend where the lambda is written.
template <class Key>
struct ClosureLink {
  template <class Twins, class Seen, class Function>
  friend const Seen* gl_find_closure(ClosureLink link, Twins* file, Seen* type, const Function& function);
};

template <class Key, class Closure>
struct ClosureLinker {
  template <class Twins, class Seen, class Function>
  friend const Seen* gl_find_closure(ClosureLink<Key> /*link*/, Twins* /*file*/, Seen* /*type*/,
                                     const Function& function) {
    if constexpr (std::is_base_of_v<Seen, Closure>) {
      return function.template target<Closure>();
    } else {
      // A compiler may capture a constant that Clang does without.
      return sizeof(Seen) == sizeof(Closure) ? reinterpret_cast<const Seen*>(function.template target<Closure>())
                                             : nullptr;
    }
  }
};

template <class Closure, std::size_t = sizeof(ClosureLinker<typename Closure::gl_Captured, Closure>)>
constexpr Closure findable(Closure closure) {
  return closure;
}

/// The same for a lambda that is not wrapped.
template <class SourceSite, class Closure, std::size_t = sizeof(ClosureLinker<SourceSite, Closure>)>
constexpr Closure findable_at(Closure closure) {
  return closure;
}

/// Such a lambda, whose captures cannot be copied a second time. Compilers lay out those that it lists like the fields
/// of a struct, with a pointer for a reference.
template <class SourceSite, class... Types>
class BareClosure {
 public:
  using gl_Site = SourceSite;

  /// What a twin takes the captures from.
  auto view() {
    struct View {
      std::tuple<Types&...> gl_captures;
    };
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return View{{*reinterpret_cast<Types*>(bytes_ + kOffsets[I])...}};
    }(std::index_sequence_for<Types...>{});
  }

 private:
  /// The last is the end.
  static constexpr auto kOffsets = [] {
    std::array<std::size_t, sizeof...(Types) + 1> offsets{};
    [[maybe_unused]] std::size_t next = 0;
    ((offsets[next] = (offsets[next] + alignof(Types) - 1) / alignof(Types) * alignof(Types),
      offsets[next + 1] = offsets[next] + sizeof(Types), ++next),
     ...);
    return offsets;
  }();

  alignas(char) alignas(Types...) unsigned char bytes_[kOffsets.back() > 0 ? kOffsets.back() : 1];
};

template <class SourceSite, class... Types>
struct LibraryWalk<BareClosure<SourceSite, Types...>> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const BareClosure<SourceSite, Types...>& closure, Walker& walker) {
    std::apply([&](const auto&... captures) { (staging::walk(reach, captures, walker), ...); },
               const_cast<BareClosure<SourceSite, Types...>&>(closure).view().gl_captures);
  }
};

/// Null unless the function holds a `T`. A `const` function still calls its target as one that is not.
template <class Twins, class T, class Function>
T* target_of(const Function& function) {
  [[maybe_unused]] const auto find = [&](auto link) {
    return const_cast<T*>(gl_find_closure(link, static_cast<Twins*>(nullptr), static_cast<T*>(nullptr), function));
  };
  if constexpr (requires(T& captures) { captures.gl_captures; }) {
    return find(ClosureLink<T>{});
  } else if constexpr (requires { typename T::gl_Site; }) {
    return find(ClosureLink<typename T::gl_Site>{});
  } else {
    return const_cast<T*>(function.template target<T>());
  }
}

/// Which of the `Known` types the function holds is structure, as is a pointer's value. An object is its element.
template <class FileTwins, class... Known, class Twins, class Function>
void walk_function(Reach<Twins> reach, const Function& function, Walker& walker) {
  const void* address = __builtin_addressof(function);
  std::uint64_t position = 0;
  if (!function) return walker.structure(address, position);
  [[maybe_unused]] const auto walk_if = [&]<class T>(const T* target) {
    ++position;
    if (target == nullptr) return false;
    walker.structure(address, position);
    if constexpr (std::is_pointer_v<T>) {
      staging::walk(reach, *target, walker);
    } else if constexpr (!std::is_empty_v<T>) {
      staging::walk_elements(reach, target, 1, Elements::Storage::separate, walker);
    }
    return true;
  };
  if ((walk_if(staging::target_of<FileTwins, Known>(function)) || ...)) return;
  walker.structure(address, ~std::uint64_t{0});
  if (const auto* own = function.template target<TwinTarget<Function>>()) {
    walker.pointer({address, own, &kTwinTarget, nullptr, 1});
  } else if constexpr (!Reach<Twins>::kIsDeep) {
    refuse_copy_of_target();
  }
}

}  // namespace graph::staging
