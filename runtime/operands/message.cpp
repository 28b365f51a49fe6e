#include "operands/message.h"

#include "core/format.h"
#include "operands/recorder.h"
#include "operands/splits.h"

namespace graph::detail {

void MessageStream::show(const Contents& value, bool as_character) {
  if (ops::is_known(value)) return (as_character ? write_character : write_array)(*this, value.array);
  keep_text();
  message_.emplace_back(ir::Shown{values_.size(), as_character, flags(), precision(), width(0), fill()});
  values_.push_back(value);
}

void MessageStream::show(const Split& split) {
  keep_text();
  for (std::size_t i = 0; i < split.cases.size(); ++i) {
    values_.push_back(ops::has_case(split, i));
    message_.emplace_back(ir::Shown{values_.size(), false, flags(), precision(), width(), fill(), true});
    values_.push_back(split.cases[i]);
  }
  width(0);
}

void MessageStream::show(const ir::Dims& shape) {
  *this << '[';
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis > 0) *this << ", ";
    show(shape[axis]);
  }
  *this << ']';
}

void MessageStream::show(ir::Dim size) {
  size.name() != nullptr ? show(Contents{{}, size.name()}) : void(*this << size);
}

void MessageStream::end_part(std::string_view prefix) {
  keep_text();
  if (!prefix.empty())
    message_.emplace(message_.begin() + static_cast<std::ptrdiff_t>(part_start_), std::string(prefix));
  part_start_ = message_.size();
}

void MessageStream::print() {
  if (recorder != nullptr) return recorder->print(take_message(), values_);
  ir::print_line(take_message(), {});
}

void MessageStream::check(const Contents& holds) {
  if (recorder != nullptr) return recorder->check(holds, take_message(), values_);
  if (!*holds.array.as<bool>()) raise_text(ir::format(take_message(), {}));
}

void MessageStream::keep_text() {
  if (view().empty()) return;
  message_.emplace_back(str());
  str({});
}

ir::Message MessageStream::take_message() {
  keep_text();
  ir::Message joined;
  for (auto& piece : message_) {
    std::string* last = joined.empty() ? nullptr : std::get_if<std::string>(&joined.back());
    if (const std::string* text = std::get_if<std::string>(&piece); text != nullptr && last != nullptr) {
      *last += *text;
    } else {
      joined.push_back(std::move(piece));
    }
  }
  return joined;
}

}  // namespace graph::detail
