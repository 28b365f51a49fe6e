#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/staging/walk.hpp"
#include "trace/signature.h"

namespace graph::trace {

/// What one object contains. A pointer counts as structure, and what it points to is another object.
class Layout final : private staging::Walker {
 public:
  explicit Layout(const staging::Object& object) { object.walk(*this); }

  std::vector<Leaf> leaves;
  std::vector<Leaf> numbers;        ///< Those of the leaves that are.
  std::vector<const void*> nodes;   ///< The containers, strings and pointers.
  std::vector<std::uint64_t> form;  ///< Equal for two objects of one type that can be assigned leaf by leaf.

 private:
  void tensor(const Tensor& tensor) override { leaves.push_back({&tensor, std::nullopt}); }
  void number(const void* address, NumberType type) override {
    leaves.push_back({address, type});
    numbers.push_back(leaves.back());
  }
  void structure(const void* address, std::uint64_t value) override {
    nodes.push_back(address);
    form.push_back(value);
  }
  void text(const void* address, std::string_view text) override {
    structure(address, text.size());
    form.insert(form.end(), text.begin(), text.end());
  }
  bool pointer(const void* address, const void* target) override {
    structure(address, reinterpret_cast<std::uintptr_t>(target));
    return false;
  }
};

}  // namespace graph::trace
