#include <algorithm>
#include <unordered_map>

#include "core/raise.h"
#include "formats/saved/format.h"
#include "ir/text.h"

namespace graph::saved {
namespace {

class Encoder {
 public:
  std::string run(const Model& model, std::span<const ir::Array> values) && {
    const ir::Graph& graph = *model.graph;
    if (ir::count_nodes(graph.body) > kMostNodes) detail::raise(graph.name, " has more than ", kMostNodes, " nodes");
    word(graph.name);
    for (const auto* ports : {&model.inputs, &model.variables, &model.outputs}) {
      list(*ports, [&](const Port& port) {
        word(port.name);
        number(port.weak);
      });
    }
    list(model.written, [&](std::size_t variable) { number(variable); });
    list(graph.result_types, [&](const ir::Type& result) { type(result); });
    number(graph.stack_count);
    region(graph.body);
    for (const ir::Array& value : values) array(value);
    return std::move(out_);
  }

 private:
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) out_ += static_cast<char>(value | 0x80U);
    out_ += static_cast<char>(value);
  }

  template <class Items, class Write>
  void list(const Items& items, Write write) {
    number(std::size(items));
    for (const auto& item : items) write(item);
  }

  /// Text that has come before is only its number.
  void word(std::string_view text) {
    const auto [entry, is_new] = words_.try_emplace(std::string(text), words_.size());
    number(entry->second);
    if (!is_new) return;
    number(text.size());
    out_ += text;
  }

  void shape(const Shape& sizes) {
    list(sizes, [&](std::int64_t size) { number(ir::is_open(size) ? 0 : static_cast<std::uint64_t>(size) + 1); });
  }

  void type(const ir::Type& given) {
    word(dtype_name(given.dtype));
    shape(given.shape);
  }

  void array(const ir::Array& elements) {
    type(ir::type_of(elements));
    const ir::Array own = elements.on_host();
    out_.append(own.as<char>(), own.bytes());
  }

  void define(const std::vector<ir::Value*>& defined) {
    list(defined, [&](const ir::Value* value) {
      values_.emplace(value, values_.size());
      type(value->type);
    });
  }

  void region(const ir::Region& given) {
    define(given.arguments);
    list(given.nodes, [&](const ir::Node* each) { node(*each); });
  }

  void attributes(const ir::Node& node) {
    const ir::AttributeSet& has = ir::definition(node.op).attributes;
    if (has.dtype) word(dtype_name(node.attributes.dtype));
    if (has.axis) number(static_cast<std::uint64_t>(node.attributes.axis));
    if (has.shape) shape(node.attributes.shape);
    if (has.axes != nullptr) shape(node.attributes.axes);
    if (has.function) word(node.attributes.function);
  }

  void piece(const std::variant<std::string, ir::Shown>& given) {
    const auto* shown = std::get_if<ir::Shown>(&given);
    number(shown != nullptr ? shown->value + 1 : 0);
    if (shown == nullptr) return word(std::get<std::string>(given));
    std::uint64_t style = shown->as_character ? 1 : 0;
    for (std::size_t bit = 0; bit < kStreamFlags.size(); ++bit)
      style |= (shown->flags & kStreamFlags[bit]) != 0 ? 2U << bit : 0;
    number(style | (shown->is_conditional ? 2U << kStreamFlags.size() : 0));
    number(static_cast<std::uint64_t>(std::clamp<std::streamsize>(shown->precision, 0, kMostWidth)));
    number(static_cast<std::uint64_t>(std::clamp<std::streamsize>(shown->width, 0, kMostWidth)));
    number(static_cast<unsigned char>(shown->fill));
  }

  void node(const ir::Node& given) {
    word(ir::op_name(given.op));
    word(given.location.file);
    number(static_cast<std::uint64_t>(given.location.line));
    list(given.operands, [&](const ir::Value* operand) { number(values_.at(operand)); });
    attributes(given);
    if (given.op == ir::Op::constant) array(given.constant);
    if (ir::uses_stack(given.op)) number(given.stack);
    if (given.target != nullptr)
      number(static_cast<std::uint64_t>(std::ranges::find(enclosing_, given.target) - enclosing_.begin()));
    if (ir::is_effect(given.op)) {
      list(given.effect.message, [&](const auto& each) { piece(each); });
      list(given.effect.destinations, [&](const ir::Destination& destination) { number(destination.leaf); });
    }
    if (enclosing_.size() == kMostDepth) detail::raise("the graph is nested more than ", kMostDepth, " deep");
    enclosing_.push_back(&given);
    for (const ir::Region& nested : given.regions) region(nested);
    enclosing_.pop_back();
    define(given.results);
  }

  std::string out_;
  std::unordered_map<std::string, std::size_t> words_;
  std::unordered_map<const ir::Value*, std::size_t> values_;
  std::vector<const ir::Node*> enclosing_;
};

}  // namespace

std::string encode(const Model& model, std::span<const ir::Array> values) { return Encoder().run(model, values); }

}  // namespace graph::saved
