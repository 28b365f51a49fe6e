#include "rules/objects/constructors.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/call_graph.h"
#include "analysis/clang_versions.h"
#include "analysis/walk.h"
#include "rules/expressions/calls.h"
#include "rules/functions.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/fields.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// An abstract base, or one that only forbids copies, with no state and no constructor of its own, which is made as C++
/// would make it.
bool is_interface(const Program& program, const CXXBaseSpecifier& base) {
  const CXXRecordDecl* record = base.getType()->getAsCXXRecordDecl();
  const auto is_bare = [](const CXXRecordDecl* each) {
    return each->field_empty() && llvm::none_of(each->ctors(), [](const auto* own) { return own->isUserProvided(); });
  };
  if (record == nullptr) return false;
  const bool only_forbids = is_scoped(program, base.getType()) && own_destructor(record) == nullptr &&
                            !has_scoped_parts(program, base.getType());
  return (record->isAbstract() || only_forbids) && is_bare(record) && record->forallBases(is_bare);
}

/// The constructor from parts can list only the elements of a plain array. Any other's are made empty and then copied.
bool would_construct_elements(const Twin& twin, const CXXRecordDecl* record) {
  if (record->isLocalClass() != nullptr || record->isAggregate()) return false;
  const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
  const auto runs_own_code = [&](QualType part) {
    const CXXRecordDecl* own = user_class(twin.program, part);
    return own != nullptr && own->hasDefinition() && own->hasUserProvidedDefaultConstructor();
  };
  const auto is_unlisted = [&](const auto& fields) {
    const auto& [field, written] = fields;
    const ConstantArrayType* array = twin.context.getAsConstantArrayType(written->getType());
    return field->getType()->isArrayType() && (array == nullptr || array->getElementType()->isArrayType()) &&
           any_part(twin.program, field->getType(), {.pointers = false}, runs_own_code);
  };
  return llvm::any_of(llvm::zip(record->fields(), (pattern != nullptr ? pattern : record)->fields()), is_unlisted);
}

/// Gives the class a constructor from its parts, which fits better than any template of its own. A local class needs
/// none, since twins declare it again, bare.
bool add_built_constructor(Twin& twin, const CXXRecordDecl* record) {
  if (record->isLocalClass() != nullptr || record->isAggregate()) return true;
  if (const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern()) record = pattern;
  std::vector<std::string> initialisers;
  std::string body;
  const auto part = [&] { return cat("::std::get<", initialisers.size(), ">(::std::move(gl_parts))"); };
  for (const CXXBaseSpecifier& base : record->bases()) {
    if (base.isPackExpansion()) return false;
    if (!base.getType()->isDependentType() && is_interface(twin.program, base)) continue;
    initialisers.push_back(cat(base.getType().getAsString(twin.context.getPrintingPolicy()), '(', part(), ')'));
  }
  for (const FieldDecl* field : tracked_fields(record)) {
    // Elements that were made empty first would run their own default constructor, unconverted.
    if (const ConstantArrayType* array = twin.context.getAsConstantArrayType(field->getType());
        array != nullptr && !array->getElementType()->isScalarType() && !array->getElementType()->isArrayType()) {
      std::vector<std::string> elements;
      while (elements.size() < array->getZExtSize()) elements.push_back(cat(part(), '[', elements.size(), ']'));
      initialisers.push_back(cat(field->getName(), '{', commas(elements), '}'));
      continue;
    }
    if (field->getType()->isArrayType()) body += cat("gl_::copy_plain(this->", field->getName(), ", ", part(), "); ");
    initialisers.push_back(
        cat(field->getName(), '(', field->getType()->isArrayType() ? "" : cat("gl_::as_member(", part(), ')'), ')'));
  }
  const StringRef name = record->getName();
  return !name.empty() &&
         twin.unit.edits.insert(record->getBraceRange().getEnd(),
                                cat(" public: using gl_built = void; ",
                                    record->hasUserDeclaredConstructor()
                                        ? ""
                                        : cat("GRAPH_BEGIN_TWINS ", name, "() = default; GRAPH_RESTORE_WARNINGS "),
                                    "template <gl_::IsBuilt gl_Tag, class... gl_Parts> ", name,
                                    "(gl_Tag, [[maybe_unused]] ::std::tuple<gl_Parts...>&& gl_parts) ",
                                    initialisers.empty() ? "" : ": ", commas(initialisers), " { ", body, "} "),
                                Edits::Role::constructor);
}

