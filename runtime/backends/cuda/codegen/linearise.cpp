#include "backends/cuda/codegen/linearise.h"

#include <limits>
#include <unordered_map>
#include <utility>

#include "backends/cuda/codegen/indexing.h"
#include "backends/cuda/codegen/linear_algebra.h"
#include "backends/cuda/codegen/reduction.h"
#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"
#include "plan/expression.h"

namespace graph::backends::gpu {
namespace {

using ir::Op;
using ir::Value;
using plan::Step;
using plan::StepKind;
using Kind = Instruction::Kind;

std::string mailbox_word(std::size_t word) { return text("frame.mailbox[", word, ']'); }

class Lineariser {
 public:
  Lineariser(Places& places, const Limits& limits)
      : places_(places),
        plan_(places.plan()),
        limits_(limits),
        log_size_(places.add_variable(u64)),
        log_address_(places.add_variable(u64)),
        log_capacity_(places.add_variable(u64)) {}

  Listing run() && {
    open_mailbox();
    add_product_tables(places_, out(), limits_);
    exit_ = new_label();
    add_steps(plan_.steps);
    add_label(exit_);
    store_tiny_results();
    add_jump(kFinished);
    return std::move(listing_);
  }

 private:
  struct Labels {
    int head, after;
  };
  /// Variables with addresses.
  struct Stack {
    std::size_t start, top, end;
  };

  Instructions& out() { return listing_.instructions; }
  Work work_on(std::int64_t elements) { return {places_, out(), launch_scope_for(elements, limits_.elements)}; }
  int new_label() { return listing_.label_count++; }
  void add_label(int label, Kind kind = Kind::label) { out().push_back({.kind = kind, .label = label}); }
  void add_jump(int label, std::string condition = "", Footprint footprint = {}) {
    out().push_back({Kind::jump, std::move(condition), std::move(footprint), label});
  }

  /// `change` is as in " += 8".
  void change(std::size_t variable, const std::string& change) {
    Footprint footprint;
    const std::string name = Places::assign(variable, footprint);
    out().push_back({Kind::uniform, text(name, "[0]", change, ";\n"), std::move(footprint)});
  }

  void jump_if(const Value* condition, bool holds, int label) {
    Elements elements(places_);
    const std::string test = elements.take_function(elements.read(condition, "0"));
    add_jump(label, text(holds ? "" : "!", test, "(0)"), std::move(elements.footprint));
  }

  /// Assigns a tiny value's variable from a pointer, whose footprint `work` has.
  static void load(Work& work, const Value* value, const std::string& pointer) {
    work.elements.statements.add(text(work.target(value), "[i] = ", pointer, "[i];\n"));
    work.pass_over(plan::elements(value));
  }

  /// One thread reads it for all, since each read crosses the bus.
  void open_mailbox() {
    const Mailbox& mailbox = places_.mailbox();
    change(log_size_, " = 0");
    Work work(places_, out(), LaunchScope::block);
    const auto fetch = [&](std::size_t variable, std::size_t word) {
      work.elements.statements.add(text(work.target(variable, u64), "[0] = ", mailbox_word(word), ";\n"));
      return variable;
    };
    fetch(log_address_, Mailbox::kLogAddress);
    fetch(log_capacity_, Mailbox::kLogCapacity);
    for (std::size_t i = 0; i < plan_.graph->stack_count; ++i) {
      stacks_.push_back({fetch(places_.add_variable(u64), Mailbox::stack(i)),
                         fetch(places_.add_variable(u64), Mailbox::stack(i)),
                         fetch(places_.add_variable(u64), Mailbox::stack(i) + 1)});
    }
    for (std::size_t i = 0; i < plan_.exit.arguments.size(); ++i)
      fetch(places_.address_variable({Space::result, i}), mailbox.result(i));
    for (std::size_t i = 0; i < plan_.graph->body.arguments.size(); ++i) {
      const Value* input = plan_.graph->body.arguments[i];
      fetch(places_.address_variable({Space::input, i}), mailbox.input(i));
      for (std::int64_t element = 0; places_.variable_of(input) && element < plan::elements(input); ++element) {
        work.elements.statements.add(text(work.target(input), '[', element, "] = ((const ",
                                          type_name(input->type.dtype), "*)", mailbox_word(mailbox.input(i)), ")[",
                                          element, "];\n"));
      }
    }
    work.pass_over(1);
    work.finish();
  }

