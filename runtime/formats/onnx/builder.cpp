#include "formats/onnx/builder.h"

#include <algorithm>

#include "core/raise.h"

namespace graph::onnx {

void Builder::add_named(std::string_view op, const Names& inputs, const Names& outputs, const Attributes& attributes,
                        std::string_view title) {
  constexpr int kNodeInput = 1, kNodeOutput = 2, kNodeName = 3, kOpType = 4, kAttribute = 5;
  Message node;
  for (const Name& input : inputs) node.text(kNodeInput, input);
  for (const Name& output : outputs) node.text(kNodeOutput, output);
  if (!title.empty()) node.text(kNodeName, title);
  node.text(kOpType, op);
  for (const Message& each : attributes) node.message(kAttribute, each);
  graph.message(kNode, node);
}

Names Builder::add_many(std::string_view op, const Names& inputs, std::size_t outputs, const Attributes& attributes) {
  Names names(outputs);
  std::ranges::generate(names, [&] { return fresh_name(); });
  add_named(op, inputs, names, attributes);
  return names;
}

Name Builder::integers(const Shape& values) {
  ir::Array array(i64, {values.size()});
  std::ranges::copy(values, array.as_mutable<std::int64_t>());
  return constant(array);
}

Name Builder::zeros(DType dtype, const Name& shape) { return (*this)("Expand", {scalar(0, dtype), shape}); }

// ONNX Runtime has `Where` for few dtypes. The casts keep every bit.
Name Builder::choose(const Name& mask, const Name& a, const Name& b, DType dtype) {
  if (const DType wide = detail::computed_as(dtype); wide != dtype)
    return cast(choose(mask, cast(a, wide), cast(b, wide), wide), dtype);
  if (dtype != boolean && dtype != u32 && dtype != u64) return (*this)("Where", {mask, a, b});
  const DType wide = dtype == boolean ? u8 : i64;
  return cast((*this)("Where", {mask, cast(a, wide), cast(b, wide)}), dtype);
}

void refuse(const ir::Node& node, std::string_view what) {
  detail::raise(node.location.file, ':', node.location.line, ": export_onnx: ONNX cannot express ", what);
}

}  // namespace graph::onnx
