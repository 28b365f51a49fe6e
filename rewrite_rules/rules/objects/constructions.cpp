#include "rules/objects/constructions.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/library/library_types.h"
#include "analysis/walk.h"
#include "rules/expressions/arithmetic.h"
#include "rules/expressions/casts.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/function_objects.h"
#include "rules/expressions/literals.h"
#include "rules/library/element_operations.h"
#include "rules/library/library_calls.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructors.h"
#include "rules/objects/fields.h"
#include "rules/objects/moves.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Each element is an argument of one constructor, and compilers slow down with their number.
constexpr std::uint64_t kMaxStagedElements = 256;

/// Puts an aggregate together. An array inside a class has its elements listed in line, as brace elision allows.
class Aggregate {
 public:
  explicit Aggregate(Twin& owner) : twin_(owner) {}

  Code build(QualType type, const Expr* initial) {
    if (!require_copyable(twin_, type, twin_.position.place)) return {};
    const std::string name = value_type_name(twin_, type);
    if (std::optional<std::string> constant = constant_braces(initial)) {
      return {cat("gl_::Held<", name, ">(", name, *constant, ')'), true};
    }
    const llvm::SaveAndRestore outer(twin_.locals.member_parts);
    names_parts_ = reads_own_members(type);
    const std::string made = cat("gl_::Held<", name, ">{gl_::parts", parts(type, initial), '}');
    return {names_parts_ ? cat("[&] { ", declarations_, "return ", made, "; }()") : made, true};
  }

  std::string parts(QualType type, const Expr* initial) {
    add_members(type, initial);
    return parts_;
  }

 private:
  static std::optional<llvm::ArrayRef<const Expr*>> initialisers(const Expr* e) {
    if (const auto* list = dyn_cast_or_null<InitListExpr>(e))
      return llvm::ArrayRef(list->getInits(), list->getNumInits());
    if (const auto* list = dyn_cast_or_null<CXXParenListInitExpr>(e)) {
      return llvm::ArrayRef<const Expr*>(list->getInitExprs().data(), list->getInitExprs().size());
    }
    return std::nullopt;
  }

  bool reads_own_members(QualType type) const {
    const CXXRecordDecl* record = user_class(twin_.program, type);
    if (record == nullptr) return false;
    bool found = false;
    for (const FieldDecl* field : record->fields()) {
      if (field->isAnonymousStructOrUnion() || field->getType()->isArrayType() || field->getType()->isPointerType() ||
          field->getType()->isReferenceType())
        return false;
      walk(field->getInClassInitializer(), twin_.context,
           [&](const Stmt* node, SourceLocation /*at*/) { found = found || isa<CXXThisExpr>(node); });
    }
    return found;
  }

  /// Gives the part that was added last a name, by which later initialisers read it.
  void name_part(const FieldDecl* field, std::size_t start) {
    const std::string name = cat("gl_part_", field->getName());
    declarations_ += cat("auto ", name, " = ", StringRef(parts_).drop_front(start + 2), "; ");
    parts_.replace(start + 2, std::string::npos, name);
    twin_.locals.member_parts[field] = name + ".object";
  }

  /// Tables of constants may be long, and need no parts.
  std::optional<std::string> constant_braces(const Expr* e) {
    const std::optional<llvm::ArrayRef<const Expr*>> elements = initialisers(e);
    if (!elements || user_class(twin_.program, twin_.context.getBaseElementType(e->getType())) != nullptr)
      return std::nullopt;
    std::vector<std::string> texts;
    for (const Expr* element : *elements) {
      std::optional<std::string> text = element->isPRValue() ? folded(twin_, element) : std::nullopt;
      if (!text) text = constant_braces(element);
      if (!text) return std::nullopt;
      texts.push_back(*text);
    }
    return cat('{', commas(texts), '}');
  }

