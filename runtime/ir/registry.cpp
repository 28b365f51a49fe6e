#include "ir/registry.h"

#include <algorithm>

#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::ir {
namespace {

constexpr OpDef structural(Op op, std::string_view name, Kind kind) {
  return {.op = op, .name = name, .kind = kind, .vjp = kZeroGradient};
}

/// `ir/graph.h` describes these. Transforms treat each in its own way.
const OpFamily kStructure{
    structural(Op::constant, "constant", Kind::constant),
    structural(Op::print, "print", Kind::effect),
    structural(Op::check, "check", Kind::effect),
    structural(Op::host_call, "host_call", Kind::effect),
    structural(Op::store, "store", Kind::effect),
    structural(Op::read_memory, "read_memory", Kind::effect),
    structural(Op::write_memory, "write_memory", Kind::effect),
    structural(Op::call, "call", Kind::call),
    structural(Op::map, "map", Kind::effect),
    structural(Op::push, "push", Kind::stack),
    structural(Op::pop, "pop", Kind::stack),
    structural(Op::block, "block", Kind::control),
    structural(Op::branch, "branch", Kind::control),
    structural(Op::loop, "loop", Kind::control),
    structural(Op::leave, "leave", Kind::terminator),
    structural(Op::repeat, "repeat", Kind::terminator),
    structural(Op::finish, "finish", Kind::terminator),
    structural(Op::unreachable, "unreachable", Kind::terminator),
};

}  // namespace

constinit std::array<const OpDef*, 256> registry{};

OpFamily::OpFamily(std::initializer_list<OpDef> records) {
  for (const OpDef& given : records) {
    // Never destroyed, since the destructor of any static may compute.
    OpDef& record = *new OpDef(given);
    auto number = static_cast<std::size_t>(record.op);
    while (record.op == Op::unlisted && registry.at(number) != nullptr) ++number;
    if (registry[number] != nullptr || find_op(record.name) != nullptr) {
      throw InternalError(detail::concatenate("the op ", record.name, " is registered twice"));
    }
    record.op = static_cast<Op>(number);
    if (record.kind == Kind::elementwise) record.size_rule = sizes_by_broadcasting;
    registry[number] = &record;
  }
}

Type OpDef::infer(std::span<const Type> operands, const Attributes& given, std::size_t result) const {
  Use use{name, operands, given, result};
  for (const std::int64_t dimension : given.shape) {
    if (!is_open(dimension)) continue;
    const bool has_size = !use.operands.empty() && use.operands.back() == Type{i64, {}};
    use.require(has_size, "a size for each open dimension");
    use.operands = use.operands.first(use.operands.size() - 1);
  }
  const Type type = type_rule(use);
  const auto is_narrow = [](const Type& each) { return detail::is_narrow(each.dtype); };
  use.require(takes_narrow_dtypes || !(is_narrow(type) || std::ranges::any_of(operands, is_narrow)), "a wider dtype");
  const auto has_parts = [](const Type& each) { return is_complex(each.dtype); };
  use.require(takes_narrow_dtypes || takes_complex || !(has_parts(type) || std::ranges::any_of(operands, has_parts)),
              "real numbers");
  use.require_valid(type.shape);
  return type;
}

std::vector<Op> all_ops() {
  std::vector<Op> ops;
  for (const OpDef* record : registry) {
    if (record != nullptr) ops.push_back(record->op);
  }
  return ops;
}

const OpDef* find_op(std::string_view name) {
  const auto* found =
      std::ranges::find_if(registry, [&](const OpDef* each) { return each != nullptr && each->name == name; });
  return found != registry.end() ? *found : nullptr;
}

Op op_named(std::string_view name) {
  const OpDef* record = find_op(name);
  if (record == nullptr) throw InternalError(detail::concatenate("there is no op ", name));
  return record->op;
}

void fail_for_lack_of_entry(std::string_view who, Op op) {
  throw InternalError(detail::concatenate(who, " has no entry for ", definition(op).name));
}

}  // namespace graph::ir
