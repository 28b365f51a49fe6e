#include "analysis/library/library_calls.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

#include "analysis/clang_versions.h"
#include "analysis/library/collectives.h"
#include "analysis/library/eigen.h"
#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;
using Part = WrittenOperand::Part;

/// Names between spaces.
class Names {
 public:
  constexpr explicit Names(llvm::StringRef text) : text_(text) {}
  bool has(llvm::StringRef name) const { return llvm::is_contained(llvm::split(text_, ' '), name); }

 private:
  llvm::StringRef text_;
};

constexpr Names kAccessors(
    "operator[] operator* operator-> at front back top data get value begin end rbegin rend find lower_bound "
    "upper_bound equal_range base shared_from_this weak_from_this and_then transform");
constexpr Names kAssigners("operator= swap exchange");
constexpr Names kVariableWriters("assign operator+= operator-= operator*= operator/=");
/// Classes whose every method leaves the structure as it is.
constexpr Names kFixedStructures("array pair tuple complex duration time_point optional");
constexpr Names kVisitFirstRange("for_each for_each_n transform");
constexpr Names kSizedContainers("vector deque list basic_string valarray");

/// A parameter declared `T&`. A forwarding reference binds alike, but says nothing about writing.
bool is_output_parameter(const FunctionDecl* callee, unsigned index, const Program& program) {
  if (index >= callee->getNumParams()) return false;
  const QualType type = callee->getParamDecl(index)->getType();
  if (!type->isReferenceType() || type->getPointeeType().isConstQualified() ||
      type->getPointeeType()->isFunctionType()) {
    return false;
  }
  if (type->isRValueReferenceType()) return library_name(callee) == "swap" && program.is_tensor(type);
  const FunctionTemplateDecl* primary = callee->getPrimaryTemplate();
  if (primary == nullptr) return true;
  const llvm::ArrayRef<ParmVarDecl*> declared = primary->getTemplatedDecl()->parameters();
  if (declared.empty()) return false;
  const QualType spelled = declared[std::min<std::size_t>(index, declared.size() - 1)]->getType();
  return spelled.getNonPackExpansionType()->isLValueReferenceType();
}

/// A tensor, a list or a smart pointer after `std::move`. Other types do not say what is left.
bool is_emptied(const Expr* argument, const Program& program) {
  const auto* call = dyn_cast<CallExpr>(argument->IgnoreParens());
  return call != nullptr && call->isCallToStdMove() &&
         (is_staged_whole(call->getType(), program) || standard_class(call->getType()).ends_with("_ptr"));
}

std::optional<Part> written_part_of_object(const CXXMethodDecl* method, const std::string& name,
                                           const Program& program) {
  const bool is_variable = api_class(type_of(method->getParent()), program) == "Variable";
  if (is_variable && kVariableWriters.has(name)) return Part::state;
  if (in_eigen(method)) return writes_coefficients(method) ? std::optional(Part::whole) : std::nullopt;
  if (method->isConst() || method->isStatic() || isa<CXXConversionDecl>(method) || kAccessors.has(name)) return {};
  if (indexes_tensor(method, program)) return {};
  const QualType type = method->getFunctionObjectParameterType();
  const llvm::StringRef owner = standard_class(type);
  const bool stands_for_elements = owner == "tuple" || owner == "pair" || owner.ends_with("it_reference");
  if (stands_for_elements && is_view(type)) return Part::elements;
  if (kAssigners.has(name) || is_staged_whole(type, program) || kFixedStructures.has(owner)) return Part::whole;
  if (owner == "valarray" && name != "resize") return Part::whole;
  if (method->getParent()->isEmpty()) return {};
  return Part::shape;
}

}  // namespace

LibraryEntry library_entry(const FunctionDecl* callee, const Program& program) {
  const Origin origin = program.origin(callee);
  if (origin == Origin::graph_api) return find_api_function(callee).value_or(LibraryEntry());
  return origin == Origin::library ? find_standard_function(callee).value_or(LibraryEntry()) : LibraryEntry();
}

Behaviour behaviour_of(const FunctionDecl* callee, const Program& program) {
  if (is_pure(callee) || is_graph_function(callee) || callee->isTrivial()) return Behaviour::pure;
  if (program.origin(callee) == Origin::opaque) return Behaviour::unknown;
  const Behaviour listed = library_entry(callee, program).behaviour;
  if (listed != Behaviour::unknown) return listed;
  // The rules refuse those of its functions that they have no form for.
  if (in_eigen(callee)) return Behaviour::pure;
  // What a defaulted function runs is among the callbacks of its call. The editor skips the bodies in libraries.
  const bool is_provided = callee->isDefaulted() || callee->isReplaceableGlobalAllocationFunction();
  return is_provided || program.is_skipped(callee) ? Behaviour::pure : Behaviour::unknown;
}