  /// Without a list, each member gets what a default constructor gives it.
  void add_members(QualType type, const Expr* initial) {
    const llvm::ArrayRef<const Expr*> given = initialisers(initial).value_or(llvm::ArrayRef<const Expr*>());
    if (const ConstantArrayType* array = twin_.context.getAsConstantArrayType(type)) {
      if (array->getZExtSize() > kMaxStagedElements) {
        twin_.refuse(twin_.position.place, Refusal::long_array, cat(kMaxStagedElements));
        return;
      }
      for (std::size_t i = 0; i < array->getZExtSize(); ++i)
        add(array->getElementType(), i < given.size() ? given[i] : nullptr);
      return;
    }
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    const llvm::SaveAndRestore inside(in_class_, true);
    std::size_t next = 0;
    for (const CXXBaseSpecifier& base : record->bases())
      add(base.getType(), next < given.size() ? given[next++] : nullptr);
    const auto* list = dyn_cast_or_null<InitListExpr>(initial);
    const FieldDecl* active = list != nullptr ? list->getInitializedFieldInUnion() : nullptr;
    for (const FieldDecl* field : record->fields()) {
      const std::size_t start = parts_.size();
      if (record->isUnion() && field->getFieldIndex() > 0) {
        const bool is_given = field == active || (given.empty() && field->hasInClassInitializer());
        if (is_given) twin_.refuse(twin_.position.place, Refusal::later_union_member);
      } else if (field->isAnonymousStructOrUnion()) {
        add_members(field->getType(), next < given.size() ? given[next++] : nullptr);
      } else if (next < given.size()) {
        add(field->getType(), given[next++]);
      } else if (const Expr* own = field->getInClassInitializer()) {
        add(field->getType(),
            CXXDefaultInitExpr::Create(twin_.context, twin_.position.place, const_cast<FieldDecl*>(field),
                                       const_cast<FunctionDecl*>(twin_.function), const_cast<Expr*>(own)));
      } else {
        add(field->getType(), nullptr);
      }
      if (names_parts_) name_part(field, start);
    }
  }

  void add(QualType type, const Expr* initial) {
    if (initial != nullptr && isa<ImplicitValueInitExpr>(initial)) initial = nullptr;
    const auto* by_default = dyn_cast_or_null<CXXDefaultInitExpr>(initial);
    if (!type->isArrayType() || !in_class_) {
      parts_ += ", " + member_value(twin_, type, initial);
      return;
    }
    const llvm::SaveAndRestore using_default(twin_.position.default_user,
                                             by_default != nullptr ? by_default : twin_.position.default_user);
    if (by_default != nullptr) initial = unwrapped(by_default->getExpr());
    if (initial != nullptr && !initialisers(initial)) {
      twin_.refuse(initial, Refusal::array_member_initialiser);
    }
    add_members(type, initial);
  }

 public:
  /// A default constructor that the compiler wrote still runs the user's member initialisers, so it is spelt out.
  static Code default_value(Twin& twin, QualType type) {
    const auto has_initialisers = [&](QualType part) {
      const CXXRecordDecl* record = user_class(twin.program, part);
      return record != nullptr && record->hasDefinition() &&
             (record->hasInClassInitializer() || record->hasUserProvidedDefaultConstructor());
    };
    if (!require_copyable(twin, type, twin.position.place)) return {};
    if (std_name(type) == "variant") return default_variant(twin, type);
    if (llvm::is_contained({"vector", "deque", "optional"}, std_name(type)) || container_type(twin.program, type) ||
        !any_part(twin.program, type, {.pointers = false}, has_initialisers)) {
      return {cat("gl_::Held<", value_type_name(twin, type), ">()"), true};
    }
    if (type->isAggregateType()) return Aggregate(twin).build(type, nullptr);
    if (const CXXRecordDecl* record = user_class(twin.program, type)) {
      for (const CXXConstructorDecl* each : record->ctors()) {
        if (each->getNumParams() == 0) return constructor_call(twin, each, {});
      }
    }
    return refuse_constructor(twin, type);
  }

  static Code refuse_constructor(Twin& twin, QualType type) {
    return twin.refuse(twin.position.place, Refusal::odd_construction, spelt_type(twin, type));
  }

 private:
  Twin& twin_;
  std::string parts_, declarations_;
  bool in_class_ = false, names_parts_ = false;
};

llvm::ArrayRef<const Expr*> written_arguments(const CXXConstructExpr* e) {
  const llvm::ArrayRef<const Expr*> all(e->getArgs(), e->getNumArgs());
  return all.take_until([](const Expr* argument) { return isa<CXXDefaultArgExpr>(argument); });
}

Code make_tensor(Twin& twin, const CXXConstructExpr* e) {
  const std::string name = value_type_name(twin, e->getType());
  if (e->getNumArgs() == 0) return {name + "()"};
  const Expr* source = e->getArg(0);
  if (isa<CXXStdInitializerListExpr>(unwrapped(source))) return {name + library_argument(twin, source)};
  if (role_of(twin.program, source->getType()) == Role::number || is_complex(source->getType())) {
    const std::string weak = is_complex(source->getType()) ? complex_tensor(twin, source)
                                                           : cat("gl_::tensor(", expression(twin, source).text, ')');
    const StringRef made = graph_name(twin.program, e->getType());
    return {made == "Tensor" ? weak : cat(made == "Element" ? "gl_::as_element" : name, '(', weak, ')')};
  }
  if (graph_name(twin.program, source->getType()) == "Variable") return {cat(name, '(', as_tensor(twin, source), ')')};
  if (source->getType()->isArithmeticType()) return {library_argument(twin, source)};
  // The constructor from `std::complex` also takes any class that looks like one.
  if (twin.program.is_tensor(e->getType()) && user_class(twin.program, source->getType()) != nullptr &&
      !twin.program.is_tensor(source->getType())) {
    return twin.refuse(e, Refusal::odd_conversion, spelt_type(twin, e->getType()));
  }
  if (is_expiring(twin, source) && graph_name(twin.program, source->getType()) == "Tensor") {
    return {cat(name, '(', moved(twin, source), ".object)")};
  }
  if (is_expiring(twin, source) && unwrapped(source)->isLValue()) {
    return {cat(name, "(::std::move(", expression(twin, source).text, "))")};
  }
  const std::optional<Code> chosen = conditional_value(twin, source);
  return {cat(name, '(', chosen ? chosen->text : expression(twin, source).text, ')')};
}

