#include "analysis/completion.h"
#include "analysis/staging_walk.h"

namespace graphlift {
namespace {

using namespace clang;

/// Each pass carries a dependence one assignment further. Stopping early only leaves more to the tracer.
constexpr int kMaxPasses = 8;

}  // namespace

void StagingWalk::run() {
  const FunctionDecl* function = activation_.function;
  path_.reachable = true;
  enter(Region::Kind::function);
  for (const ParmVarDecl* parameter : function->parameters()) declared_[parameter] = next_variable_++;
  for (const Key& input : activation_.staged_inputs) {
    const auto* variable = dyn_cast<VarDecl>(input.first);
    const bool is_tensor = variable != nullptr && program_.is_tensor(variable->getType());
    set(input, {.version = input.first,
                .staged = {input.first->getLocation()},
                .assigned = is_tensor ? Fact::Assigned::on_some_staged_paths : Fact::Assigned::yes});
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer* member : constructor->inits()) {
      const Dependence value = evaluate(member->getInit());
      const FieldDecl* field = member->getMember();
      if (value && field != nullptr && !field->getType()->isReferenceType())
        set_fields(function, {{field, value}}, member);
    }
  }
  execute(function->getBody());
  const Dependence chooser = leave(function);
  if (returns_.size() > 1) activation_.result = activation_.result | chooser;
  activation_.result.mixed = false;
  find_outputs();
}

void StagingWalk::execute(const Stmt* statement) {
  using Kind = Region::Kind;
  if (statement == nullptr) return;
  if (const auto* label = dyn_cast<SwitchCase>(statement)) {
    const auto inside_out = llvm::reverse(regions_);
    const Region& choice = *llvm::find_if(inside_out, [](const Region& each) { return each.kind == Kind::choice; });
    path_.merge(choice.entry, label, choice.staged);
    execute(label->getSubStmt());
  } else if (isa<CompoundStmt, AttributedStmt, LabelStmt>(statement)) {
    for (const Stmt* part : statement->children()) execute(part);
  } else if (!path_.reachable) {
    return;
  } else if (const auto* branch = dyn_cast<IfStmt>(statement)) {
    execute_if(branch);
  } else if (const auto* choice = dyn_cast<SwitchStmt>(statement)) {
    execute_switch(choice);
  } else if (const auto* attempt = dyn_cast<CXXTryStmt>(statement)) {
    execute_try(attempt);
  } else if (const auto* loop = dyn_cast<WhileStmt>(statement)) {
    execute_loop({loop, nullptr, loop->getConditionVariableDeclStmt(), loop->getCond(), nullptr, loop->getBody()});
  } else if (const auto* loop = dyn_cast<DoStmt>(statement)) {
    execute_loop({loop, nullptr, nullptr, loop->getCond(), nullptr, loop->getBody()});
  } else if (const auto* loop = dyn_cast<ForStmt>(statement)) {
    execute_loop({loop, loop->getInit(), loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getInc(),
                  loop->getBody()});
  } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(statement)) {
    execute_loop({loop, loop->getInit(), loop->getLoopVarStmt(), loop->getCond(), nullptr, loop->getBody()});
  } else if (const auto* exit = dyn_cast<ReturnStmt>(statement)) {
    activation_.result = activation_.result | evaluate(exit->getRetValue());
    for (const auto& [field, staged] : fields_of(exit->getRetValue())) activation_.result_fields.insert(field);
    returns_.insert(exit);
    note_result(exit);
    jump(statement, Kind::function, Kind::function);
  } else if (isa<BreakStmt>(statement)) {
    note_break();
    jump(statement, Kind::loop, Kind::choice);
  } else if (isa<ContinueStmt>(statement)) {
    jump(statement, Kind::trip, Kind::trip);
  } else if (isa<GotoStmt, IndirectGotoStmt>(statement)) {
    path_ = {};
  } else {
    evaluate(statement);
  }
}

