#include "backends/jit/codegen/complex_functions.h"

#include <llvm/TargetParser/Triple.h>

#include <string>

namespace graph::backends::jit {
namespace {

using llvm::Value;

/// Both parts come from equal calls, which LLVM merges.
Value* call_library(Code& code, const kernels::ComplexPart& part, llvm::ArrayRef<Value*> operands) {
  llvm::Type* real = operands[0]->getType();
  // On x86, a complex `float` travels in one register. Otherwise each part has its own.
  const bool is_packed = real->isFloatTy() && llvm::Triple(code.module().getTargetTriple()).isX86();
  llvm::Type* complex = is_packed ? with_lanes(real, 2) : llvm::StructType::get(real, real);
  // The compiler's routines for the operators take the parts one by one.
  const bool is_operator = part.function == "cmul" || part.function == "cdiv";
  const std::string name = is_operator
                               ? "__" + std::string(part.function.substr(1)) + (real->isFloatTy() ? "sc3" : "dc3")
                               : std::string(part.function) + (real->isFloatTy() ? "f" : "");
  llvm::SmallVector<Value*, 4> arguments(operands);
  if (is_packed && !is_operator) {
    arguments.clear();
    for (std::size_t i = 0; i < operands.size(); i += 2) {
      arguments.push_back(code.CreateInsertElement(code.spread(operands[i], 2), operands[i + 1], 1));
    }
  }
  llvm::CallInst* call = code.CreateCall(
      code.module().getOrInsertFunction(name, llvm::FunctionType::get(complex, types_of(arguments), false)), arguments);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  call->addFnAttr(llvm::Attribute::NoBuiltin);
  const unsigned position = part.is_imaginary ? 1 : 0;
  return is_packed ? code.CreateExtractElement(call, position) : code.CreateExtractValue(call, position);
}

/// The plain formula is right unless it gives NaN, which may stand for an infinity.
Value* product(Code& code, const kernels::ComplexPart& part, llvm::ArrayRef<Value*> x) {
  Value* first = code.CreateFMul(x[0], x[part.is_imaginary ? 3 : 2]);
  Value* second = code.CreateFMul(x[1], x[part.is_imaginary ? 2 : 3]);
  Value* plain = part.is_imaginary ? code.CreateFAdd(first, second) : code.CreateFSub(first, second);
  llvm::AllocaInst* result = code.variable(plain);
  code.rarely(code.CreateFCmpUNO(plain, plain), [&] { code.CreateStore(call_library(code, part, x), result); });
  return code.load(result);
}

}  // namespace

Value* emit_complex_part(Code& code, const kernels::ComplexPart& part, llvm::ArrayRef<Value*> operands) {
  const int lanes = lanes_of(operands[0]);
  Value* result = llvm::PoisonValue::get(operands[0]->getType());
  for (int lane = 0; lane < lanes; ++lane) {
    llvm::SmallVector<Value*, 4> parts;
    for (Value* operand : operands) parts.push_back(code.shuffle(operand, {lane}));
    Value* one = part.function == "cmul" ? product(code, part, parts) : call_library(code, part, parts);
    result = lanes == 1 ? one : code.CreateInsertElement(result, one, lane);
  }
  return result;
}

}  // namespace graph::backends::jit
