// Making and reading a `std::bitset`. Any other use needs its bits on the host.
#include "analysis/library/arrays.h"
#include "rules/expressions/variables.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string word_type(Twin& twin, QualType type) { return cat("gl_::BitsetWord<", value_type_name(twin, type), '>'); }

/// The index is found first, since it may change the bits.
Code read_bit(Twin& twin, const Expr* bits, QualType type, StringRef method, const Expr* index) {
  const std::string object = read_operand(twin, bits);
  if (!is_word(type)) return {cat(object, ".test(", plain(twin, index), ')')};
  return {cat("[](const auto& gl_bits, const gl_::Length& gl_index) { return ", word_type(twin, type), "(gl_bits).",
              method, "(gl_index); }(", object, ", ", number_operand(twin, index, twin.context.getSizeType()), ')'),
          true};
}

}  // namespace

std::optional<Code> bitset_construction(Twin& twin, const CXXConstructExpr* e) {
  if (!is_word(e->getType()) || e->getNumArgs() != 1 || !e->getArg(0)->getType()->isIntegerType()) return std::nullopt;
  if (!require_copyable(twin, e->getType(), e->getExprLoc())) return Code{};
  return Code{cat(word_type(twin, e->getType()), "::made_of(", number(twin, e->getArg(0)), ')'), true};
}

std::optional<Code> bitset_call(Twin& twin, const CallParts& parts) {
  if (parts.object == nullptr) return std::nullopt;
  // `bits[i]` as a `bool` only reads, though a bitset that is not `const` hands out a proxy that could write.
  const auto* proxy = dyn_cast<CXXOperatorCallExpr>(unwrapped(parts.object));
  if (isa<CXXConversionDecl>(parts.callee) && proxy != nullptr && proxy->getOperator() == OO_Subscript &&
      std_name(proxy->getArg(0)->getType()) == "bitset") {
    return read_bit(twin, proxy->getArg(0), proxy->getArg(0)->getType(), "operator[]", proxy->getArg(1));
  }
  const QualType type = object_type(twin, parts);
  if (!is_word(type)) return std::nullopt;
  const StringRef name = callee_name(parts);
  if (name == "test" ||
      (parts.callee->getOverloadedOperator() == OO_Subscript && parts.call->getType()->isBooleanType()))
    return read_bit(twin, parts.object, type, name == "test" ? name : "operator[]", parts.arguments.front());
  if (!llvm::is_contained({"to_ulong", "to_ullong", "count", "any", "none", "all"}, name)) return std::nullopt;
  return Code{cat(word_type(twin, type), '(', read_operand(twin, parts.object), ").", name, "()"), true};
}

}  // namespace graphlift::rules
