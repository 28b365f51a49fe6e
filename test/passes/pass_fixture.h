#pragma once

#include <initializer_list>
#include <string>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/remove_dead_code.h"
#include "support/catch.h"
#include "support/graph_builder.h"

namespace graph::test {

using ir::Node;
using ir::Op;
using ir::Value;
using Pass = bool (*)(ir::Graph&);

/// A builder whose graph starts with the inputs `x`, `y`, `n` and `flag`.
struct PassFixture : GraphBuilder {
  /// Runs a pass, and holds it to its word on whether it changed the graph's nodes.
  bool run(Pass pass) {
    ir::verify(graph());
    const std::string before = text_without_lines();
    const bool changed = pass(graph());
    ir::verify(graph());
    if (!changed) CHECK(text_without_lines() == before);
    return changed;
  }

  /// The ops in order, without constants, and with regions in braces: `add loop{exp repeat} finish`.
  std::string outline() { return outline(graph().body); }

  /// What the pass and the removal of dead code make of a value, such as `add(x, exp(y))`.
  std::string after(Pass pass, Value* value) {
    finish({value});
    run(pass);
    passes::remove_dead_code(graph());
    return formula(result());
  }

  Value* result(std::size_t position = 0) { return graph().body.nodes.back()->operands.at(position); }

  std::string formula(const Value* value) const {
    if (value == x || value == y) return value == x ? "x" : "y";
    if (value == n || value == flag) return value == n ? "n" : "flag";
    if (value->node == nullptr) return "argument";
    if (value->node->op == Op::constant && value->type.shape.empty()) {
      return detail::with_dtype(value->type.dtype, [&]<class T>(T) {
        return (std::ostringstream() << +*value->node->constant.as<T>()).str();
      });
    }
    std::string operands;
    for (const Value* operand : value->node->operands) operands += (operands.empty() ? "" : ", ") + formula(operand);
    return std::string(op_name(value->node->op)) + (operands.empty() ? "" : "(" + operands + ")");
  }

  /// A region that only leaves its owner.
  Body yielding(const Values& values) {
    return [this, values](Node* self) { leave(self, values); };
  }
  Value* real(float number) { return scalar(number); }
  Value* reshaped(Value* value, const Shape& shape) { return op(Op::reshape, {value}, {.shape = shape}); }
  Value* spread(Value* value, const Shape& shape) { return op(Op::broadcast, {value}, {.shape = shape}); }

  Value* x = input(f32, {2, 3});
  Value* y = input(f32, {2, 3});
  Value* n = input(i64);
  Value* flag = input(boolean);

 private:
  std::string text_without_lines() {
    for_each_node(graph().body, [](Node& node) { node.location = {}; });
    return to_text(graph());
  }

  static std::string outline(const ir::Region& region) {
    std::string text;
    for (const Node* node : region.nodes) {
      if (node->op == Op::constant) continue;
      text += (text.empty() ? "" : " ") + std::string(op_name(node->op));
      for (const ir::Region& nested : node->regions) text += "{" + outline(nested) + "}";
    }
    return text;
  }
};

/// A value to build, and the formula that a pass should make of it.
struct Rewrite {
  const char* expected;
  Value* (*build)(PassFixture&);
};

inline void expect_rewrites(Pass pass, std::initializer_list<Rewrite> rewrites) {
  for (const Rewrite& rewrite : rewrites) {
    PassFixture fixture;
    Value* value = rewrite.build(fixture);
    INFO("from " << fixture.formula(value));
    CHECK(fixture.after(pass, value) == rewrite.expected);
  }
}

}  // namespace graph::test