void StagingWalk::execute_if(const IfStmt* branch) {
  execute(branch->getInit());
  execute(branch->getConditionVariableDeclStmt());
  if (branch->isConsteval()) return;
  this->branch(branch->getCond(), branch, [&] { execute(branch->getThen()); }, [&] { execute(branch->getElse()); });
}

Dependence StagingWalk::branch(const Expr* condition, const void* merge_point, llvm::function_ref<void()> if_true,
                               llvm::function_ref<void()> if_false) {
  const Dependence chooser = evaluate(condition);
  if (const auto taken = chooser ? std::nullopt : constant_condition(condition, program_.context())) {
    (*taken ? if_true : if_false)();
    return {};
  }
  enter(Region::Kind::branch, chooser, !chooser || chooser.mixed);
  Path other = path_;
  if_true();
  std::swap(path_, other);
  if_false();
  path_.merge(other, merge_point, chooser);
  leave(merge_point);
  return chooser;
}

void StagingWalk::execute_switch(const SwitchStmt* choice) {
  execute(choice->getInit());
  execute(choice->getConditionVariableDeclStmt());
  const Dependence chooser = evaluate(choice->getCond());
  Region& region = enter(Region::Kind::choice, chooser, !chooser);
  region.entry = std::exchange(path_, {});
  if (!covers_every_value(choice, program_.context())) region.arrivals.add(region.entry, choice, chooser);
  execute(choice->getBody());
  leave(choice);
}

void StagingWalk::execute_try(const CXXTryStmt* attempt) {
  const Path before = path_;
  execute(attempt->getTryBlock());
  for (unsigned index = 0; index < attempt->getNumHandlers(); ++index) {
    const Path others = std::exchange(path_, before);
    execute(attempt->getHandler(index)->getHandlerBlock());
    path_.merge(others, attempt, {});
  }
}

void StagingWalk::execute_loop(const Loop& loop) {
  Trips& trips = trips_[loop.statement];
  Region& region = enter(Region::Kind::loop);
  execute(loop.init);
  if (const auto* range = dyn_cast<CXXForRangeStmt>(loop.statement)) trips.condition = evaluate_range(range);
  const Path entry = path_;
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    const Trips before{{}, trips.condition, trips.exit, {}};
    // A loop with a host test among its conditions can be unrolled, and then its numbers stay on the host.
    Dependence carrier = trips.condition.mixed ? Dependence() : trips.condition;
    carrier.mixed = !trips.first_test_is_staged.value_or(false);
    path_ = entry;
    for (const auto& [slot, carried] : trips.carried) path_.merge_slot(slot, carried, &trips, carrier);
    const Path head = path_;
    region.staged = trips.exit;
    region.arrivals = {};

    Path failed = execute_trip(loop, trips);
    trips.exit = region.staged;
    const bool learnt = remember_carried(head, trips) || before.condition.source != trips.condition.source ||
                        before.exit.source != trips.exit.source;
    const bool repeats = path_.reachable;
    path_ = std::move(failed);
    if (!learnt || !repeats) break;
  }
  const llvm::MapVector<Key, Dependence> empty_at_break = std::move(region.empty_at_break);
  // What changes from trip to trip depends on the tensor that ends the loop.
  if (const Dependence chooser = leave(loop.statement) | trips.condition) {
    for (const auto& [slot, carried] : trips.carried) {
      Fact each = path_.get(slot);
      if (each.version != &trips || each.vague) continue;
      each.staged = each.staged | Dependence{chooser.source};
      path_.set(slot, each);
    }
  }
  // Later passes take a tensor for assigned that an earlier trip may have assigned, but the first trip has none.
  for (const auto& [key, condition] : empty_at_break) {
    if (fact(key).assigned != Fact::Assigned::yes) continue;
    set(key, {.version = &trips, .staged = condition, .assigned = Fact::Assigned::on_some_staged_paths});
  }
}

