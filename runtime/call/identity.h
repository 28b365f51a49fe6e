#pragma once

#include <vector>

#include "graph/detail/callable.hpp"
#include "graph/staging/dispatch.hpp"

namespace graph::trace {

/// While it lives, collects what the graph functions that this thread traces say of themselves.
class Identities {
 public:
  Identities();
  Identities(const Identities&) = delete;
  Identities& operator=(const Identities&) = delete;
  ~Identities();

  /// Whether calling `callable` is calling `function`, which has just been traced, and nothing else.
  bool is_same(const detail::Callable& callable, const staging::Definition& function) const;

 private:
  friend void staging::identify(const detail::Callable& own);

  Identities* outer_;
  std::vector<detail::Callable> known_;
};

}  // namespace graph::trace
