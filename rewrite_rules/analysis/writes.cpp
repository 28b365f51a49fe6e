#include "analysis/writes.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>

#include "analysis/library/arrays.h"
#include "analysis/library/library_calls.h"
#include "analysis/operands.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

Write::Kind kind_of_assignment(QualType type, const Program& program) {
  const llvm::StringRef name = standard_class(type);
  if (name == "optional") {
    const auto* instance = cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    return kind_of_assignment(instance->getTemplateArgs()[0].getAsType(), program);
  }
  const bool on_host = is_view(type) || type->isMemberPointerType() || name == "basic_string" || name == "unique_ptr" ||
                       api_class(type, program) == "Variable";
  return on_host ? Write::Kind::structure : Write::Kind::value;
}

Write written_out(Write::Kind kind, const Expr* target, const FunctionDecl* function, const Stmt* site,
                  SourceLocation at) {
  return {.kind = kind,
          .place = {},
          .name = name_in(target),
          .function = function,
          .site = site,
          .at = at,
          .field = field_in(target)};
}

const Expr* assigned_by(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node)) return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto* unary = dyn_cast<UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

/// `x`, for the unnamed `x[i]` or `x.at(...)[j]`, which writes into it. Any other expression is its own target.
const Expr* indexed_tensor(const Expr* target, const Program& program) {
  while (!target->isLValue() && program.is_tensor(target->getType())) {
    const auto* call = dyn_cast<CallExpr>(target->IgnoreUnlessSpelledInSource());
    const auto* method = call != nullptr ? dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee()) : nullptr;
    if (method == nullptr || method->isConst() || !program.in_graph_api(method) || !Operands(call).object) break;
    target = Operands(call).object;
  }
  return target;
}

bool is_generated_assignment(const FunctionDecl* function) {
  return function->isDefaulted() && function->getOverloadedOperator() == OO_Equal;
}

const Expr* enclosing_object(const Expr* part) {
  if (const auto* member = dyn_cast<MemberExpr>(part)) return member->getBase();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(part)) return element->getBase();
  if (const auto* unary = dyn_cast<UnaryOperator>(part)) return unary->getSubExpr();
  const Operands operands(part);
  if (operands.object != nullptr) return operands.object;
  return operands.arguments.empty() ? nullptr : operands.arguments.front();
}

}  // namespace

const ValueDecl* name_in(const Expr* expression) {
  const ValueDecl* field = nullptr;
  for (; expression != nullptr; expression = enclosing_object(expression)) {
    expression = expression->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return field != nullptr ? field : name->getDecl();
    if (const auto* member = dyn_cast<MemberExpr>(expression)) field = member->getMemberDecl();
  }
  return field;
}

const FieldDecl* field_in(const Expr* expression) {
  for (; expression != nullptr; expression = enclosing_object(expression)) {
    expression = expression->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    if (const auto* member = dyn_cast<MemberExpr>(expression)) return dyn_cast<FieldDecl>(member->getMemberDecl());
  }
  return nullptr;
}

std::vector<const Call*> Write::calls() const {
  std::vector<const Call*> chain;
  for (const Write* step = this; step->inner != nullptr; step = step->inner) chain.push_back(step->call);
  return chain;
}

const Write& Write::innermost() const {
  const Write* step = this;
  while (step->inner != nullptr) step = step->inner;
  return *step;
}

std::string Write::target() const {
  const VarDecl* root = place.variable();
  const bool root_is_clearer = root != nullptr && root->getIdentifier() != nullptr && !root->isImplicit();
  const ValueDecl* shown = root_is_clearer ? root : name;
  if (shown == nullptr) return "an object";
  return (shown->isInStdNamespace() ? "'std::" : "'") + shown->getNameAsString() + "'";
}

