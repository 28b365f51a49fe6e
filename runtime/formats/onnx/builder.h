#pragma once

#include <string>
#include <vector>

#include "formats/onnx/proto.h"
#include "ir/graph.h"

namespace graph::onnx {

using Name = std::string;
using Names = std::vector<Name>;
using Attributes = std::vector<Message>;

/// Adds nodes to one ONNX graph.
class Builder {
 public:
  /// `count` numbers the values of all the graphs of a model.
  explicit Builder(std::size_t& count) : count_(count) {}

  /// For a graph inside this one.
  Builder nested() const { return Builder(count_); }
  Name fresh_name() { return "_" + std::to_string(count_++); }

  void add_named(std::string_view op, const Names& inputs, const Names& outputs, const Attributes& attributes = {},
                 std::string_view title = "");
  Names add_many(std::string_view op, const Names& inputs, std::size_t outputs, const Attributes& attributes = {});
  Name operator()(std::string_view op, const Names& inputs, const Attributes& attributes = {}) {
    return add_many(op, inputs, 1, attributes)[0];
  }

  Name constant(const ir::Array& value) { return (*this)("Constant", {}, {attribute("value", value)}); }
  template <class T>
  Name scalar(T value, DType dtype) {
    return constant(ir::Array::scalar(value, dtype));
  }
  /// A vector of `i64`.
  Name integers(const Shape& values);
  Name zeros(DType dtype, const Name& shape);
  Name cast(const Name& x, DType to) { return (*this)("Cast", {x}, {attribute("to", code_of(to))}); }
  Name reshape(const Name& x, const Name& shape) { return (*this)("Reshape", {x, shape}, {attribute("allowzero", 1)}); }
  /// `Where`, for every dtype.
  Name choose(const Name& mask, const Name& a, const Name& b, DType dtype);

  Message graph;

 private:
  std::size_t& count_;
};

/// One primitive, with the names of its operands.
struct Use {
  const ir::Node& node;
  Names operands;

  DType dtype() const {
    return node.operands.empty() ? node.result()->type.dtype
                                 : node.operands[node.op == ir::Op::select ? 1 : 0]->type.dtype;
  }
  const Shape& shape(std::size_t operand) const { return node.operands[operand]->type.shape; }
};

/// Throws `Error`: the node, which the user knows as `what`, cannot be expressed.
[[noreturn]] void refuse(const ir::Node& node, std::string_view what);

/// The `shape` attribute as a vector.
Name shape_attribute(Builder& b, const Use& use);

Name add_elementwise(Builder& b, const Use& use);
Name add_arrangement(Builder& b, const Use& use);
Name add_algorithm(Builder& b, const Use& use);

}  // namespace graph::onnx
