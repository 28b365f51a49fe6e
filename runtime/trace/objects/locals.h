#pragma once

#include <cstdint>
#include <map>

#include "graph/staging/object.hpp"

namespace graph::trace {

class Trace;

/// Tells the memory of a trace's own locals from all other memory.
class Locals {
 public:
  explicit Locals(const Trace& trace) : trace_(trace) {}

  /// In a frame of a twin.
  bool is_on_stack(const void* address) const;
  /// There, or in a local's containers or strings.
  bool contain(const void* address);
  /// The same, but a place on the stack counts only if a `Held` has it.
  bool hold(const void* address);
  /// Counts an object that no `Held` has as a local.
  void add(const staging::Object& object);

 private:
  /// Returns whether one of the object's buffers has the address.
  bool add_buffers(const staging::Object& object, const void* address);

  const Trace& trace_;
  /// The end of each buffer that a local has been seen to own, by its start. The caller cannot get one meanwhile.
  std::map<std::uintptr_t, std::uintptr_t> buffers_;
};

/// AddressSanitizer keeps frames off the stack, where a twin's cannot be told from its caller's.
bool is_in_sanitizer_frame(const void* address);
/// Whether the address is in a part of the program that nothing can write, as a string literal is.
bool is_read_only(const void* address);

}  // namespace graph::trace
