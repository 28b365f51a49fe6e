// Graphs as values. `docs/saved-graphs.md` explains them.
#pragma once

#include <concepts>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/detail/callable.hpp"
#include "graph/tensor.hpp"

namespace graph {

namespace detail {
struct GraphAccess;
}

/// One trace of a graph function, with its own copy of the state that the function reads. Calls change that state as
/// they would the original's, and a copy of the graph never sees later changes. Threads may call one graph at once.
class Graph {
 public:
  /// An empty graph. It can be copied and assigned; any other use throws.
  Graph() = default;
  Graph(const Graph& other);
  Graph(Graph&& other) noexcept : instance_(std::exchange(other.instance_, nullptr)) {}
  Graph& operator=(Graph other) noexcept {
    std::swap(instance_, other.instance_);
    return *this;
  }
  ~Graph();

  /// Gives the tensors and numbers of the result, and then the final values of the inputs that the function writes.
  std::vector<Tensor> operator()(const std::vector<Tensor>& inputs) const;

  /// The graph as text, a node a line.
  std::string dump() const;
  /// These replace an existing file whole or not at all.
  void save(const std::string& path) const;
  void export_onnx(const std::string& path) const;

 private:
  friend struct detail::GraphAccess;
  struct Instance;

  Instance* instance_ = nullptr;  ///< Owned. <memory> would declare POSIX's names in the user's program.
};

/// Reads what `Graph::save` wrote.
Graph load(const std::string& path);

namespace detail {

/// `call(context)` calls `callable`. `given` has each argument that is a tensor or a number, and is empty for others.
Graph trace_call(const Callable& callable, void (*call)(const void* context), const void* context,
                 const std::vector<Tensor>& given);

inline const void* object_among() { return nullptr; }
template <class First, class... Rest>
const void* object_among(const First& first, const Rest&... /*rest*/) {
  return detail::polymorphic_object(first);
}

/// A tensor or number is copied, so that it is an input of its own even if it is also another argument or a global.
template <class T, class Plain = std::remove_cvref_t<T>>
using TraceArgument = std::conditional_t<std::is_base_of_v<Tensor, Plain> || std::is_arithmetic_v<Plain>, Plain, T&&>;

template <class T>
Tensor if_input([[maybe_unused]] const T& argument) {
  if constexpr (std::is_base_of_v<Tensor, T> || std::is_arithmetic_v<T>) return argument;
  return {};
}

}  // namespace detail

// The runtime has a namespace of this function's name, which even an inline namespace would clash with.
namespace values {

/// The graph of `f` for arguments like these, without running it. `f` may be a method, with its object after it.
/// A tensor can be called too, but its `trace` is that of `linalg`, or the program's own.
template <class F, class... Arguments>
  requires(std::invocable<F, Arguments...> && !std::is_base_of_v<Tensor, std::remove_cvref_t<F>>)
Graph trace(F&& f, Arguments&&... arguments) {
  return [&](detail::TraceArgument<Arguments>... own) {
    const auto call = [&] {
      static_cast<void>(std::apply(std::forward<F>(f), std::forward_as_tuple(static_cast<Arguments&&>(own)...)));
    };
    std::vector<Tensor> given{detail::if_input(own)...};
    if (std::is_member_pointer_v<std::remove_cvref_t<F>>) given.erase(given.begin());
    return detail::trace_call(
        detail::callable_of(f, detail::object_among(own...)),
        [](const void* context) { (*static_cast<decltype(&call)>(context))(); }, &call, given);
  }(std::forward<Arguments>(arguments)...);
}

}  // namespace values
using namespace values;

}  // namespace graph