void StagingWalk::note_break() {
  const Region* control = certain_control();
  const auto inside_out = llvm::reverse(regions_);
  Region& target = *llvm::find_if(inside_out, [](const Region& each) {
    return each.kind == Region::Kind::loop || each.kind == Region::Kind::choice;
  });
  const auto is_control = [&](const Region& each) { return &each == control || &each == &target; };
  if (control == nullptr || target.kind != Region::Kind::loop || &*llvm::find_if(inside_out, is_control) == &target)
    return;
  for (const Key& key : declared_empty_) {
    if (fact(key).assigned == Fact::Assigned::no) target.empty_at_break.insert({key, control->staged});
  }
}

Path StagingWalk::execute_trip(const Loop& loop, Trips& trips) {
  const bool tests_last = isa<DoStmt>(loop.statement);
  const std::optional<bool> constant = constant_condition(loop.condition, program_.context());
  const Dependence repeats = trips.condition;
  const unsigned loop_variables = regions_.back().first_variable;
  Region& repeated = enter(Region::Kind::branch, repeats, !constant && (!repeats || repeats.mixed));
  // With a host test the loop can be unrolled, and then its iterator is made anew for each trip.
  if (repeats.mixed) repeated.first_variable = loop_variables;
  Path failed;
  if (!tests_last) failed = test(loop, trips);
  enter(Region::Kind::trip);
  execute(loop.body);
  leave(loop.body);
  execute(loop.increment);
  if (tests_last) failed = test(loop, trips);
  leave(loop.statement);
  if (constant.has_value()) (*constant ? failed : path_) = {};
  return failed;
}

Path StagingWalk::test(const Loop& loop, Trips& trips) {
  execute(loop.condition_variable);
  if (!isa<CXXForRangeStmt>(loop.statement)) trips.condition = trips.condition | evaluate(loop.condition);
  if (!trips.first_test_is_staged) trips.first_test_is_staged = trips.condition && !isa<DoStmt>(loop.statement);
  return path_;
}

bool StagingWalk::remember_carried(const Path& head, Trips& trips) const {
  bool learnt = false;
  if (!path_.reachable) return learnt;
  for (const unsigned slot : path_.differences(head)) {
    const Fact now = path_.get(slot);
    if (now.version == head.get(slot).version) continue;
    const auto [known, is_new] = trips.carried.try_emplace(slot, now);
    if (!is_new && (known->second.staged || !now.staged)) continue;
    known->second = now;
    learnt = true;
  }
  return learnt;
}

void StagingWalk::jump(const Stmt* statement, Region::Kind target, Region::Kind alternative) {
  Dependence staged;
  bool host_can_skip = false;
  for (Region& region : llvm::reverse(regions_)) {
    if (region.kind == target || region.kind == alternative) {
      region.staged = region.staged | staged;
      region.host_can_skip = region.host_can_skip || host_can_skip;
      region.arrivals.add(path_, statement, region.staged);
      break;
    }
    staged = staged | region.staged;
    host_can_skip = host_can_skip || region.host_can_skip;
  }
  path_ = {};
}

void StagingWalk::leave_by_throw() {
  // A host condition may compare a depth among the arguments with a limit, and so end a recursion.
  const auto is_host_number = [&](const ParmVarDecl* each) {
    return is_number(each->getType()) && !fact({each, nullptr}).staged;
  };
  if (regions_.back().host_can_skip && llvm::any_of(activation_.function->parameters(), is_host_number)) {
    regions_.front().host_can_skip = true;
  }
  path_ = {};
}

StagingWalk::Region& StagingWalk::enter(Region::Kind kind, Dependence condition, bool host_can_skip) {
  return regions_.emplace_back(Region{kind, next_variable_, condition, host_can_skip, {}, {}, {}});
}

Dependence StagingWalk::leave(const void* merge_point) {
  const Dependence chooser = regions_.back().staged;
  path_.merge(regions_.back().arrivals.merged(), merge_point, chooser);
  regions_.pop_back();
  return chooser;
}

const StagingWalk::Region* StagingWalk::staged_control() const {
  for (const Region& region : llvm::reverse(regions_)) {
    if (region.staged) return &region;
  }
  return nullptr;
}

}  // namespace graphlift
