// Variables that an eager derivative is taken by. Other threads may read them too, so their marks are kept apart.
#pragma once

#include "graph/tensor.hpp"

namespace graph::detail {

/// While it lives, and until the variable is written, this thread's reads of it carry a mark.
class WatchedVariable {
 public:
  WatchedVariable(const Tensor& variable, TapeMark mark);
  WatchedVariable(const WatchedVariable&) = delete;
  WatchedVariable& operator=(const WatchedVariable&) = delete;
  ~WatchedVariable();

  /// The contents of any tensor, as such a read gives them.
  static Contents contents_of(const Tensor& tensor);
  static void note_write(const Tensor& variable);

 private:
  const Tensor* variable_;
  TapeMark before_, mark_;
  WatchedVariable* outer_;
};

}  // namespace graph::detail
