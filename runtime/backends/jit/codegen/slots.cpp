#include "backends/jit/codegen/slots.h"

#include <cstddef>

#include "backends/jit/abi.h"
#include "backends/jit/slot.h"

namespace graph::backends::jit {

namespace {

llvm::Value* field(Code& code, llvm::Value* slot, std::size_t offset) {
  return code.CreateConstInBoundsGEP1_64(code.getInt8Ty(), slot, offset);
}

llvm::Value* size_field(Code& code, llvm::Value* slot, std::size_t axis) {
  return field(code, slot, offsetof(Slot, sizes) + axis * sizeof(std::int64_t));
}

}  // namespace

llvm::Value* slot_at(Code& code, llvm::Value* slots, std::size_t position) {
  return field(code, slots, position * sizeof(Slot));
}

llvm::Value* slot_data(Code& code, llvm::Value* slot) {
  return code.CreateLoad(code.getPtrTy(), field(code, slot, offsetof(Slot, data)));
}

llvm::Value* slot_size(Code& code, llvm::Value* slot, std::size_t axis) {
  return code.CreateLoad(code.getInt64Ty(), size_field(code, slot, axis));
}

void emit_pass(Code& code, llvm::Value* to, llvm::Value* from, bool is_last_use) {
  code.call(kPass, code.getVoidTy(), {to, from, code.getInt64(is_last_use ? 1 : 0)});
}

void emit_release(Code& code, llvm::Value* slot) { code.call(kRelease, code.getVoidTy(), {slot}); }

void emit_allocate(Code& code, llvm::Value* run, llvm::Value* slot, DType dtype, const Sizes& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    code.CreateStore(code.size(shape[axis]), size_field(code, slot, axis));
  }
  code.end_unless(
      code.call(kAllocate, code.getInt8Ty(),
                {run, slot, code.getInt64(static_cast<std::uint64_t>(dtype)), code.getInt64(shape.size())}));
}

void emit_unshare(Code& code, llvm::Value* run, llvm::Value* slot) {
  llvm::Value* is_writable = code.CreateLoad(code.getInt64Ty(), field(code, slot, offsetof(Slot, is_writable)));
  code.rarely(code.CreateIsNull(is_writable),
              [&] { code.end_unless(code.call(kUnshare, code.getInt8Ty(), {run, slot})); });
}

}  // namespace graph::backends::jit
