// Functions of <algorithm>, <numeric>, <functional> and <tuple> that call the user's code, or assign elements.
#include "rules/lambdas.h"
#include "rules/names.h"
#include "rules/staged_forms.h"
#include "rules/tracking.h"
#include "rules/types.h"
#include "rules/variables.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The container of `c.begin()`, `std::end(c)` and their like, whose elements need not be known to the host.
const Expr* iterated(const Twin& twin, const Expr* e, llvm::ArrayRef<StringRef> names) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->getIdentifier() == nullptr || twin.program.in_user_code(callee) ||
      !llvm::is_contained(names, callee->getName())) {
    return nullptr;
  }
  const auto* member = dyn_cast<CXXMemberCallExpr>(call);
  const Expr* container = member != nullptr ? member->getImplicitObjectArgument() : call->getArg(0);
  const QualType type =
      container->getType()->isPointerType() ? container->getType()->getPointeeType() : container->getType();
  return role_of(twin.program, type) == Role::carrier ? container : nullptr;
}

const Expr* iterated(const Twin& twin, const Expr* e) {
  return iterated(twin, e, {"begin", "end", "cbegin", "cend", "rbegin", "rend"});
}

std::vector<std::string> iterators(Twin& twin, llvm::ArrayRef<const Expr*> arguments) {
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) {
    const StringRef name = cast<CallExpr>(unwrapped(argument))->getDirectCallee()->getName();
    texts.push_back(cat("::std::", name, '(', accessed_object(twin, iterated(twin, argument)), ')'));
  }
  return texts;
}

Code of_type(const Twin& twin, const CallParts& parts, const std::string& text) {
  return twin_result(twin, text, parts.callee->getReturnType());
}

std::optional<Code> invocation(Twin& twin, const CallParts& parts, StringRef name) {
  if (callable_target(twin, parts.arguments.front()) == nullptr) return std::nullopt;
  const std::string function = adapted(twin, parts.arguments.front());
  std::vector<std::string> arguments;
  for (const Expr* argument : llvm::drop_begin(parts.arguments)) arguments.push_back(expression(twin, argument).text);
  return of_type(twin, parts,
                 name == "apply" ? cat("::std::apply(", function, ", ", commas(arguments), ')')
                                 : cat(function, '(', commas(arguments), ')'));
}

std::optional<Code> accumulation(Twin& twin, const CallParts& parts) {
  const QualType type = parts.call->getType();
  const bool adds_numbers = parts.arguments.size() == 3 && role_of(twin.program, type) == Role::number;
  if (!adds_numbers && (parts.arguments.size() != 4 || callable_target(twin, parts.arguments[3]) == nullptr)) {
    return std::nullopt;
  }
  std::vector<std::string> arguments = iterators(twin, llvm::ArrayRef(parts.arguments).take_front(2));
  arguments.push_back(held(twin, parts.arguments[2], type));
  arguments.push_back(adds_numbers ? "gl_::Plus{}" : adapted(twin, parts.arguments[3]));
  return of_type(twin, parts, cat("gl_::accumulate(", commas(arguments), ')'));
}

std::optional<Code> elementwise(Twin& twin, const CallParts& parts, StringRef name) {
  llvm::ArrayRef<const Expr*> ranges = llvm::ArrayRef(parts.arguments).drop_back();
  const Expr* grown =
      name == "transform" && ranges.size() == 3 ? iterated(twin, ranges.back(), {"back_inserter"}) : nullptr;
  if (grown != nullptr && std_name(grown->getType()) == "vector") ranges = ranges.drop_back();
  const bool gives_value = name != "for_each" && name != "transform";
  if (callable_target(twin, parts.arguments.back()) == nullptr || (!gives_value && twin.unused != parts.call) ||
      !llvm::all_of(ranges, [&](const Expr* e) { return iterated(twin, e) != nullptr; })) {
    return std::nullopt;
  }
  std::vector<std::string> arguments = iterators(twin, ranges);
  if (grown != nullptr) arguments.push_back(expression(twin, grown).text);
  arguments.push_back(adapted(twin, parts.arguments.back()));
  return Code{cat("gl_::", grown != nullptr ? "append_transformed" : name, '(', commas(arguments), ')'), gives_value};
}

/// Those that only assign elements, which is allowed under staged control and on the caller's containers.
std::optional<Code> assigning(Twin& twin, const CallParts& parts, StringRef name) {
  const bool fills = name == "fill";
  const llvm::ArrayRef<const Expr*> ranges = llvm::ArrayRef(parts.arguments).drop_back(fills ? 1 : 0);
  if (twin.unused != parts.call || !llvm::all_of(ranges, [&](const Expr* e) { return iterated(twin, e) != nullptr; })) {
    return std::nullopt;
  }
  const QualType written = iterated(twin, ranges.back())->getType();
  const QualType container = written->isPointerType() ? written->getPointeeType() : written;
  if (!require_copyable(twin, container, twin.place)) return Code{};
  std::vector<std::string> arguments = iterators(twin, ranges);
  if (fills) arguments.push_back(held(twin, parts.arguments.back(), part_types(twin.program, container).front()));
  return Code{cat("gl_::", name, '(', commas(arguments), ')')};
}

}  // namespace

std::optional<Code> algorithm_form(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  if (!parts.callee->isInStdNamespace() || parts.arguments.empty()) return std::nullopt;
  if (name == "invoke" || name == "apply") return invocation(twin, parts, name);
  if (parts.arguments.size() < (name == "reverse" ? 2 : 3) || iterated(twin, parts.arguments[0]) == nullptr ||
      iterated(twin, parts.arguments[1]) == nullptr) {
    return std::nullopt;
  }
  if (name == "fill" || name == "copy" || name == "reverse") return assigning(twin, parts, name);
  if (name == "accumulate") return accumulation(twin, parts);
  if (llvm::is_contained({"for_each", "transform", "any_of", "all_of", "none_of", "count_if"}, name)) {
    return elementwise(twin, parts, name);
  }
  return std::nullopt;
}

}  // namespace graphlift::rules
