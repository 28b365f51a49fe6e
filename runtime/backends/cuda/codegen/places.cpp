#include "backends/cuda/codegen/places.h"

#include <algorithm>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"

namespace graph::backends::gpu {

Places::Places(const plan::Plan& plan) : plan_(plan), mailbox_(*plan.graph), arena_end_(plan.arena_bytes) {
  // The first variables hold the addresses of the inputs, and then those of the results.
  for (std::size_t i = 0; i < plan.graph->body.arguments.size() + plan.exit.arguments.size(); ++i) add_variable(u64);
  for (const ir::Array* constant : plan.constants) {
    constant_offsets_.push_back(constant_offsets_.back() + aligned(constant->bytes()));
  }
  for (const plan::Buffer& buffer : plan.buffers) {
    if (buffer.storage == plan::Storage::registers) {
      const auto elements = static_cast<std::int64_t>(buffer.bytes / dtype_size(buffer.dtype));
      buffer_variables_[ranges_.size()] = add_variable(buffer.dtype, elements);
    }
    ranges_.push_back(place(buffer));
  }
}

Range Places::place(const plan::Buffer& buffer) const {
  if (buffer.storage == plan::Storage::input) return {Space::input, buffer.position, 0, buffer.bytes};
  if (buffer.storage == plan::Storage::result) return {Space::result, buffer.position, 0, buffer.bytes};
  if (buffer.storage != plan::Storage::constant)
    return {Space::arena, 0, buffer.position, buffer.position + buffer.bytes};
  return {Space::constants, 0, constant_offset(buffer.position), constant_offset(buffer.position) + buffer.bytes};
}

std::size_t Places::add_variable(DType dtype, std::int64_t elements) {
  variables_.push_back({dtype, elements});
  return variables_.size() - 1;
}

std::optional<std::size_t> Places::variable_of(const ir::Value* value) const {
  const auto found = buffer_variables_.find(plan_[value].buffer);
  return found != buffer_variables_.end() && plan_.is_stored(value) ? std::optional(found->second) : std::nullopt;
}

std::size_t Places::address_variable(const Range& range) const {
  return range.which + (range.space == Space::result ? plan_.graph->body.arguments.size() : 0);
}

std::string Places::use(std::size_t variable, Footprint& footprint) {
  footprint.used.insert(variable);
  return text('v', variable);
}

std::string Places::assign(std::size_t variable, Footprint& footprint) {
  footprint.assigned.insert(variable);
  return use(variable, footprint);
}

std::string Places::declaration(std::size_t variable) const {
  return text(type_name(variables_[variable].dtype), " v", variable, '[', variables_[variable].elements, "] = {};\n");
}

Range Places::home(std::size_t variable) {
  auto& [dtype, elements, home] = variables_[variable];
  if (!home) {
    home = {Space::arena, 0, arena_end_, arena_end_ + static_cast<std::size_t>(elements) * dtype_size(dtype)};
    arena_end_ = in_whole_words(home->end);
  }
  return *home;
}

std::string Places::copy_with_home(std::size_t variable, bool loads) {
  std::string copies;
  for (std::int64_t i = 0; i < variables_[variable].elements; ++i) {
    const std::string own = text('v', variable, '[', i, ']');
    const std::string kept =
        text("((", type_name(variables_[variable].dtype), "*)(arena + ", home(variable).begin, "))[", i, ']');
    copies += loads ? text(own, " = ", kept, ";\n") : text(kept, " = ", own, ";\n");
  }
  return copies;
}

std::string Places::load_from_home(std::size_t variable) { return copy_with_home(variable, /*loads=*/true); }

std::string Places::store_at_home(std::size_t variable) { return copy_with_home(variable, /*loads=*/false); }

Range Places::table_of(const ir::Node& product, std::size_t bytes) {
  const auto [table, is_new] = tables_.try_emplace(&product);
  return is_new ? table->second = add_to_arena(bytes) : table->second;
}

Range Places::add_to_arena(std::size_t bytes) {
  const std::size_t begin = aligned(arena_end_);
  arena_end_ = in_whole_words(begin + bytes);
  return {Space::arena, 0, begin, begin + bytes};
}

Range Places::scratch(std::size_t offset, std::size_t bytes) {
  const std::size_t begin = aligned(offset);
  scratch_bytes_ = std::max(scratch_bytes_, begin + bytes);
  return {Space::scratch, 0, begin, begin + bytes};
}

std::size_t Places::scratch_offset() const { return aligned(arena_end_); }

std::string Places::address(const Range& range, Footprint& footprint) const {
  if (range.space == Space::arena) return text("(arena + ", range.begin, ')');
  if (range.space == Space::scratch) return text("(arena + kScratch + ", range.begin, ')');
  if (range.space == Space::constants) return text("(frame.constants + ", range.begin, ')');
  return use(address_variable(range), footprint) + "[0]";
}

std::string Places::reading(const Range& range, std::string_view type, Footprint& footprint) const {
  footprint.reads.insert(range);
  return text("((const ", type, "*)", address(range, footprint), ')');
}

std::string Places::writing(const Range& range, std::string_view type, Footprint& footprint) const {
  footprint.writes.insert(range);
  return text("((", type, "*)", address(range, footprint), ')');
}

std::string Places::reading(const ir::Value* value, Footprint& footprint) const {
  const std::optional<std::size_t> variable = variable_of(value);
  return variable ? use(*variable, footprint) : reading(range_of(value), type_name(value->type.dtype), footprint);
}

}  // namespace graph::backends::gpu