/// The constructor that Clang picked says whether another `optional` is unwrapped, or becomes the value.
Code make_optional(Twin& twin, const CXXConstructExpr* e) {
  const QualType type = e->getType();
  const Expr* source = e->getArg(0);
  const TemplateArgumentList* deduced = e->getConstructor()->getTemplateSpecializationArgs();
  if (deduced == nullptr) return {held(twin, unwrapped(source), type), true};
  if (!twin.context.hasSameUnqualifiedType(deduced->get(0).getAsType().getNonReferenceType(), source->getType())) {
    return {converted_optional(twin, source, type), true};
  }
  return from_parts(twin, type, {source});
}

std::optional<Code> make_carrier(Twin& twin, const CXXConstructExpr* e) {
  const QualType type = e->getType();
  const CXXConstructorDecl* constructor = e->getConstructor();
  const llvm::ArrayRef<const Expr*> arguments = written_arguments(e);
  if (constructor->isCopyOrMoveConstructor()) return Code{converted(twin, arguments.front(), type), true};
  if (twin.program.in_user_code(constructor) && (constructor->isUserProvided() || !arguments.empty()) &&
      !type->isArrayType()) {
    if (!require_copyable(twin, type, twin.position.place)) return Code{};
    return on_own_line(twin, e, [&] { return constructor_call(twin, constructor, {e->getArgs(), e->getNumArgs()}); });
  }
  if (arguments.empty()) return Aggregate::default_value(twin, type);

  const StringRef name = std_name(type);
  const QualType first = arguments.front()->getType();
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(unwrapped(arguments.front()));
  if (list != nullptr && (name == "vector" || name == "deque")) return from_parts(twin, type, list_elements(list));
  if (name == "vector") {
    if (arguments.size() > 2 || !first->isIntegerType() || !require_copyable(twin, type, twin.position.place))
      return std::nullopt;
    const QualType element = part_types(twin.program, type).front();
    if (arguments.size() == 1) {
      const auto is_users = [&](QualType part) { return user_class(twin.program, part) != nullptr; };
      if (!any_part(twin.program, element, is_users)) return std::nullopt;
      const std::string count = plain(twin, arguments[0]);
      return Code{
          cat("gl_::generated(", count, ", [&] { return ", Aggregate::default_value(twin, element).text, "; })"), true};
    }
    const std::string count = plain(twin, arguments[0]);
    return Code{cat("gl_::repeated(", count, ", ", converted(twin, arguments[1], element), ')'), true};
  }
  if (!llvm::is_contained({"tuple", "pair", "optional"}, name) ||
      llvm::is_contained({"in_place_t", "piecewise_construct_t", "allocator_arg_t"}, std_name(first)))
    return std::nullopt;
  if (name == "optional") return make_optional(twin, e);
  const bool takes_parts =
      arguments.size() == part_types(twin.program, type).size() && (arguments.size() > 1 || std_name(first) != "tuple");
  if (takes_parts) return from_parts(twin, type, arguments);
  if (!llvm::is_contained({"tuple", "pair"}, std_name(first))) return std::nullopt;
  return Code{converted(twin, arguments.front(), type), true};
}

std::optional<Code> construction_form(Twin& twin, const CXXConstructExpr* e) {
  const Role role = role_of(twin.program, e->getType());
  if (role == Role::tensor) return make_tensor(twin, e);
  if (std::optional<Code> code = library_type_construction(twin, e, written_arguments(e))) return code;
  if (is_function_object(e->getType()))
    return Code{make_function_object(twin, e->getType(), e->getNumArgs() > 0 ? e->getArg(0) : nullptr), true};
  if (role == Role::closure && e->getNumArgs() == 1 && !is_lambda_owner(twin.program, e->getType()))
    return expression(twin, e->getArg(0));
  if (std_name(e->getType()) == "shared_ptr" && e->getNumArgs() == 1 &&
      std_name(e->getArg(0)->getType()) == "shared_ptr") {
    const Expr* source = e->getArg(0);
    return Code{cat(value_type_name(twin, e->getType()), '(',
                    is_expiring(twin, source) ? moved(twin, source) + ".object" : plain(twin, source), ')')};
  }
  return role == Role::carrier ? make_carrier(twin, e) : std::nullopt;
}

