// What is known about a function's variables at one point, and how the knowledge of two paths merges.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace graphlift {

/// Why a number or a condition depends on a tensor's value. False for a host value.
struct Dependence {
  clang::SourceLocation source;
  /// Whether a host value may decide alone, as in `first || x > best`.
  bool mixed = false;

  explicit operator bool() const { return source.isValid(); }
  Dependence operator|(Dependence other) const { return *this ? *this : other; }
};

struct Fact {
  enum class Assigned : std::uint8_t { yes, no, on_some_staged_paths };

  /// Stands for the last assignment or merge. Two paths that agree on it hold the same value.
  const void* version = nullptr;
  /// For a number, why it is staged. For a tensor that only some paths assigned, the condition between them.
  Dependence staged;
  Assigned assigned = Assigned::yes;
  /// Whether the last write may have been to a neighbour instead.
  bool vague = false;

  /// `chooser` is the condition that picks between the two paths.
  void merge(const Fact& other, const void* merge_point, Dependence chooser);
};

/// The facts of one path, by slot. A slot that was never set holds an assigned host value.
/// Copies share a tree of facts, so a branch costs what it changes and not what the function has.
class Path {
 public:
  bool reachable = false;

  Fact get(unsigned slot) const;
  void set(unsigned slot, const Fact& fact);
  /// The slots that either path has set since they parted.
  std::vector<unsigned> differences(const Path& other) const;
  void merge(const Path& other, const void* merge_point, Dependence chooser);
  void merge_slot(unsigned slot, const Fact& other, const void* merge_point, Dependence chooser);

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

/// Merges the paths that jump to one place. Each costs what it has changed since the one before.
class Arrivals {
 public:
  void add(const Path& path, const void* merge_point, Dependence chooser);
  const Path& merged() const { return merged_; }

 private:
  Path merged_, latest_;
  bool was_staged_ = false;
};

}  // namespace graphlift
