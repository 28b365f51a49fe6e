// Runs the operation on byte offsets in place of values, and gives up at any construct that could do more than copy.
#include "analysis/memberwise.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/Sequence.h>

#include <deque>
#include <map>
#include <set>

#include "analysis/operands.h"
#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;

/// A whole number, or the address or the contents of a part of one of the two objects.
struct Value {
  enum class Kind : std::uint8_t { unknown, other, number, in_target, in_source, copied };
  Kind kind = Kind::unknown;  ///< `other` is a value that was computed without effects.
  std::int64_t number = 0;    ///< Or the offset.

  explicit operator bool() const { return kind != Kind::unknown; }
  bool is_address() const { return kind == Kind::in_target || kind == Kind::in_source; }
  Value plus(std::int64_t more) const { return is_address() ? Value{kind, number + more} : Value(); }
  bool operator==(const Value&) const = default;
};
using Kind = Value::Kind;

constexpr Value kOther{Kind::other};
constexpr int kMaxSteps = 50'000;
constexpr int kMaxDepth = 16;

bool is_copy_operation(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) return constructor->isCopyOrMoveConstructor();
  return method != nullptr && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
}

class Interpreter {
 public:
  Interpreter(const Program& program, bool is_move)
      : program_(program), context_(program.context()), is_move_(is_move) {}

  bool copies_all(const CXXMethodDecl* method) {
    const Value target{Kind::in_target};
    const Value result = call(method, target, {{Kind::in_source}});
    const bool gives_object =
        isa<CXXConstructorDecl>(method) || (method->getReturnType()->isReferenceType() && result == target);
    return result && gives_object && is_copied(method->getFunctionObjectParameterType(), 0);
  }

 private:
  struct Frame {
    Value self;
    llvm::DenseMap<const ValueDecl*, Value> variables{};
    std::optional<Value> result = {};
  };

  std::int64_t size_of(QualType type) const { return context_.getTypeSizeInChars(type).getQuantity(); }
  std::int64_t offset_of(const ValueDecl* field) const {
    return context_.toCharUnitsFromBits(static_cast<std::int64_t>(context_.getFieldOffset(field))).getQuantity();
  }
  std::int64_t offset_of(const CXXRecordDecl* base, const CXXRecordDecl* derived) const {
    return context_.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
  }

