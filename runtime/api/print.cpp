#include "graph/print.hpp"

#include "core/format.h"
#include "operands/message.h"
#include "operands/splits.h"

namespace graph {

std::ostream& operator<<(std::ostream& out, const Tensor& x) {
  if (auto* message = dynamic_cast<detail::MessageStream*>(&out)) {
    ops::is_split(x) ? message->show(ops::splits().read(x)) : message->show(detail::read(x, "print"));
    return out;
  }
  const detail::Array array = ops::on_host("operator<<", detail::read(x, "operator<<"));
  const std::ios_base::fmtflags flags = out.setf(std::ios_base::boolalpha);
  detail::write_array(out, array);
  out.flags(flags);
  return out;
}

void check(const Tensor& condition, std::string_view message) {
  if (ops::is_split(condition)) return ops::for_each_case([&](const Tensor& each) { check(each, message); }, condition);
  const ops::Operand holds = ops::scalar("check", "the condition", detail::read(condition, "check"));
  ops::require(ops::cast(holds, boolean), "check failed: ", message);
}

namespace detail {

Printer::Printer() : line_(new MessageStream) {}

Printer::~Printer() { delete line_; }

void Printer::add_character(const Tensor& code) {
  line_->show(ops::scalar("print", "a character", read(code, "print")), /*as_character=*/true);
  end_argument(/*is_text=*/true);
}

void Printer::finish() { line_->print(); }

std::ostream& Printer::stream() { return *line_; }

void Printer::end_argument(bool is_text) {
  if (is_text || line_->has_part()) line_->end_part(std::exchange(first_, false) ? "" : " ");
}

}  // namespace detail
}  // namespace graph
