#pragma once

#include <string>

#include "backends/cuda/codegen/cuts.h"
#include "backends/cuda/codegen/elements.h"

namespace graph::backends::gpu {

/// The most work that one block takes on. More gets the whole GPU.
struct Limits {
  std::int64_t elements = 8192;
  std::int64_t multiplications = std::int64_t{1} << 17;
};

/// Who does a step's work.
enum class LaunchScope : std::uint8_t { each_thread, block, grid };

inline LaunchScope launch_scope_for(std::int64_t work, std::int64_t limit) {
  return work > limit ? LaunchScope::grid : LaunchScope::block;
}

/// Turns the work of one step into instructions, one for each pass over its data.
class Work {
 public:
  Work(Places& where, Instructions& out, LaunchScope launch_scope)
      : places(where), elements(where), out_(out), launch_scope_(launch_scope) {}

  bool is_private() const { return launch_scope_ == LaunchScope::each_thread; }
  /// The source of the `Team` for a function of `device/`.
  std::string_view team() const { return is_private() ? "alone()" : "team"; }
  /// How many there are to share the work.
  Index threads() const;
  /// A pointer to where this pass puts a value.
  std::string target(const ir::Value* value);
  std::string target(std::size_t variable, DType dtype);
  std::string reading(const Range& range, std::string_view type) {
    return places.reading(range, type, elements.footprint);
  }
  std::string writing(const Range& range, std::string_view type) {
    return places.writing(range, type, elements.footprint);
  }

  /// Ends a pass, which has touched what `elements` has since the last.
  void pass(const std::string& source, Grid grid);
  void pass(const std::string& source, Index items);
  /// For a pass whose threads each visit many points.
  void pass(const std::string& source, Index items, Index points);
  /// For one over what an earlier pass left. One block takes it, if it has enough threads.
  void later_pass(const std::string& source, Index items);
  /// Source that has the threads run the statements of `elements` for each `i` below a count.
  std::string loop(Index count);
  void pass_over(Index count) { pass(loop(count), count); }
  /// A pass that copies a value's elements to a pointer.
  void copy(const ir::Value* value, const std::string& to);
  /// Gives every thread the tiny values that the passes wrote.
  void finish();

  Places& places;
  Elements elements;

 private:
  Instructions& out_;
  LaunchScope launch_scope_;
  std::set<std::size_t> left_at_home_;
};

/// As the source of a `Cut`.
std::string cut_text(const Cut& cut);

}  // namespace graph::backends::gpu