  void copy_range(const Range& from, const Range& to, DType dtype) {
    const auto count = static_cast<Index>((to.end - to.begin) / dtype_size(dtype));
    Work work = work_on(count);
    work.elements.statements.add(
        text(work.writing(to, type_name(dtype)), "[i] = ", work.reading(from, type_name(dtype)), "[i];\n"));
    work.pass_over(count);
  }

  void store_tiny_results() {
    for (std::size_t i = 0; i < plan_.exit.arguments.size(); ++i) {
      const Value* result = plan_.exit.arguments[i];
      if (!places_.variable_of(result)) continue;
      Work work(places_, out(), LaunchScope::block);
      work.copy(result, work.writing({Space::result, i, 0, plan::bytes(result)}, type_name(result->type.dtype)));
    }
  }

  void add_steps(const plan::Steps& steps) {
    for (const Step& step : steps) {
      for (const plan::Copy& copy : step.copies) {
        copy_range(places_.range_of(copy.from), places_.range_of(copy.to), plan_.buffers[copy.to].dtype);
      }
      const Op op = step.node->op;
      if (ir::is_primitive(op)) {
        add_primitive(step);
      } else if (ir::is_effect(op)) {
        op == Op::check ? add_check(step) : add_effect(*step.node);
      } else if (ir::uses_stack(op)) {
        op == Op::push ? add_push(*step.node) : add_pop(*step.node);
      } else {
        move_tiny_values(step);
        ir::has_regions(op) ? add_regions(step) : add_terminator(*step.node);
      }
    }
  }

  static std::int64_t size_of_work(const Step& step) {
    const ir::Node& node = *step.node;
    if (step.kind == StepKind::kernel) return step.space.size().fixed();
    return plan::elements(ir::changes_operand(node.op) ? node.operands[node.op == Op::update ? 1 : 2] : node.result());
  }

  void add_primitive(const Step& step) {
    const ir::Node& node = *step.node;
    if (node.op == Op::matmul) return add_matmul(places_, out(), node, limits_);
    if (node.op == Op::solve || node.op == Op::cholesky) return add_factorisation(places_, out(), node, limits_);
    const bool is_private = step.tiny && plan::is_tiny(node.result()) && node.op != Op::argsort;
    Work work(places_, out(),
              is_private ? LaunchScope::each_thread : launch_scope_for(size_of_work(step), limits_.elements));
    for (const auto [from, to] : step.moves) {
      if (plan::is_tiny(to)) work.copy(from, work.target(to));
    }
    switch (node.op) {
      case Op::update:
        add_update(work, node);
        break;
      case Op::scatter:
      case Op::scatter_add:
        add_scatter(work, node);
        break;
      case Op::concat:
        add_concat(work, node);
        break;
      case Op::resize:
        add_resize(work, node);
        break;
      case Op::cumsum:
        add_cumsum(work, node);
        break;
      case Op::argsort:
        add_argsort(work, node);
        break;
      default:
        if (step.kind != StepKind::kernel) ir::fail_for_lack_of_entry("the CUDA back end", node.op);
        add_kernel(work, step);
    }
    work.finish();
  }

  /// Every read comes before every write, so carried values may swap.
  void move_tiny_values(const Step& step) {
    Elements elements(places_);
    std::string writes;
    for (const auto [from, to] : step.moves) {
      const std::optional<std::size_t> variable = places_.variable_of(to);
      for (std::int64_t i = 0; variable && i < plan::elements(to); ++i) {
        writes +=
            text(Places::assign(*variable, elements.footprint), '[', i, "] = ", elements.read(from, text(i)), ";\n");
      }
    }
    if (!writes.empty()) out().push_back({Kind::uniform, elements.take() + writes, std::move(elements.footprint)});
  }

  void add_regions(const Step& step) {
    const Labels labels = labels_[step.node] = {new_label(), new_label()};
    if (step.kind == StepKind::loop) add_label(labels.head, Kind::loop_start);
    if (step.kind == StepKind::branch) jump_if(step.node->operands[0], /*holds=*/false, labels.head);
    add_steps(step.regions[0]);
    if (step.kind == StepKind::loop) add_label(labels.head, Kind::loop_end);
    if (step.kind == StepKind::branch) {
      add_label(labels.head);
      add_steps(step.regions[1]);
    }
    add_label(labels.after);
  }

  void add_terminator(const ir::Node& node) {
    if (node.target == nullptr) return add_jump(node.op == Op::finish ? exit_ : kUnreachable);
    add_jump(node.op == Op::leave ? labels_.at(node.target).after : labels_.at(node.target).head);
  }

