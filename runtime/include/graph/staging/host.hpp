// `host_call`, `host_value` and `trace_time`. Their function is not converted, so the twin runs the very lambda of the
// original. It cannot name that, and so the original makes it in a *factory*, which takes what it captures and is
// linked to a place.
//
//   host_call([&](const Tensor& t) { log.push_back(t); }, x)
// becomes, in the original,
//   host_call(gl_::linked<SourceSite, 1>([](decltype((log)) log) -> decltype(auto) { return ([&](...) {...}); }, log),
//   x)
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/host.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/object.hpp"

namespace graph::staging {

/// Makes the function from the addresses of what it captures, `this` last, and calls it. `results` is
/// null unless they are wanted.
using Runner = void (*)(void* const* captures, const Tensor* tensors, std::vector<Tensor>* results);

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
template <class SourceSite>
struct Link {
  friend void gl_run(Link link, void* const* captures, const Tensor* tensors, std::vector<Tensor>* results);
};
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <class SourceSite>
void run_linked(void* const* captures, const Tensor* tensors, std::vector<Tensor>* results) {
  gl_run(Link<SourceSite>{}, captures, tensors, results);
}

/// In place of a count of tensors: what the factory makes is thrown, and not called.
inline constexpr std::size_t kThrown = ~std::size_t{0};
/// Or it is a lambda without captures, whose address is put where the first capture points.
inline constexpr std::size_t kAddressed = kThrown - 1;

/// Instantiating this defines the link's friend.
template <class SourceSite, std::size_t TensorCount, class Factory, class... Captures>
struct Linker {
  template <std::size_t... C, std::size_t... T>
  static void run(void* const* captures, [[maybe_unused]] const Tensor* tensors,
                  [[maybe_unused]] std::vector<Tensor>* results, std::index_sequence<C...> /*unused*/,
                  std::index_sequence<T...> /*unused*/) {
    const auto factory = [&] {
      if constexpr (std::is_empty_v<Factory>) {
        return Factory{};
      } else {
        return __builtin_bit_cast(Factory, captures[sizeof...(C)]);  // It captures `this` and nothing else.
      }
    }();
    if constexpr (TensorCount == kThrown) {
      throw factory(*static_cast<Captures*>(captures[C])...);
    } else if constexpr (TensorCount == kAddressed) {
      *static_cast<decltype(+factory())*>(captures[0]) = +factory();
    } else {
      decltype(auto) function = factory(*static_cast<Captures*>(captures[C])...);
      if constexpr (detail::HostValue<decltype(function(tensors[T]...))>) {
        if (results != nullptr) return void(*results = detail::tensors_in(function(tensors[T]...)));
      }
      static_cast<void>(function(tensors[T]...));
    }
  }

  friend void gl_run(Link<SourceSite> /*link*/, void* const* captures, const Tensor* tensors,
                     std::vector<Tensor>* results) {
    run(captures, tensors, results, std::index_sequence_for<Captures...>{},
        std::make_index_sequence<(TensorCount >= kAddressed ? 0 : TensorCount)>{});
  }
};

template <class SourceSite, std::size_t TensorCount, class Factory, class... Captures>
constexpr decltype(auto) linked(const Factory& factory, Captures&... captures) {
  [[maybe_unused]] const Linker<SourceSite, TensorCount, Factory, Captures...> linker{};
  [[maybe_unused]] const Runner used = run_linked<SourceSite>;
  return factory(captures...);
}

template <class SourceSite, class FunctionPointer>
FunctionPointer address_of_lambda() {
  FunctionPointer address = nullptr;
  void* const result = static_cast<void*>(&address);
  run_linked<SourceSite>(&result, nullptr, nullptr);
  return address;
}

/// What the function captures. An object of the caller's is found anew for each call; a local is copied for each run.
struct Capture {
  const char* name;
  Copyable source;  ///< Without `copy` if it is the caller's, or part of a local that has one.
};

struct HostFunction {
  Runner run;
  std::vector<Capture> captures;
};

void host_call(const HostFunction& function, std::initializer_list<Tensor> tensors);
void trace_time(const HostFunction& function);

std::vector<Tensor> host_results(const std::vector<Tensor>& like, const HostFunction& function,
                                 const std::vector<Tensor>& tensors);

/// Takes the parts of `like` as tensors.
template <class Like>
std::vector<Tensor> tensors_like(const Like& like) {
  if constexpr (Numeric<Like>) {
    return {Tensor(Like{})};
  } else if constexpr (detail::OneTensor<const Like&>) {
    return {Tensor(staging::wholly_read(like))};
  } else {
    return std::apply([](const auto&... each) { return std::vector{staging::tensors_like(each).front()...}; }, like);
  }
}

template <class Like>
auto host_value(const Like& like, const HostFunction& function, const std::vector<Tensor>& tensors) {
  return staging::staged(detail::HostResult<Like>::of(host_results(staging::tensors_like(like), function, tensors)));
}

/// A function that a twin writes: it calls `Lambda`, which captures nothing, with each run's values of the objects.
template <class Lambda, class... Types>
HostFunction with_values(Lambda /*lambda*/, const Types&... objects) {
  const Runner run = [](void* const* captures, const Tensor* /*tensors*/, std::vector<Tensor>* /*results*/) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      Lambda{}(*static_cast<Types*>(captures[I])...);
    }(std::index_sequence_for<Types...>{});
  };
  return {run, {{"an argument", Copyable::of(objects)}...}};
}

/// Returns false, having done nothing, unless the target is the caller's.
bool assign_for_caller(const void* target, const HostFunction& assignment);

/// `target = source`, of two `shared_ptr`s. Each run has the host assign the caller's.
template <class Twins, class Pointer>
Pointer& share_with(const Pointer& source, Pointer& target) {
  const auto assign = [](Pointer& to, const Pointer& from) { to = from; };
  if (assign_for_caller(__builtin_addressof(target), staging::with_values(assign, target, source))) return target;
  return staging::assign(staging::inspected<Twins>(target), staging::inspected<Twins>(source));
}

/// Ends this path of the graph with what the function throws.
[[noreturn]] void throw_from(const HostFunction& function);
/// The same, but returns when a run could not be given what the function captures.
void try_to_throw_from(const HostFunction& function);

}  // namespace graph::staging