Writes::Writes(const Program& program, Places& places, const Creations& creations)
    : program_(program), places_(places), creations_(creations) {
  const CallGraph& graph = program.call_graph();
  for (const FunctionDecl* function : graph.with_hosted()) find_own(function);
  if (graph.has_host_calls()) {
    for (const FunctionDecl* function : graph.functions()) find_reads(function);
  }
  // Callees come first, so only recursion needs more than one round.
  for (bool changed = true; changed;) {
    changed = false;
    for (const FunctionDecl* function : graph.with_hosted()) {
      for (const Call& call : graph.calls_in(function)) changed |= take_from_callee(call);
    }
  }
}

llvm::ArrayRef<const Write*> Writes::at(const FunctionDecl* function, const Stmt* site) const {
  const auto& by_site = functions_.at(function).by_site;
  const auto found = by_site.find(site);
  return found != by_site.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<const Write*>();
}

std::vector<const Write*> Writes::escaping(Write::Kind kind) const {
  const auto escapes = [&](const Write& write) {
    const FunctionDecl* owner = owning_graph_function(write.function);
    return owner != nullptr && outlives(write.place, owner);
  };
  std::vector<const Write*> found;
  for (const FunctionDecl* function : program_.call_graph().functions()) {
    for (const Write& write : in(function)) {
      if (write.kind != kind || write.is_creation() || !escapes(write)) continue;
      const Write* below = write.inner;
      while (below != nullptr && !escapes(*below)) below = below->inner;
      if (below == nullptr) found.push_back(&write);
    }
  }
  return found;
}

void Writes::find_own(const FunctionDecl* function) {
  functions_.try_emplace(function);
  walk(function, [&](const Stmt* node, SourceLocation at) {
    if (const Expr* target = assigned_by(node)) {
      Write write = written_out(kind_of_assignment(target->getType(), program_), target, function, node, at);
      write.stores_creation = write.kind == Write::Kind::structure && creations_.made_in(function, node);
      const auto* binary = dyn_cast<BinaryOperator>(node);
      write.moves_position =
          is_staged_position(target->getType()) &&
          (binary == nullptr || binary->getOpcode() != BO_Assign || may_lie_in_array(binary->getRHS()));
      add(write, places_.of(target, function));
    }
  });
  for (const Call& call : program_.call_graph().calls_in(function)) {
    if (call.kind != Call::Kind::written || call.callee == nullptr) continue;
    const bool followed = program_.origin(call.callee) == Origin::user;
    if (followed ? is_generated_assignment(call.callee) : behaviour_of(call.callee, program_) == Behaviour::pure) {
      find_in_library_call(call);
    }
  }
}

void Writes::find_in_library_call(const Call& call) {
  const Operands operands(call.site);
  const auto add_write = [&](Write::Kind kind, const Expr* target, const PlaceSet& places) {
    Write write = written_out(kind, target, call.caller, call.site, call.at);
    write.seen_below = is_graph_function(call.callee);
    write.moves_position = target->isGLValue() && (is_staged_position(target->getType()) || is_span(target->getType()));
    write.fills_holder = target == filled_holder(call.site, program_);
    write.stores_creation =
        (write.fills_holder || kind == Write::Kind::structure) && creations_.made_in(call.caller, call.site);
    add(write, places);
  };
  if (operands.object != nullptr && call.callee->getOverloadedOperator() == OO_Call &&
      standard_class(operands.object->getType()) == "function") {
    add_write(Write::Kind::invoked, operands.object, places_.elements_of(operands.object, call.caller));
  }
  for (const auto [operand, part] : written_operands(call.callee, operands, program_)) {
    const Expr* target = indexed_tensor(operand, program_);
    if (part == WrittenOperand::Part::elements) {
      add_write(Write::Kind::value, target, places_.elements_of(target, call.caller));
      continue;
    }
    const bool after_arrow = !target->isGLValue() && target->getType()->isPointerType();
    const QualType type = after_arrow ? target->getType()->getPointeeType() : target->getType();
    // What a graph function in another source does to its argument is checked there.
    Write::Kind kind = Write::Kind::value;
    if (part == WrittenOperand::Part::state) {
      kind = Write::Kind::state;
    } else if (!is_graph_function(call.callee)) {
      kind = part == WrittenOperand::Part::whole ? kind_of_assignment(type, program_) : Write::Kind::structure;
    }
    add_write(kind, target, places_.of(target, call.caller));
  }
}