class Parts {
 public:
  explicit Parts(Twin& owner) : twin_(owner) {}

  void add(QualType type, const CXXCtorInitializer* initialiser, const FieldDecl* field) {
    const Expr* initial = initialiser != nullptr ? initialiser->getInit() : nullptr;
    if (initial != nullptr && (type->isPointerType() || type->isReferenceType()) && mentions_this(initial)) {
      twin_.refuse(initial, Refusal::member_into_own_object);
    }
    if (const CXXRecordDecl* base = field == nullptr ? type->getAsCXXRecordDecl() : nullptr;
        base && base->isAbstract()) {
      twin_.refuse(twin_.position.place, Refusal::abstract_base);
    }
    const std::string name = cat("gl_part", count_++);
    if (initialiser != nullptr && initialiser->isWritten())
      text += start_traced_line(twin_, initialiser->getSourceLocation());
    text += cat(" auto ", name, " = ", member_value(twin_, type, initial), ';');
    names += ", " + name;
    if (field == nullptr && StringRef(text).rsplit(name + " = ").second.starts_with("gl_::Rebuilt")) {
      twin_.refuse(twin_.position.place, Refusal::copied_scoped_object, spelt_type(twin_, type));
    }
    if (field != nullptr)
      twin_.locals.member_parts[field] =
          is_scoped(twin_.program, type) ? cat("gl_::original_of(", name, ')') : name + ".object";
  }

  std::string text, names;

 private:
  bool mentions_this(const Expr* e) const {
    bool found = false;
    walk(e, twin_.context, [&](const Stmt* node, SourceLocation /*at*/) { found = found || isa<CXXThisExpr>(node); });
    return found;
  }

  Twin& twin_;
  int count_ = 0;
};

bool is_dependent_base(const CXXRecordDecl* record, const CXXBaseSpecifier& base) {
  const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
  return pattern != nullptr && llvm::any_of(pattern->bases(), [&](const CXXBaseSpecifier& written) {
           return written.getBeginLoc() == base.getBeginLoc() && written.getType()->isDependentType();
         });
}

Parts parts_of(Twin& twin, const CXXConstructorDecl* constructor) {
  const auto find = [&](const auto& matches) -> const CXXCtorInitializer* {
    const auto found = llvm::find_if(constructor->inits(), matches);
    return found != constructor->init_end() ? *found : nullptr;
  };
  const llvm::SaveAndRestore initialising(twin.position.is_initialising, true);
  Parts parts(twin);
  for (const CXXBaseSpecifier& base : constructor->getParent()->bases()) {
    if (is_interface(twin.program, base) && !is_dependent_base(constructor->getParent(), base)) continue;
    const auto is_own = [&](const CXXCtorInitializer* each) {
      return each->isBaseInitializer() &&
             twin.context.hasSameUnqualifiedType({each->getBaseClass(), 0}, base.getType());
    };
    parts.add(base.getType(), find(is_own), nullptr);
  }
  for (const CXXCtorInitializer* each : constructor->inits()) {
    if (each->isAnyMemberInitializer() && tracked_namesake(each->getAnyMember()) == nullptr)
      twin.refuse(each->getSourceLocation(), Refusal::later_union_member);
  }
  for (const FieldDecl* field : tracked_fields(constructor->getParent())) {
    const auto is_own = [&](const CXXCtorInitializer* each) {
      return each->isAnyMemberInitializer() && tracked_namesake(each->getAnyMember()) == field;
    };
    parts.add(field->getType(), find(is_own), field);
  }
  twin.locals.member_parts.clear();
  return parts;
}

