// ONNX has `If` and `Loop`, but no jumps. So a region gives the number of the jump that ended it, and values for every
// jump that could have. The code after it is an `If` on that number, unless there is only one.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "formats/onnx/builder.h"

namespace graph::onnx {

class Translator {
 public:
  explicit Translator(const ir::Graph& graph);

  /// Adds the graph's nodes, given the names of its arguments. Returns those of its results.
  Names translate(Builder& b, const Names& arguments);

 private:
  /// Stands for `finish`, or for a `leave` or a `repeat` of one node.
  using Jump = std::size_t;
  using Jumps = std::set<Jump>;

  /// What runs in order, and so passes through every region: a zero that depends on all checks so far, and the stacks.
  using Threads = Names;
  struct Ending {
    Name jump;
    std::map<Jump, Names> values;
    Threads threads;
  };
  struct Slot {
    ir::Type type;
    bool is_sequence = false;
  };

  Jump number_of(const ir::Node* target, bool repeats);
  Jumps survey(const ir::Region& region);

  Ending add_nodes(Builder& b, std::span<ir::Node* const> nodes, const Jumps& wanted, Threads threads);
  void add_plain(Builder& b, const ir::Node& node, Threads& threads);
  Name add_check(Builder& b, const ir::Node& node, const Name& token);
  Ending add_control(Builder& b, const ir::Node& node, const Jumps& inner, const Threads& threads);
  Ending add_loop(Builder& b, const ir::Node& loop, const Jumps& inner, const Threads& threads);
  template <class Then, class Else>
  Ending add_if(Builder& b, const ir::Node& node, const Name& condition, const Jumps& wanted, Then then,
                Else otherwise);

  /// The ending of nodes that do nothing but jump, if no jump of `other` is theirs.
  std::optional<Ending> mere_jump(Builder& b, std::span<ir::Node* const> nodes, const Ending& other);
  /// The first where the condition holds. Their jumps differ, so each keeps its values, and no `If` is needed.
  static Ending either(Builder& b, const Name& condition, Ending first, const Ending& second);

  /// With zeros for the wanted jumps that it lacks, and without the others.
  Ending completed(Builder& b, Ending ending, const Jumps& wanted) const;
  static Names flattened(const Ending& ending);
  Ending unflattened(std::span<const Name> names, const Jumps& jumps) const;
  std::vector<Slot> slots_of(const Jumps& jumps) const;
  static void declare(Builder& b, GraphField field, const Names& names, std::span<const Slot> slots);

  Names names_of(const std::vector<ir::Value*>& values) const;
  void bind(const std::vector<ir::Value*>& values, std::span<const Name> names);

  const ir::Graph& graph_;
  Names names_;  ///< By `Value::id`.
  std::map<std::pair<const ir::Node*, bool>, Jump> jumps_;
  std::vector<std::vector<ir::Type>> jump_types_;
  std::unordered_map<const ir::Node*, Jumps> exits_;  ///< Of each block, branch or loop, its own `leave` included.
  std::vector<ir::Type> stack_types_;
  std::vector<bool> is_needed_;  ///< By `Value::id`. A convolution may do the padding that is in front of it.
  int depth_ = 0;
};

}  // namespace graph::onnx
