#include "ir/effect.h"

#include <iostream>
#include <sstream>

#include "core/format.h"

namespace graph::ir {

std::string format(const Message& message, std::span<const Array> values) {
  std::ostringstream out;
  for (const auto& piece : message) {
    const auto* shown = std::get_if<Shown>(&piece);
    if (shown == nullptr) {
      out << std::get<std::string>(piece);
      continue;
    }
    if (shown->is_conditional && !values[shown->value - 1].on_host().identical(Array::scalar(true))) continue;
    out.flags(shown->flags);
    out.precision(shown->precision);
    out.width(shown->width);
    out.fill(shown->fill);
    (shown->as_character ? detail::write_character : detail::write_array)(out, values[shown->value]);
  }
  return out.str();
}

void print_line(const Message& message, std::span<const Array> values) {
  const std::string line = format(message, values) + '\n';
  std::cout.write(line.data(), static_cast<std::streamsize>(line.size()));
}

}  // namespace graph::ir
