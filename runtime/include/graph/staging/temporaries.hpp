// Objects with their own destructor that are no variables: temporaries, and the members of an object being made.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "graph/staging/classes.hpp"

namespace graph::staging {

/// Before the twin of such an object's destructor runs. Throws if the object refers to a temporary that has ended.
void require_live_targets(Object object);

/// Owns such objects. A path that fails while they are here runs the twins of their destructors.
class Temporaries {
 public:
  Temporaries();
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries();

  /// Takes a `Scoped` from `new`, whose operands thus last as long as they do in the source. `destroy` takes its
  /// object.
  template <class Made, class Destroy>
  auto& keep(Made* scoped, const Destroy& destroy) {
    auto* kept = new Kept<Made, Destroy>(scoped, destroy);
    add(kept, *kept);
    return scoped->object;
  }

  /// The objects have been rebuilt as members of `whole`, which `destroy` now destroys in their place.
  template <class T, class Destroy>
  void hand_over(T& whole, const Destroy& destroy) {
    forget();
    keep(new Referent<T>{whole}, destroy);
  }

  /// At the end of a full expression, whose value has been computed.
  void finish();
  template <class T>
  T finish(T&& value) {
    finish();
    return static_cast<T&&>(value);
  }

  /// In a handler. Finishes if the exception is one that a run throws too.
  void unwind();

 private:
  struct Any {
    virtual ~Any() = default;
  };
  template <class Made, class Destroy>
  struct Kept final : Any {
    Kept(Made* made, const Destroy& given) : scoped(made), destroy(given) {}
    Kept(const Kept&) = delete;
    Kept& operator=(const Kept&) = delete;
    ~Kept() override { delete scoped; }
    void operator()() const {
      require_live_targets(Object::of(scoped->object));
      destroy(scoped->object);
    }
    Made* scoped;
    Destroy destroy;
  };

  void add(Any* object, Callback<void> destroy);
  void forget() const;

  std::vector<Any*> objects_;  ///< Owned.
  std::size_t first_cleanup_;
};

template <class Body>
decltype(auto) with_temporaries(const Body& body) {
  Temporaries temporaries;
  try {
    return body(temporaries);
  } catch (...) {
    temporaries.unwind();
    throw;
  }
}

[[noreturn]] void fail_to_return_twice();

/// Owns a `Scoped`, and unlike that can be handed on.
template <class T>
class Owned {
 public:
  template <class Made>
  explicit Owned(Made* made)
      : object(made->object), made_(made), destroy_([](void* own) { delete static_cast<Made*>(own); }) {}
  Owned(Owned&& other) noexcept
      : object(other.object), made_(std::exchange(other.made_, nullptr)), destroy_(other.destroy_) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() { destroy_(made_); }

  T& object;

 private:
  void* made_;
  void (*destroy_)(void*);
};

/// Such an object as a helper's result, which its one `return` makes.
template <class T>
class Returned {
 public:
  template <class Made>
  void set(Made* made) {
    Owned<T> owned(made);
    if (made_) fail_to_return_twice();
    made_.emplace(std::move(owned));
  }

  Owned<T> take() { return std::move(made_.value()); }

 private:
  std::optional<Owned<T>> made_;
};

/// The part of an object that is made from such a member field by field, since no copy operation of its own may run.
template <class T>
struct Rebuilt {
  struct Source {
    operator T() const { return rebuild(original); }
    void gl_walk(Walker& walker) const { staging::walk(Reach<>{}, original, walker); }
    using gl_rebuilt = T;

    T& original;
    T (*rebuild)(T&);
  } object;
};

/// For the constructor that a class is given.
template <class Part>
decltype(auto) as_member(Part&& part) {
  if constexpr (requires { typename std::remove_reference_t<Part>::gl_rebuilt; }) {
    return part.rebuild(part.original);
  } else {
    return static_cast<Part&&>(part);
  }
}

/// The same for a member that the compiler's own copy constructor can copy.
template <class T>
struct Copied {
  T& object;
};

/// What a later initialiser knows such a member as.
template <class T>
T& original_of(const Copied<T>& part) {
  return part.object;
}
template <class T>
T& original_of(const Rebuilt<T>& part) {
  return part.object.original;
}

}  // namespace graph::staging