  bool is_copied(QualType type, std::int64_t offset) const {
    if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
      const QualType element = array->getElementType();
      return llvm::all_of(llvm::seq<std::int64_t>(0, static_cast<std::int64_t>(array->getZExtSize())),
                          [&](std::int64_t i) { return is_copied(element, offset + i * size_of(element)); });
    }
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record == nullptr) return !type->isReferenceType() && copied_.contains(offset);
    if (record->isUnion()) return !record->field_empty() && is_copied(record->field_begin()->getType(), offset);
    return llvm::all_of(record->bases(),
                        [&](const CXXBaseSpecifier& base) {
                          return is_copied(base.getType(),
                                           offset + offset_of(base.getType()->getAsCXXRecordDecl(), record));
                        }) &&
           llvm::all_of(record->fields(),
                        [&](const FieldDecl* field) { return is_copied(field->getType(), offset + offset_of(field)); });
  }

  Value store(Value to, Value value, std::int64_t size) {
    if (to.kind != Kind::in_target || !value || size > kMaxSteps) return {};
    for (std::int64_t byte = to.number; byte < to.number + size; ++byte) {
      if (value == Value{Kind::copied, to.number}) {
        copied_.insert(byte);
      } else {
        copied_.erase(byte);
      }
    }
    return to;
  }

  static Value load(Value from) { return from.kind == Kind::in_source ? Value{Kind::copied, from.number} : Value(); }

  Value call(const FunctionDecl* function, Value self, llvm::ArrayRef<Value> arguments) {
    if (!function->hasBody() && function->isImplicitlyInstantiable() && program_.sema() != nullptr) {
      program_.sema()->InstantiateFunctionDefinition(function->getLocation(), const_cast<FunctionDecl*>(function),
                                                     /*Recursive=*/true);
    }
    function = representative(function);
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (function->getBody() == nullptr || (method != nullptr && method->isVirtual()) || frames_.size() == kMaxDepth ||
        arguments.size() != function->getNumParams()) {
      return {};
    }
    Frame& frame = frames_.emplace_back(Frame{self});
    for (const auto& [parameter, argument] : llvm::zip(function->parameters(), arguments))
      frame.variables[parameter] = argument;
    const auto* constructor = dyn_cast<CXXConstructorDecl>(function);
    const auto initialises = [&](const CXXCtorInitializer* each) { return initialise(each, constructor->getParent()); };
    const bool is_plain =
        (constructor == nullptr || llvm::all_of(constructor->inits(), initialises)) && run(function->getBody());
    const Value result = is_plain ? frame.result.value_or(kOther) : Value();
    frames_.pop_back();
    return result;
  }

  bool initialise(const CXXCtorInitializer* initialiser, const CXXRecordDecl* record) {
    Value place = frames_.back().self;
    if (initialiser->isBaseInitializer())
      place = place.plus(offset_of(initialiser->getBaseClass()->getAsCXXRecordDecl(), record));
    if (initialiser->isMemberInitializer()) place = place.plus(offset_of(initialiser->getMember()));
    if (initialiser->isIndirectMemberInitializer()) place = place.plus(offset_of(initialiser->getIndirectMember()));
    return initialise(place, initialiser->getInit());
  }

  bool initialise(Value place, const Expr* initial) {
    initial = initial->IgnoreParens();
    if (const auto* full = dyn_cast<FullExpr>(initial)) return initialise(place, full->getSubExpr());
    if (const auto* own = dyn_cast<CXXDefaultInitExpr>(initial)) return initialise(place, own->getExpr());
    if (const auto* made = dyn_cast<CXXConstructExpr>(initial)) {
      if (made->getNumArgs() == 0 && (made->getType()->isArrayType() || made->getConstructor()->isTrivial())) {
        return !has_own_initialisation(made->getConstructor());
      }
      return static_cast<bool>(operation(made->getConstructor(), place, {made->getArgs(), made->getNumArgs()}));
    }
    const auto* list = dyn_cast<InitListExpr>(initial);
    if (list == nullptr) return initial->isPRValue() && store(place, value(initial), size_of(initial->getType()));
    if (list->getType()->isRecordType() && !list->isTransparent()) return !list->HasSideEffects(context_);
    std::int64_t offset = 0;
    return llvm::all_of(list->inits(), [&](const Expr* element) {
      return initialise(place.plus(std::exchange(offset, offset + size_of(element->getType()))), element);
    });
  }

  /// Whether making an element of an array does more than give it values.
  bool has_own_initialisation(const CXXConstructorDecl* constructor) {
    if (constructor->isTrivial() || !program_.in_user_code(constructor)) return false;
    const std::set<std::int64_t> before = copied_;
    const bool is_plain = static_cast<bool>(call(constructor, {Kind::in_target}, {}));
    copied_ = before;
    return !is_plain;
  }

  /// A call of a constructor or a method on `self`.
  Value operation(const CXXMethodDecl* method, Value self, llvm::ArrayRef<const Expr*> operands) {
    std::vector<Value> arguments;
    for (const Expr* operand : operands) arguments.push_back(value(operand));
    if (!self || llvm::is_contained(arguments, Value())) return {};
    const QualType type = type_of(method->getParent());
    const bool is_own = program_.in_user_code(method);
    // The members of a class have their own operations judged where the class is.
    if (is_copy_operation(method) && (!is_own || method->isDefaulted())) {
      const bool is_alike = operands[0]->isXValue() == is_move_ || type.isTriviallyCopyableType(context_);
      return is_alike ? store(self, load(arguments[0]), size_of(type)) : Value();
    }
    if (is_own) return call(method, self, arguments);
    if (isa<CXXConstructorDecl>(method) && arguments.empty()) return store(self, kOther, size_of(type));
    if (standard_class(type) != "array" || method->getOverloadedOperator() != OO_Subscript) return {};
    return arguments[0].kind == Kind::number
               ? self.plus(arguments[0].number * size_of(method->getReturnType().getNonReferenceType()))
               : Value();
  }

  Value value_of_call(const CallExpr* e) {
    const FunctionDecl* callee = e->getDirectCallee();
    if (callee == nullptr) return {};
    const Operands operands(e);
    if (operands.object != nullptr)
      return operation(cast<CXXMethodDecl>(callee), value(operands.object), operands.arguments);
    std::vector<Value> arguments;
    for (const Expr* operand : operands.arguments) arguments.push_back(value(operand));
    if (llvm::is_contained(arguments, Value())) return {};
    if (e->isCallToStdMove()) return arguments[0];
    if (callee->getMemoryFunctionKind() == Builtin::BImemcpy && arguments[2].kind == Kind::number) {
      return store(arguments[0], load(arguments[1]), arguments[2].number);
    }
    if (callee->isInStdNamespace() && callee->getNameAsString() == "copy" && arguments.size() == 3 &&
        e->getType()->isPointerType() && e->getType()->getPointeeType()->isArithmeticType() &&
        arguments[0].kind == arguments[1].kind &&
        context_.hasSameUnqualifiedType(e->getType()->getPointeeType(), e->getArg(0)->getType()->getPointeeType())) {
      return store(arguments[2], load(arguments[0]), arguments[1].number - arguments[0].number) ? kOther : Value();
    }
    return program_.in_user_code(callee) ? call(callee, {}, arguments) : Value();
  }

  Value value_of_operator(const BinaryOperator* e) {
    const Value left = value(e->getLHS()), right = value(e->getRHS());
    if (e->getOpcode() == BO_Assign) return store(left, right, size_of(e->getType()));
    if (e->isEqualityOp() && left.is_address() && right.is_address() && left.kind != right.kind) {
      // A copy of an object onto itself changes nothing either way.
      return {Kind::number, e->getOpcode() == BO_NE};
    }
    if (right.kind != Kind::number) return {};
    if (e->getOpcode() == BO_Add && e->getType()->isPointerType())
      return left.plus(right.number * size_of(e->getType()->getPointeeType()));
    if (left.kind != Kind::number || std::max(std::abs(left.number), std::abs(right.number)) > kMaxSteps) return {};
    const std::int64_t a = left.number, b = right.number;
    const std::map<BinaryOperatorKind, std::int64_t> results{{BO_Add, a + b}, {BO_Mul, a * b}, {BO_LT, a < b},
                                                             {BO_LE, a <= b}, {BO_NE, a != b}, {BO_EQ, a == b}};
    const auto result = results.find(e->getOpcode());
    return result != results.end() ? Value{Kind::number, result->second} : Value();
  }

  Value value_of_cast(const CastExpr* e) {
    Value operand = value(e->getSubExpr());
    switch (e->getCastKind()) {
      case CK_LValueToRValue:
        if (operand.kind == Kind::copied) return operand;
        return isa<DeclRefExpr>(e->getSubExpr()->IgnoreParens()) && !operand.is_address() ? operand : load(operand);
      case CK_DerivedToBase:
      case CK_UncheckedDerivedToBase: {
        const QualType from = e->getSubExpr()->getType();
        const CXXRecordDecl* derived =
            from->isPointerType() ? from->getPointeeCXXRecordDecl() : from->getAsCXXRecordDecl();
        for (const CXXBaseSpecifier* step : e->path()) {
          const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
          operand = operand.plus(offset_of(base, std::exchange(derived, base)));
        }
        return operand;
      }
      case CK_NoOp:
      case CK_ArrayToPointerDecay:
      case CK_BitCast:
      case CK_ToVoid:
        return operand;
      default:
        return e->getCastKind() == CK_IntegralCast && operand.kind == Kind::number && operand.number >= 0 ? operand
                                                                                                          : Value();
    }
  }

  /// For a glvalue its address; but a temporary, and a variable that is no reference, stand for their values.
  Value value(const Expr* e) {
    e = e->IgnoreParens();
    if (++steps_ > kMaxSteps) return {};
    Frame& frame = frames_.back();
    Expr::EvalResult constant;
    if (isa<ImplicitValueInitExpr>(e)) return kOther;
    if (e->isPRValue() && e->getType()->isScalarType() && e->EvaluateAsRValue(constant, context_) &&
        !constant.HasSideEffects) {
      return constant.Val.isInt() ? Value{Kind::number, constant.Val.getInt().getExtValue()} : kOther;
    }
    if (isa<CXXThisExpr>(e)) return frame.self;
    if (const auto* name = dyn_cast<DeclRefExpr>(e)) return frame.variables.lookup(name->getDecl());
    if (const auto* full = dyn_cast<FullExpr>(e)) return value(full->getSubExpr());
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(e)) return value(argument->getExpr());
    if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(e)) {
      const Value held = value(made->getSubExpr());
      return held.kind == Kind::copied ? held : Value();
    }
    if (const auto* cast = dyn_cast<CastExpr>(e)) return value_of_cast(cast);
    if (const auto* binary = dyn_cast<BinaryOperator>(e)) return value_of_operator(binary);
    if (const auto* invocation = dyn_cast<CallExpr>(e)) return value_of_call(invocation);
    if (const auto* member = dyn_cast<MemberExpr>(e)) {
      const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
      const bool is_plain = field != nullptr && !field->isBitField() && !field->getType()->isReferenceType();
      return is_plain ? value(member->getBase()).plus(offset_of(field)) : Value();
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(e)) {
      const Value index = value(element->getIdx());
      return index.kind == Kind::number ? value(element->getBase()).plus(index.number * size_of(e->getType()))
                                        : Value();
    }
    const auto* unary = dyn_cast<UnaryOperator>(e);
    if (unary == nullptr) return {};
    const Value operand = value(unary->getSubExpr());
    if (unary->getOpcode() == UO_AddrOf || unary->getOpcode() == UO_Deref) return operand.plus(0);
    const auto* counter = dyn_cast<DeclRefExpr>(unary->getSubExpr());
    if (!unary->isIncrementOp() || counter == nullptr || operand.kind != Kind::number ||
        counter->getDecl()->getType()->isReferenceType())
      return {};
    ++frame.variables[counter->getDecl()].number;
    return kOther;
  }

  bool run(const Stmt* s) {
    Frame& frame = frames_.back();
    if (s == nullptr || isa<NullStmt>(s) || frame.result) return true;
    if (const auto* e = dyn_cast<Expr>(s)) return static_cast<bool>(value(e));
    if (const auto* block = dyn_cast<CompoundStmt>(s))
      return llvm::all_of(block->body(), [&](const Stmt* each) { return run(each); });
    if (const auto* exit = dyn_cast<ReturnStmt>(s)) {
      frame.result = exit->getRetValue() != nullptr ? value(exit->getRetValue()) : kOther;
      return static_cast<bool>(*frame.result);
    }
    if (const auto* declared = dyn_cast<DeclStmt>(s)) {
      const auto* variable = declared->isSingleDecl() ? dyn_cast<VarDecl>(declared->getSingleDecl()) : nullptr;
      if (variable == nullptr || !variable->hasLocalStorage() || !variable->hasInit()) return false;
      const Value initial = value(variable->getInit());
      return (frame.variables[variable] = initial).kind == Kind::number;
    }
    if (const auto* branch = dyn_cast<IfStmt>(s);
        branch != nullptr && !branch->hasInitStorage() && !branch->isConsteval()) {
      const Value condition = value(branch->getCond());
      return condition.kind == Kind::number && run(condition.number != 0 ? branch->getThen() : branch->getElse());
    }
    const auto* loop = dyn_cast<ForStmt>(s);
    if (loop == nullptr || loop->getCond() == nullptr || !run(loop->getInit())) return false;
    while (!frame.result) {
      const Value condition = value(loop->getCond());
      if (condition == Value{Kind::number, 0}) break;
      if (condition.kind != Kind::number || !run(loop->getBody()) || !run(loop->getInc())) return false;
    }
    return true;
  }

  const Program& program_;
  ASTContext& context_;
  bool is_move_;
  std::deque<Frame> frames_;
  std::set<std::int64_t> copied_;  ///< The bytes of the target that hold those of the source.
  int steps_ = 0;
};

}  // namespace

bool is_memberwise(const Program& program, const FunctionDecl* function) {
  if (!is_copy_operation(function) || !function->isUserProvided() || !program.in_user_code(function)) return false;
  const auto* method = cast<CXXMethodDecl>(function);
  const QualType source = method->getParamDecl(0)->getType();
  if (!source->isReferenceType() || method->getParent()->getNumVBases() > 0 || method->getNumParams() > 1) return false;
  // An editor has not read or instantiated every body, and must not refuse what the build accepts.
  if (program.sema() == nullptr && !method->hasBody() &&
      (program.is_skipped(method) || method->isImplicitlyInstantiable()))
    return true;
  return Interpreter(program, source->isRValueReferenceType()).copies_all(method);
}

}  // namespace graphlift
