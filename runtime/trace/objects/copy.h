#pragma once

#include <memory>

#include "graph/staging/object.hpp"

namespace graph::trace {

/// Owns a copy of an object of any type. Copies of this share it.
class Copy {
 public:
  explicit Copy(const staging::Copyable& source)
      : storage_(source.copy(source.object.address), source.destroy), copy_(source) {
    copy_.object.address = storage_.get();
  }

  Copy duplicate() const { return Copy(copy_); }
  void* address() const { return storage_.get(); }
  const staging::Object& object() const { return copy_.object; }

 private:
  std::shared_ptr<void> storage_;
  staging::Copyable copy_;
};

}  // namespace graph::trace
