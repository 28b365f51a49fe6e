#include "call/identity.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

namespace graph {
namespace {

constinit thread_local trace::Identities* collecting = nullptr;

std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                         std::free);
  return name ? name.get() : "";
}

/// A lambda cannot name its own type, but the name of a class in its body starts with that type's.
bool is_closure_of(const std::type_info& closure, const std::type_info& local_class) {
  const std::string local = name_of(local_class), name = name_of(closure);
  const std::string own = local.substr(0, local.rfind("::operator()"));
  // A lambda that is also passed to graph functions is the last argument of our own wrapper.
  return name == own || (name.starts_with("graph::staging::closures::") && name.ends_with(", " + own + ">::Closure"));
}

}  // namespace

trace::Identities::Identities() : outer_(std::exchange(collecting, this)) {}
trace::Identities::~Identities() { collecting = outer_; }

bool trace::Identities::is_same(const detail::Callable& callable, const staging::Definition& function) const {
  const auto matches = [&](const detail::Callable& own) {
    if (own.type != nullptr) return callable.type != nullptr && *own.type == *callable.type;
    return own.has_code && callable.has_code && own.code == callable.code &&
           (own.object == nullptr || own.object == callable.object);
  };
  return std::ranges::any_of(known_, matches) || (callable.type != nullptr && function.local_class != nullptr &&
                                                  is_closure_of(*callable.type, *function.local_class));
}

void staging::identify(const detail::Callable& own) {
  if (collecting != nullptr) collecting->known_.push_back(own);
}

}  // namespace graph
