// Sets, maps, lists and the container adaptors. Keys belong to the host, and other elements may be
// staged. `rules/library/container_forms.cpp` has the methods that all containers share.
#include <clang/AST/DeclTemplate.h>

#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/moves.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Each is an argument of one call, and compilers slow down with their number.
constexpr std::size_t kMostStagedEntries = 64;

bool is_set(StringRef name) {
  return llvm::is_contained({"set", "multiset", "unordered_set", "unordered_multiset"}, name);
}
bool is_map(StringRef name) {
  return llvm::is_contained({"map", "multimap", "unordered_map", "unordered_multimap"}, name);
}
bool is_adaptor(StringRef name) { return llvm::is_contained({"stack", "queue", "priority_queue"}, name); }

/// Whether all of it can be part of a trace's key.
bool is_key(const Program& program, QualType type) {
  if (role_of(program, type) == Role::number) return true;
  if (std_name(type) == "basic_string") return role_of(program, type) == Role::host;
  return llvm::is_contained({"pair", "tuple", "array"}, std_name(type)) && role_of(program, type) == Role::carrier &&
         llvm::all_of(part_types(program, type), [&](QualType part) { return is_key(program, part); });
}

/// Whether the template arguments from `first` on, which order, hash and allocate, run none of the user's code.
bool has_plain_policies(const Program& program, QualType type, unsigned first) {
  const auto* instance = cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return llvm::all_of(instance->getTemplateArgs().asArray().drop_front(first), [&](const TemplateArgument& argument) {
    const CXXRecordDecl* record = argument.getAsType()->getAsCXXRecordDecl();
    return record != nullptr && !program.in_user_code(record) && standard_class(argument.getAsType()) != "function";
  });
}

/// Finding a key changes nothing, even in a set that is not `const`.
std::optional<Code> set_method(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  if (!llvm::is_contained({"contains", "count", "find", "lower_bound", "upper_bound", "equal_range"}, name)) {
    return std::nullopt;
  }
  const std::string set = cat("gl_::intact(", accessed_object(twin, parts.object), ')');
  const Expr* key = parts.arguments.front();
  const QualType element = type_argument(type, 0);
  if ((name != "contains" && name != "count") || !element->isIntegralOrEnumerationType() ||
      !twin.context.hasSameUnqualifiedType(key->getType(), element)) {
    return Code{cat(set, '.', name, '(', library_argument(twin, key, true), ')')};
  }
  const std::string count = cat("gl_::occurrences(", set, ", ", number_operand(twin, key, element), ')');
  return Code{name == "count" ? count : cat("gl_::cast<bool>(", count, ')'), true};
}

/// Adds an entry whose value may be staged. Only the library's form moves an argument, or leaves it unconverted when
/// the key is there already, so the value must be a plain number, or of the map's own type and not moved from.
std::optional<Code> map_method(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const QualType key = type_argument(type, 0), value = type_argument(type, 1);
  const auto is_plain = [&](const Expr* e, QualType wanted) {
    return (twin.context.hasSameUnqualifiedType(e->getType(), wanted) && !is_expiring(twin, e)) ||
           (e->getType()->isArithmeticType() && wanted->isArithmeticType());
  };
  const QualType first = parts.arguments.empty() ? QualType() : parts.arguments[0]->getType();
  if (std_name(type).contains("multi") || first.isNull() || runs_own_operations(twin, parts.callee))
    return std::nullopt;
  const auto inserted = [&](const std::string& rest) {
    return Code{cat("gl_::insert_entry(", accessed_object(twin, parts.object), ", ", rest, ')')};
  };
  if (name == "insert" && parts.arguments.size() == 1 && std_name(first) == "pair" &&
      is_plain(parts.arguments[0], first) && twin.context.hasSameUnqualifiedType(type_argument(first, 1), value) &&
      require_copyable(twin, value, twin.position.place)) {
    return inserted(expression(twin, parts.arguments[0]).text);
  }
  if (!llvm::is_contained({"emplace", "try_emplace", "insert_or_assign"}, name) || parts.arguments.size() != 2 ||
      is_iterator(first) || is_expiring(twin, parts.arguments[0]) || !is_plain(parts.arguments[1], value)) {
    return std::nullopt;
  }
  const std::string known = cat(value_type_name(twin, key), '(', library_argument(twin, parts.arguments[0], true), ')');
  return inserted(
      cat(known, ", ", converted(twin, parts.arguments[1], value), name == "insert_or_assign" ? ", true" : ""));
}

