// Sizes that only a run may know: reading them as staged numbers, and handing them on to ops.
//
//   zeros({x.shape(0), 3})
// becomes
//   zeros({gl_::dimension(gl_::size_of(x, 0)), 3})
#include "rules/expressions/literals.h"
#include "rules/expressions/variables.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/objects/constructions.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The `x` of `x.shape()`.
const Expr* shape_owner(const Twin& twin, const Expr* shape) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(unwrapped(shape));
  const CXXMethodDecl* method = call != nullptr ? call->getMethodDecl() : nullptr;
  const bool is_shape = method != nullptr && twin.program.is_tensor(method->getFunctionObjectParameterType()) &&
                        method->getNameAsString() == "shape";
  return is_shape ? call->getImplicitObjectArgument() : nullptr;
}

std::string size_of(Twin& twin, const Expr* object, const std::string& axis = "") {
  return cat("gl_::size_of(", accessed_object(twin, object), axis.empty() ? "" : ", ", axis, ')');
}

/// The members of a tensor or a list, and the free functions that call them.
std::optional<Code> own_size(Twin& twin, const CallParts& parts, const Expr* object, StringRef owner) {
  const StringRef name = callee_name(parts);
  if (name == "size" || name == "ssize") return Code{size_of(twin, object), true};
  if (name == "empty") return Code{cat('(', size_of(twin, object), " == 0)"), true};
  if (owner == "TensorList" || name != "shape" || parts.arguments.size() != 1) return std::nullopt;
  return Code{size_of(twin, object, library_argument(twin, parts.arguments.front())), true};
}

/// A whole `Shape` belongs to the host, but one part of `x.shape()` can be had without it.
std::optional<Code> part_of_shape(Twin& twin, const CallParts& parts) {
  const Expr* tensor = shape_owner(twin, parts.object);
  const StringRef name = callee_name(parts);
  if (tensor == nullptr) return std::nullopt;
  if (name == "size") return Code{cat("static_cast<::std::size_t>(", accessed_object(twin, tensor), ".ndim())")};
  if (name == "front" || name == "back") return Code{size_of(twin, tensor, name == "front" ? "0" : "-1"), true};
  if (parts.callee->getOverloadedOperator() != OO_Subscript) return std::nullopt;
  // The subscript gives a reference, to a number that lives as long as the expression.
  const std::string size = size_of(twin, tensor, library_argument(twin, parts.arguments.front()));
  return Code{cat("gl_::lvalue(gl_::hold<::std::int64_t>(", size, ").object)")};
}

std::optional<Code> equal_shapes(Twin& twin, const CallParts& parts) {
  const Expr *left = shape_owner(twin, parts.arguments[0]), *right = shape_owner(twin, parts.arguments[1]);
  if (left == nullptr || right == nullptr) return std::nullopt;
  return Code{cat("gl_::have_one_shape(", accessed_object(twin, left), ", ", accessed_object(twin, right), ')'), true};
}

/// The one argument of a constructor that converts it.
const Expr* converted_from(const Expr* e) {
  const auto* construction = dyn_cast<CXXConstructExpr>(unwrapped(e)->IgnoreImplicit());
  return construction != nullptr && construction->getNumArgs() == 1 ? construction->getArg(0) : nullptr;
}

/// A `HostInt`.
std::string dimension(Twin& twin, const Expr* e) {
  const Expr* size = converted_from(e);
  if (size == nullptr || !size->getType()->isIntegerType() || folded(twin, size)) return library_argument(twin, e);
  return cat("gl_::dimension(gl_::cast<::std::int64_t>(", number(twin, size), "))");
}

/// A `Shape`.
std::string dimensions(Twin& twin, const Expr* e) {
  if (const Expr* tensor = shape_owner(twin, e)) return cat("gl_::dimensions_of(", accessed_object(twin, tensor), ')');
  const Expr* source = converted_from(e);
  const auto* list = source != nullptr ? dyn_cast<CXXStdInitializerListExpr>(unwrapped(source)) : nullptr;
  if (list == nullptr) return library_argument(twin, e);
  std::vector<std::string> sizes;
  for (const Expr* size : list_elements(list)) sizes.push_back(dimension(twin, size));
  return cat("::graph::Shape{", commas(sizes), '}');
}

/// The lengths of a Fourier transform: a `HostInt`, a `Setting` or `Axes`.
std::string lengths(Twin& twin, const Expr* e) {
  const StringRef type = graph_name(twin.program, e->getType());
  const Expr* source = converted_from(e);
  if (type == "Axes" && source != nullptr && graph_name(twin.program, source->getType()) == "Shape")
    return dimensions(twin, source);
  const bool is_list = source != nullptr && isa<CXXStdInitializerListExpr>(unwrapped(source));
  return is_list ? dimensions(twin, e) : dimension(twin, e);
}

std::optional<Code> fourier_call(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  if (name.ends_with("shift")) return std::nullopt;
  const std::size_t position = name.ends_with("freq") ? 0 : 1;
  std::vector<std::string> arguments;
  for (const Expr* argument : parts.arguments) {
    if (isa<CXXDefaultArgExpr>(argument)) break;
    arguments.push_back(arguments.size() == position ? lengths(twin, argument) : library_argument(twin, argument));
  }
  return Code{cat(library_callee(twin, parts), '(', commas(arguments), ')')};
}

std::optional<Code> op_with_sizes(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  if (name.contains("fft")) return fourier_call(twin, parts);
  if (!llvm::is_contained({"zeros", "ones", "full", "broadcast_to", "reshape", "uniform", "normal", "arange",
                           "integers", "bernoulli", "permutation", "bincount"},
                          name)) {
    return std::nullopt;
  }
  std::vector<std::string> arguments;
  for (const Expr* argument : parts.arguments) {
    if (isa<CXXDefaultArgExpr>(argument)) break;
    const StringRef type = graph_name(twin.program, argument->getType());
    if (type == "Shape") {
      arguments.push_back(dimensions(twin, argument));
    } else {
      arguments.push_back(type == "HostInt" ? dimension(twin, argument) : library_argument(twin, argument));
    }
  }
  return Code{cat(library_callee(twin, parts), '(', commas(arguments), ')')};
}

}  // namespace

Code window_bound(Twin& twin, const Expr* source) {
  if (role_of(twin.program, source->getType()) != Role::number || folded(twin, source))
    return {library_argument(twin, source, true)};
  return {cat("gl_::window_bound(gl_::cast<::std::int64_t>(", number(twin, source), "))")};
}

std::optional<Code> size_form(Twin& twin, const CallParts& parts) {
  const bool is_api = twin.program.in_graph_api(parts.callee);
  if (is_api && parts.object == nullptr) {
    return parts.callee->getOverloadedOperator() == OO_EqualEqual ? equal_shapes(twin, parts)
                                                                  : op_with_sizes(twin, parts);
  }
  const bool is_standard = parts.callee->isInStdNamespace() && parts.object == nullptr && parts.arguments.size() == 1;
  if (!is_api && !is_standard) return std::nullopt;
  const Expr* object = is_api ? parts.object : parts.arguments.front();
  const QualType type =
      is_api ? cast<CXXMethodDecl>(parts.callee)->getFunctionObjectParameterType() : object->getType();
  const StringRef owner = graph_name(twin.program, type);
  if (owner == "TensorList" || twin.program.is_tensor(type)) return own_size(twin, parts, object, owner);
  return is_api && owner == "Shape" ? part_of_shape(twin, parts) : std::nullopt;
}

}  // namespace graphlift::rules
