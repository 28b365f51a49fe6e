#include "formats/onnx/proto.h"

#include "core/raise.h"

#include <array>

namespace graph::onnx {
namespace {

constexpr int kAttributeName = 1, kAttributeType = 20;

Message named(std::string_view name, int type) {
  return Message().text(kAttributeName, name).number(kAttributeType, type);
}

}  // namespace

void Message::varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes_ += static_cast<char>(value | 0x80U);
  bytes_ += static_cast<char>(value);
}

Message& Message::number(int field, std::int64_t value) {
  varint(static_cast<std::uint64_t>(field) << 3U);
  varint(static_cast<std::uint64_t>(value));
  return *this;
}

Message& Message::text(int field, std::string_view bytes) {
  varint(static_cast<std::uint64_t>(field) << 3U | 2U);
  varint(bytes.size());
  bytes_ += bytes;
  return *this;
}

Message& Message::append(const Message& more) {
  bytes_ += more.bytes_;
  return *this;
}

int code_of(DType dtype) {
  const int code = detail::definition_of(dtype).onnx_code;
  if (code == 0)
    detail::raise("export_onnx: a graph with ", dtype, " cannot be exported; convert those tensors with astype");
  return code;
}

Message tensor_proto(const ir::Array& array, std::string_view name) {
  constexpr int kDims = 1, kDataType = 2, kName = 8, kRawData = 9;
  Message tensor;
  for (const std::int64_t size : array.shape()) tensor.number(kDims, size);
  const ir::Array own = array.on_host();
  tensor.number(kDataType, code_of(array.dtype())).text(kName, name).text(kRawData, {own.as<char>(), own.bytes()});
  return tensor;
}

Message value_info(std::string_view name, const ir::Type& type, bool is_sequence) {
  constexpr int kName = 1, kType = 2, kTensorType = 1, kSequenceType = 4, kElementType = 1, kShape = 2, kDim = 1,
                kDimValue = 1;
  Message shape;
  for (const std::int64_t size : type.shape)
    shape.message(kDim, ir::is_open(size) ? Message() : Message().number(kDimValue, size));
  Message whole =
      Message().message(kTensorType, Message().number(kElementType, code_of(type.dtype)).message(kShape, shape));
  if (is_sequence) whole = Message().message(kSequenceType, Message().message(kElementType, whole));
  return Message().text(kName, name).message(kType, whole);
}

// Each has a type, and a field for values of that type.
Message attribute(std::string_view name, std::int64_t value) { return named(name, 2).number(3, value); }
Message text_attribute(std::string_view name, std::string_view text) { return named(name, 3).text(4, text); }
Message attribute(std::string_view name, const ir::Array& tensor) {
  return named(name, 4).message(5, tensor_proto(tensor));
}
Message graph_attribute(std::string_view name, const Message& graph) { return named(name, 5).message(6, graph); }

Message attribute(std::string_view name, const Shape& values) {
  Message list = named(name, 7);
  for (const std::int64_t value : values) list.number(8, value);
  return list;
}

}  // namespace graph::onnx
