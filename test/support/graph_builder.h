// Builds IR by hand.
//
//   GraphBuilder b;
//   Value* x = b.input(f32, {3});
//   Node* loop = b.loop({x}, {x->type}, [&](Node* self, const Values& carried) {
//     Value* half = b.op(Op::multiply, {carried[0], b.scalar(0.5F)});
//     Value* small = b.op(Op::less, {b.op(Op::reduce_max, {half}), b.scalar(1.0F)});
//     b.when(small, [&] { b.leave(self, {half}); });
//     b.repeat(self, {half});
//   });
//   std::unique_ptr<Graph> graph = b.build(loop->results);
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ir/graph.h"

namespace graph::test {

using Values = std::vector<ir::Value*>;
using Types = std::vector<ir::Type>;

/// An array of `dtype_of<T>()`.
template <class T>
ir::Array array_of(const std::vector<T>& elements, const Shape& shape) {
  ir::Array array(dtype_of<T>(), shape);
  std::copy(elements.begin(), elements.end(), array.as_mutable<T>());
  return array;
}

template <class T>
ir::Array array_of(const std::vector<T>& elements) {
  return array_of(elements, {elements.size()});
}

template <class T>
std::vector<T> elements_of(const ir::Array& array) {
  return {array.as<T>(), array.as<T>() + array.size()};
}

/// Appends nodes to the innermost open region. The nth node made is at line n of "test.cpp".
class GraphBuilder {
 public:
  /// Fills a region, terminator included. It is given the node that owns the region.
  using Body = std::function<void(ir::Node*)>;

  GraphBuilder() { graph_->name = "test"; }

  ir::Graph& graph() { return *graph_; }

  ir::Value* input(DType dtype, const Shape& shape = {}) { return graph_->add_argument(graph_->body, {dtype, shape}); }
  ir::Value* constant(ir::Array array) { return append(graph_->make_constant(std::move(array), here()))->result(); }
  template <class T>
  ir::Value* scalar(T number) {
    return constant(ir::Array::scalar(number));
  }
  ir::Value* index(std::int64_t number) { return scalar(number); }
  ir::Value* op(ir::Op op, Values operands, const ir::Attributes& attributes = {}) {
    return append(graph_->make_primitive(op, std::move(operands), attributes, here()))->result();
  }

  ir::Node* print(const std::string& text, const Values& values = {}) { return say(ir::Op::print, {}, text, values); }
  ir::Node* check(ir::Value* holds, const std::string& text, const Values& values = {}) {
    return say(ir::Op::check, {holds}, text, values);
  }
  ir::Node* host_call(const Values& values, const Types& results = {}) {
    ir::Node* node = add(ir::Op::host_call, values);
    for (const ir::Type& type : results) graph_->add_result(*node, type);
    return node;
  }
  Values call(std::shared_ptr<const ir::Callee> callee, Values operands) {
    return append(graph_->make_call(std::move(callee), std::move(operands), here()))->results;
  }
  ir::Node* store(std::size_t leaf, ir::Value* value) {
    ir::Node* node = add(ir::Op::store, {value});
    node->effect.destinations.push_back({.leaf = leaf});
    return node;
  }

  /// Onto a new stack, whose number it returns.
  std::size_t push(ir::Value* value) { return add(ir::Op::push, {value})->stack = graph_->stack_count++; }
  ir::Value* pop(std::size_t stack, const ir::Type& type) {
    ir::Node* node = add(ir::Op::pop, {});
    node->stack = stack;
    return graph_->add_result(*node, type);
  }

  ir::Node* block(const Types& results, const Body& body) { return nest(ir::Op::block, {}, results, {body}); }
  ir::Node* branch(ir::Value* condition, const Types& results, const Body& if_true, const Body& if_false) {
    return nest(ir::Op::branch, {condition}, results, {if_true, if_false});
  }
  /// A branch without results or an `else`. `body` may omit its terminator.
  ir::Node* when(ir::Value* condition, const std::function<void()>& body) {
    const auto if_true = [&](ir::Node* self) {
      body();
      if (region_->nodes.empty() || !is_terminator(region_->nodes.back()->op)) leave(self);
    };
    return branch(condition, {}, if_true, [&](ir::Node* self) { leave(self); });
  }
  ir::Node* loop(const Values& initial, const Types& results,
                 const std::function<void(ir::Node*, const Values&)>& body) {
    const auto with_arguments = [&](ir::Node* self) {
      for (const ir::Value* value : initial) graph_->add_argument(*region_, value->type);
      body(self, region_->arguments);
    };
    return nest(ir::Op::loop, initial, results, {with_arguments});
  }
  /// Runs `step(i, carried)`, which gives the next carried values, for an `i64` i from 0 while below `count`, and at
  /// least once. Returns the last values.
  Values counted_loop(ir::Value* count, const Values& initial,
                      const std::function<Values(ir::Value*, const Values&)>& step) {
    Values carries = initial;
    carries.push_back(index(0));
    const auto body = [&](ir::Node* self, const Values& carried) {
      Values next = step(carried.back(), {carried.begin(), carried.end() - 1});
      ir::Value* following = op(ir::Op::add, {carried.back(), index(1)});
      const auto go_on = [&](ir::Node* test) { leave(test); };
      branch(op(ir::Op::less, {following, count}), {}, go_on, [&](ir::Node*) { leave(self, next); });
      next.push_back(following);
      repeat(self, next);
    };
    return loop(carries, types_of(initial), body)->results;
  }

  void leave(ir::Node* target, Values values = {}) { add(ir::Op::leave, std::move(values))->target = target; }
  void repeat(ir::Node* target, Values values = {}) { add(ir::Op::repeat, std::move(values))->target = target; }
  void unreachable() { add(ir::Op::unreachable, {}); }
  /// Also sets the graph's result types.
  void finish(Values results) {
    graph_->result_types = types_of(results);
    add(ir::Op::finish, std::move(results));
  }

  /// Hands over the graph as it is, unverified.
  std::unique_ptr<ir::Graph> take() { return std::move(graph_); }
  std::unique_ptr<ir::Graph> build(Values results) {
    finish(std::move(results));
    return take();
  }

  static Types types_of(const Values& values) {
    Types types;
    for (const ir::Value* value : values) types.push_back(value->type);
    return types;
  }

 private:
  ir::Location here() { return {"test.cpp", ++line_}; }
  ir::Node* append(ir::Node* node) { return region_->nodes.emplace_back(node); }
  ir::Node* add(ir::Op op, Values operands) { return append(graph_->make_node(op, std::move(operands), here())); }

  /// The message is `text`, then each value after a space.
  ir::Node* say(ir::Op op, Values operands, const std::string& text, const Values& values) {
    operands.insert(operands.end(), values.begin(), values.end());
    ir::Node* node = add(op, std::move(operands));
    node->effect.message.emplace_back(text);
    for (std::size_t i = 0; i < values.size(); ++i) {
      node->effect.message.emplace_back(" ");
      node->effect.message.emplace_back(ir::Shown{.value = i});
    }
    return node;
  }

  ir::Node* nest(ir::Op op, Values operands, const Types& results, const std::vector<Body>& bodies) {
    ir::Node* node = add(op, std::move(operands));
    for (const ir::Type& type : results) graph_->add_result(*node, type);
    ir::Region* outer = region_;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      region_ = &node->regions[i];
      bodies[i](node);
    }
    region_ = outer;
    return node;
  }

  std::unique_ptr<ir::Graph> graph_ = std::make_unique<ir::Graph>();
  ir::Region* region_ = &graph_->body;
  int line_ = 0;
};

}  // namespace graph::test