  /// What only a failure runs is one block's work, however large, so that it does not cut a kernel in two.
  void add_check(const Step& step) {
    const int passed = new_label();
    jump_if(step.node->operands[0], /*holds=*/true, passed);
    constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
    const Limits usual = std::exchange(limits_, {kAny, kAny});
    add_steps(step.regions[0]);
    add_effect(*step.node);
    limits_ = usual;
    add_jump(kCheckFailed);
    add_label(passed);
  }

  void add_effect(const ir::Node& node) {
    const std::size_t bytes = log_entry_bytes(node);
    Footprint footprint;
    const std::string size = Places::use(log_size_, footprint) + "[0]";
    const std::string capacity = Places::use(log_capacity_, footprint) + "[0]";
    add_jump(kLogFull, text(size, " + ", bytes, " > ", capacity), footprint);

    const std::string entry = text(Places::use(log_address_, footprint), "[0] + ", size);
    Work header(places_, out(), LaunchScope::block);
    header.elements.footprint = footprint;
    header.elements.statements.add(text("*(u64*)(", entry, ") = ", listing_.effects.size(), ";\n",
                                        mailbox_word(Mailbox::kLogSize), " = ", size, " + ", bytes, ";\n"));
    header.pass_over(1);
    listing_.effects.push_back(&node);
    std::size_t offset = kWordBytes;
    for (const Value* value : logged_values(node)) {
      if (plan::elements(value) == 0) continue;
      Work work = work_on(plan::elements(value));
      work.elements.footprint = footprint;
      work.elements.statements.add(text("to[i] = ", work.elements.read(value, "i"), ";\n"));
      work.pass(text("auto* const to = (", type_name(value->type.dtype), "*)(", entry, " + ", offset, ");\n",
                     work.loop(plan::elements(value))),
                plan::elements(value));
      offset += in_whole_words(plan::bytes(value));
    }
    if (needs_host(node)) out().push_back({Kind::pause});
    change(log_size_, needs_host(node) ? " = 0" : text(" += ", bytes));
  }

  static Range whole_stack(const ir::Node& node) { return {Space::stack, node.stack, 0, 1}; }

  std::string stack_top(const ir::Node& node, const Value* value, Footprint& footprint) const {
    return text("((", type_name(value->type.dtype), "*)", Places::use(stacks_[node.stack].top, footprint), "[0])");
  }

  void add_push(const ir::Node& node) {
    const Value* value = node.operands[0];
    const std::size_t bytes = in_whole_words(plan::bytes(value));
    if (bytes == 0) return;
    const Stack stack = stacks_[node.stack];
    Footprint footprint;
    const std::string is_full =
        text(Places::use(stack.top, footprint), "[0] + ", bytes, " > ", Places::use(stack.end, footprint), "[0]");
    add_jump(kFirstStackFull - static_cast<int>(node.stack), is_full, std::move(footprint));
    Work work = work_on(plan::elements(value));
    work.elements.footprint.writes.insert(whole_stack(node));
    work.copy(value, stack_top(node, value, work.elements.footprint));
    change(stack.top, text(" += ", bytes));
  }

  void add_pop(const ir::Node& node) {
    const Value* value = node.result();
    if (plan::elements(value) == 0) return;
    const Stack stack = stacks_[node.stack];
    Footprint footprint;
    const std::string is_empty =
        text(Places::use(stack.top, footprint), "[0] == ", Places::use(stack.start, footprint), "[0]");
    add_jump(kUnreachable, is_empty, std::move(footprint));
    change(stack.top, text(" -= ", in_whole_words(plan::bytes(value))));
    Work work(
        places_, out(),
        plan::is_tiny(value) ? LaunchScope::each_thread : launch_scope_for(plan::elements(value), limits_.elements));
    work.elements.footprint.reads.insert(whole_stack(node));
    load(work, value, stack_top(node, value, work.elements.footprint));
  }

  Places& places_;
  const plan::Plan& plan_;
  Limits limits_;
  Listing listing_;
  std::unordered_map<const ir::Node*, Labels> labels_;
  int exit_ = 0;
  std::size_t log_size_, log_address_, log_capacity_;
  std::vector<Stack> stacks_;
};

}  // namespace

Listing linearise(Places& places, const Limits& limits) { return Lineariser(places, limits).run(); }

}  // namespace graph::backends::gpu
