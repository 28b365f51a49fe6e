#include "ir/text.h"
#include "ir/collective.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>
#include <sstream>
#include <type_traits>
#include <unordered_map>
#include <variant>

namespace graph::ir {
namespace {

constexpr std::size_t kCommentColumn = 64;
constexpr std::size_t kMaxIndentedDepth = 32;
constexpr std::int64_t kMaxShownElements = 8;

/// Keeps the user's text on its line and inside its quotes. In a message, braces mark the values.
std::string escaped(std::string_view text) {
  static constexpr std::string_view kHex = "0123456789abcdef";
  std::string result;
  for (const char character : text) {
    const auto code = static_cast<unsigned char>(character);
    if (character == '\n') {
      result += "\\n";
    } else if (code < 0x20 || code == 0x7f) {
      result += {'\\', 'x', kHex[code / 16], kHex[code % 16]};
    } else {
      if (std::string_view("\\\"{}").find(character) != std::string_view::npos) result += '\\';
      result += character;
    }
  }
  return result;
}

/// The shortest text that reads back as the same element.
std::string element_text(const Array& array, std::int64_t index) {
  if (is_complex(array.dtype())) {
    const Array parts =
        Array::borrowing(detail::real_dtype(array.dtype()), {2 * array.size()}, const_cast<void*>(array.data()));
    return '(' + element_text(parts, 2 * index) + ',' + element_text(parts, 2 * index + 1) + ')';
  }
  return detail::with_dtype(array.dtype(), [&]<class T>(T) -> std::string {
    const T element = array.as<T>()[index];
    if constexpr (std::is_same_v<T, bool>) {
      return element ? "true" : "false";
    } else {
      std::array<char, 32> text{};
      return {text.data(), std::to_chars(text.data(), text.data() + text.size(), +element).ptr};
    }
  });
}

bool is_scalar_constant(const Node* node) {
  return node != nullptr && node->op == Op::constant && node->constant.shape().empty();
}

class Writer {
 public:
  std::vector<Line> write(const Graph& graph) && {
    line_.imbue(std::locale::classic());
    line_ << "graph " << escaped(graph.name) << '(';
    write_list(graph.body.arguments, [&](const Value* input) { write_definition(input); });
    line_ << ") -> (";
    write_list(graph.result_types, [&](const Type& type) { line_ << type; });
    line_ << ") {";
    end_line(0);
    write_region(graph.body, 1);
    line_ << '}';
    end_line(0);
    return std::move(lines_);
  }

 private:
  template <class Items, class WriteItem>
  void write_list(const Items& items, WriteItem write_item) {
    const char* separator = "";
    for (const auto& item : items) {
      line_ << separator;
      separator = ", ";
      write_item(item);
    }
  }

  void end_line(std::size_t depth, const Node* node = nullptr) {
    lines_.push_back({depth, line_.str(), node != nullptr ? place_text(node->location) : "", node});
    line_.str({});
  }

  void write_use(const Value* value) {
    if (!is_scalar_constant(value->node)) {
      line_ << '%' << values_.try_emplace(value, values_.size()).first->second;
      return;
    }
    if (value->type.dtype != boolean) line_ << value->type.dtype << ' ';
    line_ << element_text(value->node->constant, 0);
  }

  void write_definition(const Value* value) {
    write_use(value);
    line_ << ": " << value->type.dtype;
    if (!value->type.shape.empty()) line_ << value->type.shape;
  }

  void write_label(const Node* node) { line_ << " @" << labels_.try_emplace(node, labels_.size()).first->second; }

  void write_uses(std::span<Value* const> values) {
    write_list(values, [&](const Value* value) { write_use(value); });
  }

  void write_region(const Region& region, std::size_t depth) {
    for (const Node* node : region.nodes) {
      if (is_scalar_constant(node)) continue;
      write_head(*node);
      end_line(depth, node);
      for (const Region& nested : node->regions) {
        write_region(nested, depth + 1);
        line_ << (&nested == &node->regions.back() ? "}" : "} else {");
        end_line(depth);
      }
    }
  }

