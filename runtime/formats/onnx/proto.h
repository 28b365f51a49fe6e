// The few messages of `onnx.proto` that an export writes. Linking Protocol Buffers for them would double the runtime.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/type.h"

namespace graph::onnx {

/// A message, field by field.
class Message {
 public:
  Message& number(int field, std::int64_t value);
  Message& text(int field, std::string_view bytes);
  Message& message(int field, const Message& inner) { return text(field, inner.bytes_); }
  /// Adds the fields of another of its kind.
  Message& append(const Message& more);

  const std::string& bytes() const { return bytes_; }

 private:
  void varint(std::uint64_t value);

  std::string bytes_;
};

/// `TensorProto.DataType`.
int code_of(DType dtype);
Message tensor_proto(const ir::Array& array, std::string_view name = "");
/// A `ValueInfoProto`, of a tensor of the type or of a sequence of them.
Message value_info(std::string_view name, const ir::Type& type, bool is_sequence = false);

// `AttributeProto`.
Message attribute(std::string_view name, std::int64_t value);
Message attribute(std::string_view name, const Shape& values);
Message attribute(std::string_view name, const ir::Array& tensor);
Message text_attribute(std::string_view name, std::string_view text);
Message graph_attribute(std::string_view name, const Message& graph);

/// The fields of a `GraphProto`.
enum GraphField : std::uint8_t { kNode = 1, kGraphName = 2, kInitializer = 5, kInput = 11, kOutput = 12 };

}  // namespace graph::onnx