bool indexes_tensor(const FunctionDecl* callee, const Program& program) {
  return callee->getOverloadedOperator() == OO_Call && program.in_graph_api(callee) &&
         program.is_tensor(callee->getReturnType()) &&
         program.is_tensor(type_of(cast<CXXMethodDecl>(callee)->getParent()));
}

bool makes_variable(const FunctionDecl* callee, const Program& program) {
  const auto* constructor = dyn_cast<CXXConstructorDecl>(callee);
  return constructor != nullptr && constructor->getNumParams() > 0 &&
         api_class(constructor->getFunctionObjectParameterType(), program) == "Variable" &&
         program.is_tensor(constructor->getParamDecl(0)->getType());
}

std::optional<unsigned> host_function_position(const FunctionDecl* callee, const Program& program) {
  const bool runs_one = callee != nullptr && callee->getIdentifier() != nullptr &&
                        llvm::is_contained({"host_call", "host_value", "trace_time"}, callee->getName());
  if (!runs_one || !program.in_graph_api(callee)) return std::nullopt;
  return callee->getName() == "host_value" ? 1 : 0;
}

llvm::SmallVector<WrittenOperand, 2> written_operands(const FunctionDecl* callee, const Operands& operands,
                                                      const Program& program) {
  llvm::SmallVector<WrittenOperand, 2> written;
  const std::string name = library_name(callee);
  const Access access = library_entry(callee, program).access;
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method != nullptr && operands.object != nullptr) {
    if (const auto part = written_part_of_object(method, name, program)) written.push_back({operands.object, *part});
  }
  for (const Expr* argument : operands.arguments) {
    if (is_emptied(argument, program)) written.push_back({argument, Part::whole});
  }
  if (access == Access::forwards || isa<CXXConstructorDecl>(callee) || operands.arguments.empty()) return written;

  for (unsigned index = 0; index < operands.arguments.size(); ++index) {
    const Expr* argument = operands.arguments[index];
    if (!is_output_parameter(callee, index, program)) continue;
    if (program.in_graph_api(callee) && api_class(argument->getType(), program) == "Generator") {
      written.push_back({argument, Part::state});
      continue;
    }
    const bool whole = kAssigners.has(name) || is_number(argument->getType()) || program.is_tensor(argument->getType());
    written.push_back({argument, whole ? Part::whole : Part::shape});
  }
  const auto is_range = [](const Expr* each) {
    return is_view(each->getType()) && !each->getType()->isFunctionPointerType();
  };
  const llvm::ArrayRef<const Expr*> later = operands.arguments.drop_front();
  if (access == Access::first ||
      (access == Access::all && !later.empty() && !name.starts_with("move") && !name.ends_with("_copy"))) {
    written.push_back({operands.arguments.front(), Part::elements});
  }
  if (access == Access::last || access == Access::all) {
    const auto last = std::find_if(later.rbegin(), later.rend(), is_range);
    if (last != later.rend()) written.push_back({*last, Part::elements});
  }
  return written;
}

const Expr* handed_to_callback(const CallExpr* call, unsigned parameter) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || !in_standard_library(callee)) return nullptr;
  const std::string name = library_name(callee);
  const llvm::ArrayRef<const Expr*> arguments = Operands(call).arguments;
  const auto argument = [&](std::size_t index) { return index < arguments.size() ? arguments[index] : nullptr; };
  if (name == "invoke" || name == "visit" || name == "operator()") {
    return argument(name == "operator()" ? parameter : parameter + 1);
  }
  if (name == "apply") return argument(1);
  return parameter == 0 && kVisitFirstRange.has(name) ? argument(0) : nullptr;
}

llvm::StringRef host_role(const FunctionDecl* callee, unsigned argument, const Program& program) {
  if (in_eigen(callee) || argument >= callee->getNumParams() || !is_number(callee->getParamDecl(argument)->getType()))
    return "";
  const std::string name = library_name(callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const QualType owner = method != nullptr ? type_of(method->getParent()) : QualType();
  if (argument == 0 && method != nullptr && (name == "operator[]" || name == "at")) return "the index of a container";
  if (program.origin(callee) == Origin::graph_api) {
    const bool stays_staged =
        indexes_tensor(callee, program) || is_collective(callee) ||
        (isa<CXXConstructorDecl>(callee) && (program.is_tensor(owner) || api_class(owner, program).ends_with("Bound")));
    return stays_staged || name == "print" || host_function_position(callee, program)
               ? ""
               : "a shape, a length, an axis or another setting of an op";
  }
  if (is_pure(callee)) return "an argument of a function whose body cannot be seen";
  if (name == "to_string") return "text";
  const bool sizes = isa<CXXConstructorDecl>(callee) || name == "resize" || name == "assign" || name == "reserve";
  return argument == 0 && method != nullptr && sizes && kSizedContainers.has(standard_class(owner))
             ? "the size of a container"
             : "";
}

}  // namespace graphlift
