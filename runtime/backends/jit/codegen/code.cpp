#include "backends/jit/codegen/code.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include <algorithm>
#include <array>

#include "plan/plan.h"

namespace graph::backends::jit {

int lanes_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1;
}

llvm::Type* with_lanes(llvm::Type* element, int lanes) {
  return lanes == 1 ? element : llvm::FixedVectorType::get(element, lanes);
}

std::vector<llvm::Type*> types_of(llvm::ArrayRef<llvm::Value*> values) {
  std::vector<llvm::Type*> types;
  for (const llvm::Value* value : values) types.push_back(value->getType());
  return types;
}

llvm::Function& declare_private(llvm::Module& module, const char* name, llvm::ArrayRef<llvm::Type*> parameters) {
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), parameters, false);
  llvm::Function& function = *llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
  function.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  for (llvm::Argument& parameter : function.args()) {
    // Inputs may overlap one another, but nothing writes them.
    if (parameter.getType()->isPointerTy()) parameter.addAttr(llvm::Attribute::NoAlias);
  }
  return function;
}

Code::Code(llvm::Function& function, const Target& target)
    : IRBuilder(function.getContext()), function_(function), target_(target) {
  SetInsertPoint(new_block());
}

llvm::Type* Code::value_type(DType dtype) { return dtype == boolean ? getInt1Ty() : memory_type(dtype); }

llvm::Type* Code::memory_type(DType dtype) {
  // A narrow float or a complex number is only moved and converted, so it is kept as its bits.
  if (dtype == f32 || dtype == f64) return dtype == f32 ? getFloatTy() : getDoubleTy();
  return getIntNTy(8 * dtype_size(dtype));
}

llvm::AllocaInst* Code::local(llvm::Type* type, std::int64_t count) {
  const InsertPointGuard guard(*this);
  SetInsertPoint(&function_.getEntryBlock(), function_.getEntryBlock().begin());
  return CreateAlloca(count == 1 ? type : llvm::ArrayType::get(type, count));
}

llvm::AllocaInst* Code::aligned_local(llvm::Type* type, std::int64_t count) {
  llvm::AllocaInst* room = local(type, count);
  room->setAlignment(llvm::Align(plan::kAlignment));
  return room;
}

llvm::AllocaInst* Code::variable(llvm::Value* initial) {
  llvm::AllocaInst* room = local(initial->getType());
  CreateStore(initial, room);
  return room;
}

llvm::Value* Code::size(const Size& size) {
  llvm::Value* total = integer(size.constant());
  for (const auto& [factor, symbols] : size.products()) {
    llvm::Value* product = integer(factor);
    for (const ir::Value* symbol : symbols) product = CreateNSWMul(symbols_.at(symbol), product);
    total = CreateNSWAdd(product, total);
  }
  return total;
}

llvm::Value* Code::lesser(llvm::Value* a, llvm::Value* b) { return CreateSelect(CreateICmpSLT(a, b), a, b); }
llvm::Value* Code::greater(llvm::Value* a, llvm::Value* b) { return CreateSelect(CreateICmpSGT(a, b), a, b); }

void Code::loop(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* before = GetInsertBlock();
  llvm::BasicBlock* start = new_block();
  CreateBr(start);
  SetInsertPoint(start);
  llvm::PHINode* counter = CreatePHI(getInt64Ty(), 2);
  counter->addIncoming(begin, before);
  Counters outer = std::exchange(counters_, {counter, {}});
  body(counter);
  for (const auto& [multiple, step] : counters_.multiples) {
    multiple->addIncoming(CreateAdd(multiple, step), GetInsertBlock());
  }
  counters_ = std::move(outer);
  llvm::Value* next = CreateNSWAdd(counter, integer(1));
  counter->addIncoming(next, GetInsertBlock());
  llvm::BasicBlock* after = new_block();
  CreateCondBr(CreateICmpNE(next, end), start, after);
  SetInsertPoint(after);
}

void Code::loop_if_any(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* start = new_block();
  llvm::BasicBlock* after = new_block();
  CreateCondBr(CreateICmpSLT(begin, end), start, after);
  SetInsertPoint(start);
  loop(begin, end, body);
  CreateBr(after);
  SetInsertPoint(after);
}

