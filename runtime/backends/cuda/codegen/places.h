#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/cuda/codegen/instruction.h"
#include "backends/cuda/mailbox.h"
#include "plan/plan.h"

namespace graph::backends::gpu {

/// Where a plan's values are on the GPU. A tiny one is a variable: a small array that each thread has for itself.
/// Functions that return source add what it touches to a footprint.
class Places {
 public:
  explicit Places(const plan::Plan& plan);

  const plan::Plan& plan() const { return plan_; }
  const Mailbox& mailbox() const { return mailbox_; }

  std::size_t add_variable(DType dtype, std::int64_t elements = 1);
  /// Nothing for a value in memory.
  std::optional<std::size_t> variable_of(const ir::Value* value) const;
  /// The variable that holds the address of an input's or a result's elements.
  std::size_t address_variable(const Range& range) const;
  static std::string use(std::size_t variable, Footprint& footprint);
  static std::string assign(std::size_t variable, Footprint& footprint);
  std::string declaration(std::size_t variable) const;
  /// Where a variable is kept between kernels, and where one thread leaves it for the others.
  Range home(std::size_t variable);
  std::string load_from_home(std::size_t variable);
  std::string store_at_home(std::size_t variable);

  const Range& range_of(std::size_t buffer) const { return ranges_[buffer]; }
  const Range& range_of(const ir::Value* value) const { return ranges_[plan_[value].buffer]; }
  /// Where a product's addresses are, for cuBLAS.
  Range table_of(const ir::Node& product, std::size_t bytes);
  Range add_to_arena(std::size_t bytes);
  /// Memory for the use of one step, from an offset on.
  Range scratch(std::size_t offset, std::size_t bytes);

  /// A pointer to elements of a C++ type.
  std::string reading(const Range& range, std::string_view type, Footprint& footprint) const;
  std::string writing(const Range& range, std::string_view type, Footprint& footprint) const;
  /// The elements of a stored value, as a pointer or an array.
  std::string reading(const ir::Value* value, Footprint& footprint) const;

  /// These are final once all source is written. The scratch memory ends the arena.
  std::size_t scratch_offset() const;
  std::size_t arena_bytes() const { return scratch_offset() + scratch_bytes_; }
  std::size_t constant_offset(std::size_t which) const { return constant_offsets_[which]; }
  std::size_t constant_bytes() const { return constant_offsets_.back(); }

 private:
  struct Variable {
    DType dtype;
    std::int64_t elements;
    std::optional<Range> home{};
  };

  Range place(const plan::Buffer& buffer) const;
  std::string address(const Range& range, Footprint& footprint) const;
  std::string copy_with_home(std::size_t variable, bool loads);

  const plan::Plan& plan_;
  Mailbox mailbox_;
  std::vector<Variable> variables_;
  std::map<std::size_t, std::size_t> buffer_variables_;
  std::map<const ir::Node*, Range> tables_;
  std::vector<Range> ranges_;  ///< By buffer.
  std::vector<std::size_t> constant_offsets_{0};
  std::size_t arena_end_, scratch_bytes_ = 0;
};

constexpr std::size_t aligned(std::size_t bytes, std::size_t step = plan::kAlignment) {
  return (bytes + step - 1) / step * step;
}

}  // namespace graph::backends::gpu
