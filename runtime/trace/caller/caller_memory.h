#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "trace/caller/extent_map.h"
#include "trace/caller/footprint.h"
#include "trace/caller/step_order.h"
#include "trace/objects/locals.h"

namespace graph::trace {

class Layout;
class Trace;

[[noreturn]] void fail_to_share_bytes();

/// The caller's memory, as far as a trace has reached it. It writes the trace's footprint, and fills the signature of
/// the call that is being traced.
///
/// An address does not say by which way the code came to it. So where extents overlap, the footprint needs them to
/// overlap in the same way in every call.
class CallerMemory {
 public:
  CallerMemory(Trace& trace, const Guards& guards) : trace_(trace), order_(guards), locals_(trace) {}

  // Extents: `caller_memory.cpp`.

  void add_argument(const staging::Root& root);
  void add_global(const staging::Root& root, bool is_constant);
  void add_derived(const staging::Object& object);
  /// Fills an empty holder of the caller's.
  Signature::Filled create(const char* name, void* holder, const staging::Copyable& value,
                           const staging::Filling& filling, staging::OnceFlag* once);
  /// The trace has reached a static local that is not initialised, and goes on to its initialiser.
  void note_declaration(const staging::OnceFlag& once);

  /// False for a local, and for a constant.
  bool has(const void* address);
  /// Returns false, having done nothing, for a local.
  bool read(const staging::Object& object, Depth depth);
  void note_temporary(const staging::Object& object) {
    if (!has(object.address)) locals_.add(object);
  }
  void read_view(const staging::TextView& view);
  void read_text(const char* text, std::size_t size);
  /// Nothing for a local.
  std::optional<Anchor> anchor(const void* address);
  void compare(const void* a, const void* b);
  /// Code that was not converted may compare this address with any other that it is given.
  void expose(const void* address);

  /// The call moves from an object with these parts, so they must not be ones that it reaches in another way.
  void note_move(const Layout& source);

  // Leaves: `caller_leaves.cpp`.

  /// Gives a tensor or number of the caller's its cell. Returns false for any other.
  bool add_leaf(const Leaf& leaf);
  /// The same, reading all that the arguments and globals lead to until it is found.
  bool search_for(const Leaf& leaf);
  /// Throws unless a number without a cell is a local or a constant.
  void require_constant(const Leaf& number);
  std::uint64_t path_of(std::size_t leaf) const { return leaves_[leaf].path; }
  /// The graph takes the leaf as an input, of this shape if it is a tensor with elements.
  void require_type(std::size_t leaf, const std::optional<Shape>& shape);
  /// The shape of a leaf that a graph can take, where a list's room is open.
  Shape input_shape(std::size_t leaf);
  void note_first_read(std::size_t leaf);
  void note_read(std::size_t leaf);
  /// Returns a `bool` cell for whether this run has written the leaf.
  const CellPtr& note_write(std::size_t leaf);
  const CellPtr& write_flag(std::size_t leaf) const { return leaves_[leaf].write_flag; }
  void require_equal_sizes(const Footprint::EqualSizes& sizes) { last_steps_.emplace_back(sizes); }

  // Arrays: `caller_arrays.cpp`.

  std::vector<Extent> extents_at(const void* address);
  /// Whether a pointer of the caller's has this address.
  bool is_target(const void* address);
  /// What is there is about to be used. If a pointer leads to it, calls that do not get here must not follow that.
  void follow(const void* address);
  /// A pointer from outside leads to these bytes too.
  void extend(const void* pointer, const void* address, std::size_t size);
  /// A run needs the address until its end.
  void keep(const Anchor& anchor);

  struct OpenVector {
    Anchor first;
    const std::int64_t* length;  ///< A number of the caller's.
    std::size_t word;
  };
  /// In place of `read`, for a trace that serves any length but zero.
  OpenVector read_length(const staging::Sequence& vector);
  std::size_t word_of_length(const void* vector) const { return open_vectors_.at(vector).word; }
  /// The extent's address, as a number of the caller's.
  const std::int64_t* locate(std::size_t extent);