void Writes::find_reads(const FunctionDecl* function) {
  const auto add_read = [&](const Expr* source, const Stmt* site, SourceLocation at) {
    add(written_out(Write::Kind::read, source, function, site, at), places_.of(source, function));
  };
  walk(function, [&](const Stmt* node, SourceLocation at) {
    if (const auto* load = dyn_cast<CastExpr>(node); load && load->getCastKind() == CK_LValueToRValue) {
      add_read(load->getSubExpr(), node, at);
    } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(node)) {
      add_read(loop->getRangeInit(), node, at);
    }
  });
  for (const Call& call : program_.call_graph().calls_in(function)) {
    if (call.kind != Call::Kind::written || call.callee == nullptr) continue;
    if (program_.origin(call.callee) == Origin::user) continue;
    const Operands operands(call.site);
    if (operands.object != nullptr) add_read(operands.object, call.site, call.at);
    const std::optional<unsigned> hosted = host_function_position(call.callee, program_);
    for (const auto [index, argument] : llvm::enumerate(operands.arguments)) {
      if (argument->isGLValue() && index != hosted) add_read(argument, call.site, call.at);
    }
  }
}

bool Writes::take_from_callee(const Call& call) {
  const auto callee = functions_.find(call.callee);
  if (callee == functions_.end() || call.kind == Call::Kind::lambda) return false;
  const std::vector<const Write*>& outward = callee->second.outward;
  const std::size_t first = taken_.lookup(&call);
  const std::size_t end = outward.size();
  for (std::size_t index = first; index < end; ++index) {
    const Write& inner = *outward[index];
    const bool on_own_object = inner.place.is_passed_to(call.callee) && inner.place.variable() == nullptr;
    const bool is_whole_object = is_generated_assignment(call.callee) || isa<CXXDestructorDecl>(call.callee);
    if (on_own_object && inner.place.depth == 1 && is_whole_object) continue;
    const bool is_hosted = call.kind == Call::Kind::hosted;
    if (is_hosted && (inner.kind == Write::Kind::invoked || inner.kind == Write::Kind::read)) continue;
    Write write = written_out(is_hosted ? Write::Kind::hosted : inner.kind, Places::operand_for(inner.place, call),
                              call.caller, call.site, call.at);
    if (write.name == nullptr) write.name = inner.name;
    if (inner.field != nullptr) write.field = inner.field;
    write.call = &call;
    write.inner = &inner;
    write.seen_below = inner.seen_below || owning_graph_function(call.callee) != nullptr;
    write.once = inner.once;
    write.fills_holder = inner.fills_holder && !is_hosted;
    write.stores_creation = inner.stores_creation;
    add(write, places_.seen_by_caller(inner.place, call));
  }
  taken_[&call] = end;
  return end != first;
}

void Writes::add(const Write& write, const PlaceSet& places) {
  OfFunction& known = functions_.at(write.function);
  for (const Place place : places) {
    const bool is_temporary = place.declaration() == nullptr;
    const auto* temporary = dyn_cast_or_null<MaterializeTemporaryExpr>(place.root.dyn_cast<const Expr*>());
    if (temporary != nullptr && temporary->getExtendingDecl() != nullptr)
      known.to_named_temporaries.emplace_back(write).place = place;
    if (is_temporary && !write.fills_holder) continue;
    Write& added = known.all.emplace_back(write);
    added.place = place;
    added.once = write.once || creations_.once_around(write.function, write.site) != nullptr;
    if (is_temporary) continue;
    known.by_site[added.site].push_back(&added);
    if (place.function() == write.function && !place.is_passed_to(write.function)) continue;
    const ValueDecl* member = isa_and_nonnull<FieldDecl>(added.name) ? added.name : nullptr;
    const unsigned flags = added.seen_below | added.once << 1 | added.fills_holder << 2 | added.stores_creation << 3;
    if (known.distinct.emplace(place, added.kind, member, added.field, flags).second) known.outward.push_back(&added);
  }
}

}  // namespace graphlift
