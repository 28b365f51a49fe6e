// Text that holds tensors' values: printed lines, and the errors that depend on values.
#pragma once

#include <cstddef>
#include <sstream>
#include <vector>

#include "operands/operand.h"
#include "operands/split.h"

namespace graph::detail {

/// A stream that also takes staged values, as holes that each run of the graph fills.
class MessageStream : public std::ostringstream {
 public:
  MessageStream() { setf(boolalpha); }

  void show(const Contents& value, bool as_character = false);
  /// Whichever case a run has.
  void show(const Split& split);
  /// With each run's sizes for its names.
  void show(const ir::Dims& shape);
  void show(ir::Dim size);
  /// Whether anything was written since the last `end_part`.
  bool has_part() const { return message_.size() > part_start_ || !view().empty(); }
  /// Closes what was written since the last call, and puts the prefix before it.
  void end_part(std::string_view prefix);

  /// Writes the text as a line to `std::cout`, now or on every run.
  void print();
  /// Throws the text unless the boolean scalar holds, now or on every run.
  void check(const Contents& holds);

 private:
  void keep_text();
  ir::Message take_message();

  ir::Message message_;
  std::vector<Contents> values_;
  std::size_t part_start_ = 0;
};

}  // namespace graph::detail

namespace graph::ops {

/// The error of an op whose operands' values are wrong: throws the parts unless `holds`, a boolean scalar. While
/// tracing it never throws, as the code may never run, but becomes a check. `Operand` parts show their values.
template <class... Parts>
void require(const Operand& holds, const Parts&... parts) {
  if (is_known(holds) && *holds.array.as<bool>()) return;
  detail::MessageStream text;
  const auto write = [&]<class Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, Operand> || std::is_same_v<Part, Dims> || std::is_same_v<Part, Dim>) {
      text.show(part);
    } else {
      text << part;
    }
  };
  (write(parts), ...);
  text.check(holds);
}

}  // namespace graph::ops
