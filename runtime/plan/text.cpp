#include <sstream>
#include <string>

#include "ir/text.h"
#include "plan/expression.h"
#include "plan/plan.h"

namespace graph::plan {
namespace {

using ir::Op;

class Printer {
 public:
  explicit Printer(const Plan& plan) : plan_(plan) {}

  std::string text() {
    out_ << "arena " << plan_.arena_bytes << '\n';
    print(plan_.steps, "");
    return out_.str();
  }

 private:
  void print(const Steps& steps, const std::string& indent) {
    for (const Step& step : steps) {
      for (const Copy& copy : step.copies) {
        const char* verb = plan_.buffers[copy.to].storage == Storage::view ? "show " : "copy ";
        out_ << indent << (copy.trades_places ? "swap " : verb) << place(copy.from) << " -> " << place(copy.to) << '\n';
      }
      out_ << indent << title(step);
      if (step.kind == StepKind::kernel) {
        print_kernel(step);
      } else if (ir::is_primitive(step.node->op)) {
        print_computation(*step.node);
        if (step.members.size() > 1) print_epilogue(step);
      }
      for (const Steps& region : step.regions) {
        if (region.empty()) continue;
        out_ << " {\n";
        print(region, indent + "  ");
        out_ << indent << '}';
      }
      out_ << '\n';
    }
  }

  static std::string_view title(const Step& step) {
    if (step.kind == StepKind::kernel) return step.tiny ? "tiny" : "kernel";
    if (step.kind == StepKind::matmul) return "product";
    if (step.kind == StepKind::write) return "write";
    if (step.kind == StepKind::call) return "call";
    return ir::op_name(step.node->op);
  }

  void print_kernel(const Step& step) {
    const Space& space = step.space;
    out_ << " [";
    if (space.reduces) out_ << space.outer << ", " << space.axis << ", ";
    out_ << space.inner << ']';
    for (const ir::Node* member : step.members) {
      if (member != step.node) out_ << ';';
      print_computation(*member);
    }
  }

  void print_epilogue(const Step& step) {
    out_ << ';';
    print_computation(*step.members.back());
  }

  void print_computation(const ir::Node& node) {
    out_ << " %" << node.result()->id << " = ";
    print_expression(node);
    if (plan_.is_stored(node.result())) out_ << " -> " << place(plan_[node.result()].buffer);
  }

  void print_expression(const ir::Node& node) {
    out_ << ir::op_name(node.op);
    if (node.op == Op::constant) return;
    out_ << '(';
    for (std::size_t position = 0; position < node.operands.size(); ++position) {
      const ir::Value* operand = node.operands[position];
      if (position > 0) out_ << ", ";
      if (repeats_first_operand(node, position)) {
        out_ << "same";
      } else if (plan_.is_fused(operand)) {
        print_expression(*operand->node);
      } else {
        out_ << '%' << operand->id;
      }
    }
    out_ << ')';
  }

  std::string place(std::size_t id) const {
    const Buffer& buffer = plan_.buffers[id];
    const std::string position = std::to_string(buffer.position);
    if (buffer.storage == Storage::input) return "input " + position;
    if (buffer.storage == Storage::constant) return "constant " + position;
    if (buffer.storage == Storage::slot) return "slot " + position;
    if (buffer.storage == Storage::view) return "view " + std::to_string(id);
    if (buffer.storage == Storage::result) return "result " + position;
    return buffer.storage == Storage::arena ? "arena+" + position : "registers";
  }

  const Plan& plan_;
  std::ostringstream out_;
};

}  // namespace

std::string to_text(const Plan& plan) { return Printer(plan).text(); }

}  // namespace graph::plan