/// What the method of a `stack`, `queue` or `priority_queue` does to its container. Empty where that needs the host.
StringRef adapted_method(StringRef adaptor, StringRef name) {
  if (name == "top") return adaptor == "stack" ? "back" : "front";
  if (adaptor == "priority_queue") return "";
  if (name == "push" || name == "emplace") return "push_back";
  if (name == "pop") return adaptor == "stack" ? "pop_back" : "pop_front";
  return name;
}

std::optional<Code> sequence_method(Twin& twin, const CallParts& parts, QualType type) {
  const bool adapts = is_adaptor(std_name(type));
  const StringRef name = adapts ? adapted_method(std_name(type), callee_name(parts)) : callee_name(parts);
  const auto sequence = [&] {
    const std::string object = accessed_object(twin, parts.object);
    return adapts ? cat("gl_::adapted(", object, ')') : object;
  };
  if (name == "front" || name == "back") return Code{cat("gl_::filled(", sequence(), ").", name, "()")};
  if (name == "pop_front" || name == "pop_back") return Code{cat("gl_::", name, '(', sequence(), ')')};
  if (!llvm::is_contained({"push_front", "emplace_front", "push_back", "emplace_back"}, name)) return std::nullopt;
  const std::string target = sequence();
  return Code{cat(name.ends_with("front") ? "gl_::push_front(" : "gl_::push_back(", target, ", ",
                  emplaced(twin, parts.call, type_argument(type, 0)), ')')};
}

}  // namespace

std::optional<LibraryType> container_type(const Program& program, QualType type) {
  const StringRef name = std_name(type);
  if (name == "bitset") return LibraryType{Role::host};
  if (name == "list" || name == "forward_list") return LibraryType{Role::carrier, {type_argument(type, 0)}};
  if (is_adaptor(name) && has_plain_policies(program, type, 1) &&
      role_of(program, type_argument(type, 1)) == Role::carrier) {
    return LibraryType{Role::carrier, {type_argument(type, 0)}};
  }
  if ((!is_set(name) && !is_map(name)) || !is_key(program, type_argument(type, 0)) ||
      !has_plain_policies(program, type, is_set(name) ? 1 : 2)) {
    return std::nullopt;
  }
  return is_set(name) ? LibraryType{Role::host}
                      : LibraryType{Role::carrier, {type_argument(type, 0), type_argument(type, 1)}};
}

std::optional<Code> container_construction(Twin& twin, const CXXConstructExpr* e,
                                           llvm::ArrayRef<const Expr*> arguments) {
  const QualType type = e->getType();
  const auto* list = arguments.size() == 1 ? dyn_cast<CXXStdInitializerListExpr>(unwrapped(arguments[0])) : nullptr;
  if (list != nullptr && std_name(type).ends_with("list")) return from_parts(twin, type, list_elements(list));
  // An unordered map that is made from a list picks its buckets, and so its order, by the list's length.
  if (list == nullptr || std_name(type) != "map" || runs_own_operations(twin, e->getConstructor()) ||
      list_elements(list).size() > kMostStagedEntries) {
    return std::nullopt;
  }
  if (!require_copyable(twin, type, twin.position.place)) return Code{};
  std::vector<std::string> entries;
  for (const Expr* entry : list_elements(list)) entries.push_back(held(twin, entry, entry->getType()));
  // Braces, so that the entries are evaluated in their order.
  return Code{
      cat("gl_::BoundOperands{", commas(entries), "}.pass_to([](const auto&... gl_entries) { return gl_::map_of<",
          value_type_name(twin, type), ">(gl_entries...); })"),
      true};
}

std::optional<Code> container_call(Twin& twin, const CallParts& parts) {
  if (parts.object == nullptr) return std::nullopt;
  const QualType type = object_type(twin, parts);
  const StringRef name = std_name(type);
  if (name == "deque" && callee_name(parts).ends_with("_front")) return sequence_method(twin, parts, type);
  if (!container_type(twin.program, type)) return std::nullopt;
  if (is_set(name)) return set_method(twin, parts, type);
  if (is_map(name)) return map_method(twin, parts, type);
  return name.ends_with("list") || is_adaptor(name) ? sequence_method(twin, parts, type) : std::nullopt;
}

}  // namespace graphlift::rules