  [[gnu::noinline]] void write_head(const Node& node) {
    write_list(node.results, [&](const Value* result) { write_definition(result); });
    line_ << (node.results.empty() ? "" : " = ") << op_name(node.op);
    if (uses_stack(node.op)) line_ << " #" << node.stack;
    if (has_regions(node.op)) write_label(&node);
    if (node.target != nullptr) write_label(node.target);
    if (!node.operands.empty() || is_effect(node.op) || node.op == Op::constant) {
      line_ << (has_regions(node.op) || uses_stack(node.op) || node.target != nullptr ? " (" : "(");
      write_operands(node);
      line_ << ')';
    }
    if (has_regions(node.op)) line_ << " {";
  }

  void write_operands(const Node& node) {
    if (node.op == Op::constant) return write_elements(node.constant);
    if (node.op == Op::loop) return write_carries(node);
    if (is_collective(node.op)) {
      line_ << name_of(Collective::of(node.attributes).kind) << (node.operands.empty() ? "" : ", ");
      return write_uses(node.operands);
    }
    if (is_effect(node.op) && !accesses_memory(node.op)) return write_effect(node);
    // The result's type shows the dtype and the shape.
    const AttributeSet& has = definition(node.op).attributes;
    if (node.callee != nullptr) line_ << node.callee->body->name << (node.operands.empty() ? "" : ", ");
    if (has.function) line_ << node.attributes.function << ", ";
    write_uses(node.operands);
    if (has.axis) line_ << ", axis " << node.attributes.axis;
    if (has.axes != nullptr) line_ << ", " << has.axes << ' ' << node.attributes.axes;
  }

  void write_elements(const Array& array) {
    for (std::int64_t i = 0; i < std::min(array.size(), kMaxShownElements); ++i) {
      line_ << (i > 0 ? ", " : "") << element_text(array, i);
    }
    if (array.size() > kMaxShownElements) line_ << ", ...";
  }

  void write_carries(const Node& loop) {
    std::size_t next = 0;
    write_list(loop.regions.front().arguments, [&](const Value* argument) {
      write_use(argument);
      line_ << " = ";
      write_use(loop.operands.at(next++));
    });
  }

  void write_effect(const Node& node) {
    const std::size_t first = node.op == Op::check ? 1 : 0;
    if (node.op == Op::check) {
      write_use(node.operands.at(0));
      line_ << ", ";
    }
    std::size_t next = node.operands.size() - node.effect.destinations.size();
    if (node.op == Op::host_call) {
      line_ << '#' << node.effect.host_call;
      for (std::size_t i = 0; i < next; ++i) {
        line_ << ", ";
        write_use(node.operands[i]);
      }
    } else if (node.op != Op::store) {
      write_message(node, first);
    }
    if (node.op != Op::store && !node.effect.destinations.empty()) line_ << ", ";
    write_list(node.effect.destinations, [&](const Destination& destination) {
      line_ << "state " << destination.leaf << " = ";
      write_use(node.operands.at(next++));
    });
  }

  void write_message(const Node& node, std::size_t first_value) {
    line_ << '"';
    for (const auto& piece : node.effect.message) {
      if (const Shown* shown = std::get_if<Shown>(&piece)) {
        line_ << '{';
        write_use(node.operands.at(first_value + shown->value));
        line_ << '}';
      } else {
        line_ << escaped(std::get<std::string>(piece));
      }
    }
    line_ << '"';
  }

  std::vector<Line> lines_;
  std::ostringstream line_;
  std::unordered_map<const Value*, std::size_t> values_;
  std::unordered_map<const Node*, std::size_t> labels_;
};

}  // namespace

std::string_view op_name(Op op) { return definition(op).name; }

std::string place_text(const Location& location) {
  const std::string_view path = location.file;
  return location.line > 0 ? escaped(path.substr(path.rfind('/') + 1)) + ':' + std::to_string(location.line) : "";
}

std::vector<Line> to_lines(const Graph& graph) { return Writer().write(graph); }

std::string to_text(const Graph& graph) {
  std::string text;
  for (const Line& each : to_lines(graph)) {
    std::string line = std::string(2 * std::min(each.depth, kMaxIndentedDepth), ' ') + each.text;
    if (!each.place.empty()) line.resize(std::max(line.size() + 2, kCommentColumn), ' ');
    text += line + (each.place.empty() ? "" : "// " + each.place) + '\n';
  }
  return text;
}

}  // namespace graph::ir