llvm::Value* Code::multiple_in_lanes(llvm::Value* number, std::int64_t factor, llvm::Type* type) {
  const int lanes = lanes_of(type);
  const int in_register = target_.lanes(type);
  if (lanes > in_register) {
    llvm::SmallVector<int, 64> picks;
    for (int lane = 0; lane < lanes; ++lane) picks.push_back(lane % in_register);
    return shuffle(multiple_in_lanes(number, factor, with_lanes(type->getScalarType(), in_register)), picks);
  }
  llvm::Constant* step = llvm::ConstantInt::getSigned(type, factor);
  const auto multiple_of = [&](llvm::Value* value) {
    return CreateMul(spread(CreateTrunc(value, type->getScalarType()), lanes_of(type)), step);
  };
  if (number != counters_.own) return multiple_of(number);
  const InsertPointGuard guard(*this);
  llvm::BasicBlock* before = counters_.own->getIncomingBlock(0);
  SetInsertPoint(counters_.own);
  llvm::PHINode* multiple = CreatePHI(type, 2);
  SetInsertPoint(before->getTerminator());
  multiple->addIncoming(multiple_of(counters_.own->getIncomingValue(0)), before);
  counters_.multiples.emplace_back(multiple, step);
  return multiple;
}

llvm::Value* Code::call(const char* name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
  auto* type = llvm::FunctionType::get(result, types_of(arguments), false);
  return CreateCall(module().getOrInsertFunction(name, type), arguments);
}

void Code::end_unless(llvm::Value* outcome) {
  rarely(CreateIsNull(outcome), [&] { CreateRet(getFalse()); });
}

void Code::when(llvm::Value* condition, llvm::function_ref<void()> body, llvm::MDNode* weights) {
  if (condition == getFalse()) return;
  llvm::BasicBlock* then = new_block();
  llvm::BasicBlock* after = new_block();
  CreateCondBr(condition, then, after, weights);
  SetInsertPoint(then);
  body();
  if (GetInsertBlock()->getTerminator() == nullptr) CreateBr(after);
  SetInsertPoint(after);
}

void Code::rarely(llvm::Value* condition, llvm::function_ref<void()> body) {
  when(condition, body, llvm::MDBuilder(getContext()).createUnlikelyBranchWeights());
}

llvm::Value* Code::choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> if_true,
                          llvm::function_ref<llvm::Value*()> if_false) {
  std::array<std::pair<llvm::BasicBlock*, llvm::Value*>, 2> sides{{{new_block(), nullptr}, {new_block(), nullptr}}};
  CreateCondBr(condition, sides[0].first, sides[1].first);
  for (auto& side : sides) {
    SetInsertPoint(side.first);
    side.second = &side == &sides.front() ? if_true() : if_false();
    side.first = GetInsertBlock();
  }
  const int lanes = std::max(lanes_of(sides[0].second), lanes_of(sides[1].second));
  llvm::BasicBlock* after = new_block();
  SetInsertPoint(after);
  llvm::PHINode* chosen = CreatePHI(with_lanes(sides[0].second->getType()->getScalarType(), lanes), 2);
  for (const auto& [end, elements] : sides) {
    SetInsertPoint(end);
    chosen->addIncoming(spread(elements, lanes), end);
    CreateBr(after);
  }
  SetInsertPoint(after);
  return chosen;
}

llvm::Value* Code::unless_rarely(llvm::Value* condition, llvm::Value* unusual, llvm::Value* usual) {
  llvm::Value* choice = CreateSelect(condition, unusual, usual);
  auto* select = llvm::dyn_cast<llvm::SelectInst>(choice);
  if (select != nullptr && lanes_of(condition) == 1) {
    select->setMetadata(llvm::LLVMContext::MD_prof, llvm::MDBuilder(getContext()).createUnlikelyBranchWeights());
  }
  return choice;
}

llvm::Value* Code::spread(llvm::Value* value, int lanes) {
  return lanes_of(value) == lanes ? value : CreateVectorSplat(lanes, value);
}

llvm::Value* Code::shuffle(llvm::Value* value, llvm::ArrayRef<int> picks) {
  if (lanes_of(value) == 1) return spread(value, static_cast<int>(picks.size()));
  return picks.size() == 1 ? CreateExtractElement(value, picks[0]) : CreateShuffleVector(value, picks);
}

llvm::Value* Code::widen(llvm::Value* value, int lanes, llvm::Value* filler) {
  const int present = lanes_of(value);
  if (present == lanes) return value;
  if (present == 1) return CreateInsertElement(spread(filler, lanes), value, integer(0));
  llvm::SmallVector<int, 16> picks = llvm::createSequentialMask(0, present, 0);
  picks.resize(lanes, present);
  return CreateShuffleVector(value, spread(filler, present), picks);
}

llvm::Value* Code::multiply_add(llvm::Value* a, llvm::Value* b, llvm::Value* c) {
  const int lanes = std::max({lanes_of(a), lanes_of(b), lanes_of(c)});
  a = spread(a, lanes);
  b = spread(b, lanes);
  c = spread(c, lanes);
  if (a->getType()->isIntOrIntVectorTy()) return CreateAdd(CreateMul(a, b), c);
  return CreateIntrinsic(llvm::Intrinsic::fmuladd, {a->getType()}, {a, b, c});
}

}  // namespace graph::backends::jit
