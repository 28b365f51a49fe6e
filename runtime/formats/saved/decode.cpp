// Nothing in a file is trusted: every count is held to the bytes that are left before anything is allocated for it.
#include <functional>
#include <limits>
#include <utility>

#include "formats/file.h"
#include "formats/saved/format.h"
#include "graph/error.hpp"
#include "ir/collective.h"
#include "ir/text.h"
#include "ir/verifier.h"

namespace graph::saved {
namespace {

using ir::Op;

class Decoder {
 public:
  /// Copies the next so many bytes.
  using Source = std::function<void(void* to, std::size_t count)>;

  Decoder(Source source, std::size_t size, const std::string& prefix)
      : source_(std::move(source)), left_(size), prefix_(prefix), text_left_(size * 64 + (1 << 24)) {}

  Snapshot run(bool has_values) && {
    Snapshot read{{std::make_unique<ir::Graph>(), {}, {}, {}, {}}, {}};
    read.model.graph->checks_its_sizes = false;
    Model& model = read.model;
    graph_ = model.graph.get();
    graph_->name = text();
    for (auto* ports : {&model.inputs, &model.variables, &model.outputs}) {
      list([&] { ports->push_back({text(), below(2, "a flag") != 0}); });
    }
    variables_ = model.variables.size();
    list([&] { model.written.push_back(below(variables_, "a variable")); });
    list([&] { graph_->result_types.push_back(type()); });
    graph_->stack_count = below(std::min(left_, kMostNodes) + 1, "the number of stacks");
    region(graph_->body);
    verify(model);
    for (std::size_t i = 0; has_values && i < variables_; ++i) {
      if (!conforms(read.values.emplace_back(array()), model.variable_type(i))) fail("a variable has the wrong type");
    }
    if (left_ > 0) fail("bytes follow its end");
    return read;
  }

 private:
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    detail::raise(prefix_, "the graph is malformed: ", parts...);
  }

  /// Comes before the allocation for them.
  void claim(std::uint64_t bytes) {
    if (bytes > left_) fail("it ends too soon");
    left_ -= bytes;
  }

  std::string bytes(std::uint64_t count) {
    claim(count);
    std::string read(count, '\0');
    source_(read.data(), count);
    return read;
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes(1)[0]);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    fail("a number is too long");
  }

  std::size_t below(std::uint64_t limit, const char* what) {
    const std::uint64_t value = number();
    if (value >= limit) fail(what, " is out of range");
    return value;
  }

  template <class Read>
  void list(Read read) {
    for (std::size_t left = below(std::min(left_, 4 * kMostNodes) + 1, "a count"); left > 0; --left) {
      if (++items_ > 16 * kMostNodes) fail("it has too many parts");
      read();
    }
  }

  const std::string& word() {
    const std::size_t which = below(graph_->texts.size() + 1, "a text");
    return which < graph_->texts.size() ? graph_->texts[which] : graph_->texts.emplace_back(bytes(number()));
  }

  /// A copy, of which a small file may not ask for too many.
  std::string text() {
    const std::string& kept = word();
    if (kept.size() > text_left_) fail("it repeats too much text");
    text_left_ -= kept.size();
    return kept;
  }

  DType dtype() {
    const std::string& name = word();
    for (const DType each : detail::kAllDTypes) {
      if (dtype_name(each) == name) return each;
    }
    fail("there is no dtype '", io::printable(name), "'");
  }

  Op op() {
    const std::string& name = word();
    const ir::OpDef* found = ir::find_op(name);
    const bool needs_program =
        found != nullptr && (found->op == Op::host_call || found->op == Op::call || found->op == Op::map ||
                             ir::is_collective(found->op) || ir::accesses_memory(found->op));
    if (found != nullptr && !needs_program && found->decomposition == nullptr) return found->op;
    fail("there is no op '", io::printable(name), "'");
  }

  Shape shape() {
    Shape sizes;
    for (std::size_t left = below(Shape::kMaxRank + 1, "a rank"); left > 0; --left) {
      const auto size = static_cast<std::int64_t>(below((std::uint64_t{1} << 40) + 2, "a size"));
      sizes.push_back(size == 0 ? ir::kOpen : size - 1);
    }
    return sizes;
  }

  ir::Type type() {
    const ir::Type read{dtype(), shape()};
    detail::require_valid_shape(prefix_ + "a type", detail::with_open_as(read.shape, 1));
    return read;
  }

