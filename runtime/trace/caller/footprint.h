// What a trace read of its caller's memory, as steps that a later call repeats in order. Each step is reached only if
// all before it held, so the call reads no more than its eager run would: it follows no pointer that a flag guards, and
// looks at no member that another thread is changing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <locale>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "trace/caller/guards.h"
#include "trace/caller/signature.h"
#include "trace/caller/structure_reader.h"
#include "trace/objects/copy.h"

namespace graph::trace {

/// An object of the caller's, for messages.
struct Subject {
  const char* root = "";
  const char* field = nullptr;

  /// "'weights' in 'layer'".
  std::string text() const;
};

struct Footprint {
  static constexpr std::uint64_t kAlways = ~std::uint64_t{0};

  /// Finds leaves, without reading them.
  struct Bind {
    struct Entry {
      std::size_t leaf;
      Anchor at;
      std::optional<NumberType> number;
      bool is_of_list;
    };
    std::vector<Entry> leaves;
  };
  /// Needs the traced structure, and finds the extents that it leads to.
  struct StructureRead {
    Anchor at;
    staging::Walk walk;
    Depth depth;
    std::vector<std::uint64_t> key{};
    std::size_t first_extent = 0, extent_count = 0;
    /// The last time, on the trace's clock, at which the graph relies on it.
    std::uint64_t needed_until = 0;
    Subject subject{};
  };
  /// Finds a vector's elements, of which there must be some. Their number goes into a word, whose extent is the next.
  struct LengthRead {
    Anchor at;
    staging::Walk walk;
    std::size_t extent, word;
    std::uint64_t needed_until = 0;
  };

  /// Puts the address of an extent into a word.
  struct AddressRead {
    std::size_t of, extent, word;
  };

  /// Needs the traced type.
  struct TensorRead {
    std::size_t leaf;
    std::uint64_t path;  ///< The same in each trace that reaches the tensor in the same way.
    bool is_blank;       ///< An empty tensor, or a part of a list that has no rows.
    DType dtype{};
    detail::Traits traits{};
    Shape shape{};  ///< Open where any size will do.
    Shape traced_shape{};
  };
  struct TextRead {
    Anchor at;
    std::string bytes;
    std::uint64_t needed_until = 0;
    bool ends_with_memory = false;  ///< Then it may have no NUL, and a longer text may start with these bytes.
  };
  /// The first `count` of them.
  struct GuardsHold {
    std::size_t count;
  };
  /// Two extents overlapped, so the trace took them for the same memory.
  struct Alias {
    Anchor one, other;
  };
  /// Addresses that the traced code told apart.
  struct Distinct {
    std::vector<Anchor> addresses;
  };
  /// Addresses that a library function may have ordered.
  struct Ascending {
    std::vector<Anchor> addresses;
  };
  /// Makes an object in an empty holder. Its extent is followed by that of `Signature::Filled::is_confirmed`.
  struct Creation {
    Anchor holder;
    staging::Filling filling;
    Copy value;
    std::size_t first_extent;
    staging::OnceFlag* once;  ///< That of a static local, which the step must be able to claim.
    bool follows_host_call;
  };
  /// Keeps an `optional` engaged for the run, which writes whether it has a value to `leaf`. These steps come last.
  struct Hold {
    Anchor flag;
    const staging::Optional::Type* type;
    std::size_t leaf;
    /// For one that is empty: an object whose optional at `position` is engaged.
    std::optional<Copy> prototype{};
    std::size_t position = 0;
  };

  /// A pointer is followed after a host call, before which eager code does not need it to be valid.
  struct Readable {
    Anchor at;
  };
  /// Text was formatted in the global locale.
  struct SameLocale {
    std::locale traced;
  };
  struct EqualSizes {
    std::size_t leaf, axis, other_leaf, other_axis;
  };
  /// What the graph writes must not be something else that it uses.
  struct Disjoint {
    struct Span {
      Anchor at;
      std::size_t size;
      bool is_written;
    };
    std::vector<Span> spans;  ///< The written ones first.
  };
  /// Arrays that the graph reads or writes where they lie must not hold what it takes as inputs or writes afterwards.
  struct Apart {
    struct Array {
      Disjoint::Span span;
      std::optional<std::size_t> length{};  ///< The word that says how many times that size it has.
    };
    std::vector<Array> arrays;
    std::vector<Disjoint::Span> others;
  };

  using Step = std::variant<Bind, StructureRead, TensorRead, TextRead, GuardsHold, Alias, Distinct, Ascending, Creation,
                            Hold, EqualSizes, Disjoint, LengthRead, AddressRead, Apart, SameLocale, Readable>;

  /// Fills the signature for these arguments. Returns the first step that does not hold, or null.
  const Step* match(std::span<const staging::Root> arguments, const Guards& guards, Signature& signature) const;
  /// Whether the structure that the graph relies on after that time is still what the call found.
  bool is_unchanged_for(std::uint64_t time, const Signature& signature) const;
  /// Words that change whenever that structure does, even if it is no longer what the call found.
  std::vector<std::uint64_t> structure_needed_after(std::uint64_t time, const Signature& signature) const;

  std::vector<Step> steps;
  /// The arguments' come first. Only those of globals have their addresses here.
  std::vector<const void*> extents;
  std::vector<Subject> extent_subjects, leaf_subjects;
  std::size_t word_count = 0;
};

/// Whether the tensor is as the step needs.
bool fits(const Footprint::TensorRead& read, const Leaf& leaf);
/// Two spans that overlap though one is written, or nothing.
std::optional<std::pair<Anchor, Anchor>> find_overlap(const Footprint::Disjoint& step, const Signature& signature);

}  // namespace graph::trace