  struct Use {
    const void* address;
    std::optional<NumberType> number;  ///< Nothing for text.
    Footprint::Disjoint::Span span;
    bool is_viewed =
        false;  ///< It is text that is read through a pointer after that time, and may be any object's bytes.
  };
  /// The numbers that the graph writes, and those and the texts that it may read after that time.
  std::vector<Use> uses_after(std::uint64_t time) const;
  void require_last(Footprint::Step step) { last_steps_.push_back(std::move(step)); }

  // Optionals: `caller_optionals.cpp`.

  /// Gives the flag of one that has been read its cell.
  void add_flag(const staging::Optional& optional);
  /// Engages an empty one with the value of `value`, though on no path yet. Later calls take the value from
  /// `prototype`.
  void engage(const staging::Optional& empty, void* value, Copy prototype, std::size_t position);

  std::size_t mark() const { return order_.mark(); }
  void truncate(std::size_t mark) { order_.truncate(mark); }
  Footprint finish();

 private:
  struct LeafRecord {
    Anchor at;
    std::uint64_t path;
    StepOrder::Id type_read = StepOrder::kNone;
    const TensorList* list = nullptr;
    CellPtr write_flag{};
    bool is_moved = false;
    std::uint64_t last_read = 0;  ///< On the trace's clock.
  };
  struct OptionalRecord {
    Footprint::Hold step;
    void* address;
    bool* has_value = nullptr;  ///< Once this call holds it.
  };
  struct Recording;

  /// The smallest extent that contains these bytes.
  std::optional<Extent> find(const void* address, std::size_t size);
  std::vector<Extent*> live_extents(const void* address, std::size_t size);
  /// `producer` finds it in each call. Without one, it is an argument's or has a fixed address.
  void add_extent(Extent extent, StepOrder::Id producer, bool is_fixed);
  void enter(const Extent& extent);
  bool may_be_confused(const Extent& a, const Extent& b) const;
  void tie(const Extent& a, const Extent& b);
  Anchor fixed(const void* address);
  const std::int64_t* add_word(std::int64_t value, StepOrder::Id step, const Subject& subject);
  void record(const staging::Object& object, Depth depth, const Extent& placement);
  void need_always(const void* address, const Anchor& at);
  StepOrder::Id producer(const Anchor& at) const { return producers_[at.extent]; }
  /// Raises if a leaf that the graph writes lies in these bytes of text.
  void require_unwritten(const void* text, std::size_t size) const;
  Footprint::Disjoint disjoint_spans() const;
  /// Whether the object is part of a value that `engage` has made, whose structure every call makes alike.
  bool is_in_engaged_value(const staging::Object& object) const;
  bool changes_optionals() const;
  /// Holds those that the graph may change for this call, and gives the steps that do so for later ones.
  std::vector<Footprint::Step> hold_optionals();

  Trace& trace_;
  StepOrder order_;
  Locals locals_;
  ExtentMap map_;
  Footprint footprint_;
  std::vector<StepOrder::Id> producers_;  ///< By extent.
  std::set<std::tuple<const void*, std::uintptr_t, std::size_t>> globals_;
  /// The step that read each object: by its address, the address of its walk, and how deep.
  std::map<std::tuple<const void*, std::uintptr_t, Depth>, StepOrder::Id> reads_;
  /// For each extent of viewed text, how much of it has been read, by which step, and when last.
  std::map<std::size_t, std::tuple<std::size_t, StepOrder::Id, std::uint64_t>> text_reads_;
  std::set<std::pair<Anchor, Anchor>> ties_;
  std::map<std::pair<const void*, const void*>, StepOrder::Id> comparisons_;
  std::map<const void*, Anchor> exposed_;
  std::vector<Footprint::Disjoint::Span> texts_;
  std::map<const void*, const TensorList*> lists_;  ///< By the address of each part.
  std::map<const void*, OpenVector> open_vectors_;
  std::map<std::size_t, const std::int64_t*> addresses_;  ///< By extent.
  std::set<const void*> words_;
  std::deque<LeafRecord> leaves_;
  std::map<std::uintptr_t, std::size_t> leaves_by_address_;
  std::vector<Footprint::Step> last_steps_;
  std::vector<OptionalRecord> optionals_;
  bool moves_structure_ = false;
  std::vector<const staging::OnceFlag*> declared_after_host_call_;
};

}  // namespace graph::trace