Code construct(Twin& twin, const CXXConstructExpr* e) {
  const bool is_users = twin.program.in_user_code(e->getConstructor());
  if (const std::optional<Code> code = construction_form(twin, e)) {
    if (!is_users && !code->text.empty()) require_converted(twin, e, e->getConstructor(), code->text);
    return *code;
  }
  if (is_users) return Aggregate::refuse_constructor(twin, e->getType());
  return library_construction(twin, e, written_arguments(e));
}

Code zero(Twin& twin, QualType type) {
  if (type->isVoidType()) return {"void()"};
  if (role_of(twin.program, type) == Role::carrier) return Aggregate::default_value(twin, type);
  return {cat("gl_::Type<", value_type_name(twin, type), ">()")};
}

}  // namespace

llvm::ArrayRef<const Expr*> list_elements(const CXXStdInitializerListExpr* list) {
  const auto* array = cast<InitListExpr>(unwrapped(list->getSubExpr()));
  return {array->getInits(), array->getNumInits()};
}

std::string member_value(Twin& twin, QualType type, const Expr* initial) {
  if (is_scoped(twin.program, type)) return scoped_part(twin, type, initial);
  if (is_owner(type)) return twin.refuse(twin.position.place, Refusal::made_unique_ptr).text;
  if (initial == nullptr) return Aggregate::default_value(twin, type).text;
  if (!type->isReferenceType()) return held(twin, initial, type);
  if (unwrapped(initial)->isPRValue()) {
    twin.refuse(initial, Refusal::reference_member_to_temporary);
  }
  return cat("gl_::Referent<", type_name(twin, type.getNonReferenceType()), ">{", expression(twin, initial).text, '}');
}

std::string aggregate_parts(Twin& twin, QualType type, const Expr* initial) {
  return Aggregate(twin).parts(type, initial);
}

std::string held_list(Twin& twin, const CXXStdInitializerListExpr* list) {
  const Expr* array = unwrapped(list->getSubExpr());
  return Aggregate(twin).build(array->getType(), array).text;
}

Code from_parts(Twin& twin, QualType type, llvm::ArrayRef<const Expr*> parts) {
  if (!require_copyable(twin, type, twin.position.place)) return {};
  const std::vector<QualType> types = part_types(twin.program, type);
  const std::string name = value_type_name(twin, type);
  // A tuple's constructor takes references, and copies or converts only when all its arguments have run.
  bool is_order_seen = false;
  for (std::size_t i = 0; llvm::is_contained({"pair", "tuple"}, std_name(type)) && i < parts.size(); ++i) {
    is_order_seen = is_order_seen || may_convert_by_own_code(twin, parts[i]->getType(), types[i]) ||
                    (i > 0 && (may_have_effects(twin, parts[i]) || parts[i]->HasSideEffects(twin.context, false)));
  }
  if (is_order_seen) {
    return {with_operands(twin, parts, [&](Expressions values) { return assembling(twin, type, values); }), true};
  }
  if (parts.size() > kMaxStagedElements) {
    std::vector<std::string> known;
    for (const Expr* part : parts) known.push_back(library_argument(twin, part));
    return {cat(name, '{', commas(known), '}')};
  }
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += ", " + converted(twin, parts[i], types[std::min(i, types.size() - 1)]);
  }
  return {cat("gl_::Held<", name, ">{gl_::parts", text, '}'), true};
}

std::optional<Code> construction(Twin& twin, const Expr* e) {
  if (const auto* made = dyn_cast<CXXConstructExpr>(e)) return construct(twin, made);
  if (const auto* base = dyn_cast<CXXInheritedCtorInitExpr>(e)) return inherited_constructor_call(twin, base);
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(e)) return zero(twin, e->getType());
  if (const auto* copy = dyn_cast<ArrayInitLoopExpr>(e))
    return Code{converted(twin, copy->getCommonExpr()->getSourceExpr(), e->getType()), true};
  if (isa<CXXStdInitializerListExpr>(e)) {
    return twin.refuse(e, Refusal::kept_initializer_list);
  }
  const auto* list = dyn_cast<InitListExpr>(e);
  if (list != nullptr && (list->isTransparent() || (list->getType()->isScalarType() && list->getNumInits() == 1))) {
    return expression(twin, list->getInit(0));
  }
  if (list != nullptr && role_of(twin.program, e->getType()) != Role::carrier && list->getNumInits() == 0) {
    return zero(twin, e->getType());
  }
  if (list != nullptr && list->isStringLiteralInit()) return expression(twin, list->getInit(0));
  if (list != nullptr || isa<CXXParenListInitExpr>(e)) return Aggregate(twin).build(e->getType(), e);
  return std::nullopt;
}

}  // namespace graphlift::rules
