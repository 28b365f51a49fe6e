#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "primitives/emitter.h"

namespace graph::autodiff {

/// Brings values of the forward pass into the backward one, when a rule asks. One that is outside all regions is simply
/// used, one that is cheap to make again is made again, and any other goes through a stack of its own.
class SavedValues {
 public:
  SavedValues(Emitter& emitter, std::span<ir::Node* const> forward);

  /// An operand or the result of `user`, a node of the current piece.
  ir::Value* get(ir::Value* value, const ir::Node& user);

  void start_piece() { in_piece_.clear(); }
  /// Around a loop's reversed body. What the loop does not change is saved once, and emitted where nodes go now.
  void enter(const ir::Node& loop) { loops_.push_back({&loop, emitter_.out}); }
  void leave() { loops_.pop_back(); }

 private:
  using Copies = std::unordered_map<const ir::Value*, ir::Value*>;
  struct Facts {
    std::size_t loop_depth = 0;
    /// The longest chain of primitives that makes it from what is outside all regions, or `kVaries`.
    std::size_t chain = 0;
  };
  struct OpenLoop {
    const ir::Node* node;
    Nodes* outside;
    Copies copies{};
  };

  void survey(const ir::Region& region, std::size_t loop_depth);
  bool is_worth_redoing(const ir::Value& value) const;
  ir::Value* redo(const ir::Node& node, const ir::Node& user);
  ir::Value* save(ir::Value* value, Nodes& forward, Nodes& backward);

  Emitter& emitter_;
  /// Of the values inside regions.
  std::unordered_map<const ir::Value*, Facts> facts_;
  std::vector<OpenLoop> loops_;
  Copies in_piece_;
};

}  // namespace graph::autodiff