  ir::Array array() {
    const ir::Type read = type();
    if (ir::is_open(read)) fail("a tensor has an open size");
    claim(static_cast<std::uint64_t>(read.shape.elements()) * dtype_size(read.dtype));
    ir::Array made(read.dtype, read.shape);
    source_(made.mutable_data(), made.bytes());
    const std::string_view elements(made.as<char>(), made.bytes());
    if (read.dtype == boolean && elements.find_first_not_of(std::string_view("\0\1", 2)) != std::string_view::npos) {
      fail("a boolean is neither 0 nor 1");
    }
    return made;
  }

  void region(ir::Region& made) {
    list([&] { values_.push_back(graph_->add_argument(made, type())); });
    list([&] { made.nodes.push_back(node()); });
  }

  ir::Attributes attributes(Op op) {
    const ir::AttributeSet& has = ir::definition(op).attributes;
    ir::Attributes read;
    if (has.dtype) read.dtype = dtype();
    if (has.axis) read.axis = static_cast<int>(below(Shape::kMaxRank, "an axis"));
    if (has.shape) read.shape = shape();
    if (has.axes != nullptr) read.axes = shape();
    if (has.function) read.function = word();
    if (ir::is_open(read.axes)) fail("an axis is out of range");
    return read;
  }

  std::variant<std::string, ir::Shown> piece() {
    const std::uint64_t value = number();
    if (value == 0) return text();
    const std::size_t style = below(4U << kStreamFlags.size(), "a style");
    ir::Shown shown{value - 1, (style & 1U) != 0, {}};  // NOLINT(bugprone-invalid-enum-default-initialization)
    for (std::size_t bit = 0; bit < kStreamFlags.size(); ++bit) {
      if ((style & 2U << bit) != 0) shown.flags |= kStreamFlags[bit];
    }
    shown.is_conditional = (style & 2U << kStreamFlags.size()) != 0;
    if (shown.is_conditional && shown.value == 0) fail("a shown value lacks its condition");
    shown.precision = static_cast<std::streamsize>(below(kMostWidth + 1, "a precision"));
    shown.width = static_cast<std::streamsize>(below(kMostWidth + 1, "a width"));
    shown.fill = static_cast<char>(below(256, "a fill"));
    return shown;
  }

  /// All but its regions and results. It is apart so that deep nesting takes little stack.
  [[gnu::noinline]] ir::Node* head() {
    if (++nodes_ > kMostNodes) fail("it has more than ", kMostNodes, " nodes");
    if (enclosing_.size() == kMostDepth) fail("it is nested more than ", kMostDepth, " deep");
    const Op kind = op();
    ir::Node* made = graph_->make_node(
        kind, {}, {word().c_str(), static_cast<int>(below(std::numeric_limits<int>::max(), "a line"))});
    list([&] { made->operands.push_back(values_[below(values_.size(), "a value")]); });
    made->attributes = attributes(kind);
    if (kind == Op::constant) made->constant = array();
    if (ir::uses_stack(kind)) made->stack = below(graph_->stack_count, "a stack");
    if (kind == Op::leave || kind == Op::repeat) made->target = enclosing_[below(enclosing_.size(), "a jump's target")];
    if (ir::is_effect(kind)) {
      list([&] { made->effect.message.push_back(piece()); });
      list([&] { made->effect.destinations.push_back({below(variables_, "a variable")}); });
    }
    return made;
  }

  ir::Node* node() {
    ir::Node* made = head();
    enclosing_.push_back(made);
    for (ir::Region& nested : made->regions) region(nested);
    enclosing_.pop_back();
    list([&] { values_.push_back(graph_->add_result(*made, type())); });
    return made;
  }

  void verify(const Model& model) const {
    if (graph_->body.arguments.size() != model.inputs.size() + variables_ ||
        graph_->result_types.size() != model.outputs.size() + model.written.size()) {
      fail("its inputs and outputs are not those of its graph");
    }
    try {
      ir::verify(*graph_);
    } catch (const InternalError& fault) {
      fail(io::printable(fault.what(), 300));
    }
  }

  Source source_;
  std::size_t left_;
  const std::string& prefix_;
  ir::Graph* graph_ = nullptr;
  std::vector<ir::Value*> values_;
  std::vector<ir::Node*> enclosing_;
  std::size_t variables_ = 0, nodes_ = 0, items_ = 0, text_left_;
};

}  // namespace

Snapshot decode(std::string_view body, const std::string& prefix, bool has_values) {
  const auto source = [&body](void* to, std::size_t count) {
    body.remove_prefix(body.copy(static_cast<char*>(to), count));
  };
  return Decoder(source, body.size(), prefix).run(has_values);
}

Snapshot decode(io::InputFile& file) {
  const auto source = [&file](void* to, std::size_t count) { file.read(to, count); };
  return Decoder(source, file.remaining(), file.prefix()).run(/*has_values=*/true);
}

}  // namespace graph::saved