std::string made_type(Twin& twin, QualType type) {
  return cat(is_scoped(twin.program, type) ? "gl_::Scoped<" : "gl_::Held<", type_name(twin, type), '>');
}

/// A constructor's twin takes this first, so that a template can deduce a local class from it.
std::string null_of(Twin& twin, QualType type) {
  return cat("static_cast<", value_type_name(twin, type), "*>(nullptr)");
}

}  // namespace

Code constructor_call(Twin& twin, const CXXConstructorDecl* constructor, llvm::ArrayRef<const Expr*> arguments) {
  const QualType type = type_of(constructor->getParent());
  if ((!constructor->hasBody() && !twin.program.has_twin(constructor)) || constructor->isVariadic()) {
    return twin.refuse(twin.position.place, Refusal::odd_constructor, describe(constructor));
  }
  std::vector<std::string> texts{null_of(twin, type)};
  for (const auto& [argument, parameter] : llvm::zip(arguments, constructor->parameters())) {
    texts.push_back(twin_argument(twin, argument, parameter->getType()));
  }
  return {cat(twin.unit.twin_name(constructor), '(', commas(texts), ')'), true};
}

Code inherited_constructor_call(Twin& twin, const CXXInheritedCtorInitExpr* e) {
  const CXXConstructorDecl* inherited = e->getConstructor();
  const CXXRecordDecl* base = e->getType()->getAsCXXRecordDecl();
  if (!twin.program.has_twin(inherited)) return twin.refuse(e, Refusal::odd_constructor, describe(inherited));
  std::vector<std::string> arguments = forwarded(signature_of(twin, twin.function).parameters);
  arguments.insert(arguments.begin(), null_of(twin, type_of(base)));
  return {cat(twin.unit.twin_name(inherited), '(', commas(arguments), ')'), true};
}

Signature constructor_signature(Twin& twin, const CXXConstructorDecl* constructor) {
  const QualType type = type_of(constructor->getParent());
  Signature signature{made_type(twin, type), signature_of(twin, constructor).parameters};
  signature.parameters.insert(signature.parameters.begin(), type_name(twin, type) + "* gl_class");
  if (constructor->getParent()->isAbstract()) {
    twin.refuse(constructor->getLocation(), Refusal::abstract_base);
  } else if (require_walkable(twin, type, constructor->getLocation())) {
    require_fields(twin, type, constructor->getLocation());
  }
  return signature;
}

std::string constructor_body(Twin& twin, const CXXConstructorDecl* constructor) {
  const CXXRecordDecl* record = constructor->getParent();
  const QualType type = type_of(record);
  const std::string name = type_name(twin, type), result = made_type(twin, type);
  const bool scoped = is_scoped(twin.program, type), has_members = has_scoped_parts(twin.program, type);
  std::string text = prologue_of(twin, constructor);
  const auto body = [&] {
    const std::string hand_over = !has_members ? ""
                                               : cat("gl_members.hand_over(gl_self, [](", name, "& gl_object) { ",
                                                     destruction_of_parts(twin, record, "gl_object"), "}); ");
    return cat("[&](", name, "& gl_self) { ", hand_over, "gl_frame.run(", code_lambda(twin, constructor->getBody()),
               "); }");
  };
  if (constructor->isDelegatingConstructor()) {
    text += cat(" auto gl_made = ", held(twin, (*constructor->init_begin())->getInit(), type), "; ");
    return cat(text, body(), "(gl_made.object); return gl_made; }");
  }
  if (would_construct_elements(twin, record)) {
    twin.refuse(constructor->getLocation(), Refusal::array_of_constructed, spelt_type(twin, type));
  } else if (!add_built_constructor(twin, record)) {
    twin.refuse(constructor->getLocation(), Refusal::constructor_in_macro);
  }
  const Parts parts = parts_of(twin, constructor);
  std::string making = cat(parts.text, " return ", result, '(', scoped ? dismantler(twin, record) : "gl_::built", ", ");
  making += cat(body(), parts.names, ");");
  return cat(text, has_members ? cat(" return ", with_members(making), ';') : making, " }");
}

}  // namespace graphlift::rules
