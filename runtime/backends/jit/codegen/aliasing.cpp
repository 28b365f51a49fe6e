#include "backends/jit/codegen/aliasing.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <vector>

namespace graph::backends::jit {
namespace {

using plan::Buffer;
using plan::Storage;

/// Each buffer lists all the others.
constexpr std::size_t kMaxBuffers = 64;

bool share_home(const Buffer& a, const Buffer& b) {
  if (a.storage != Storage::arena || b.storage != Storage::arena) return &a == &b;
  return a.position < b.position + b.bytes && b.position < a.position + a.bytes;
}

/// At any two times. A buffer that trades places may lie in the home of any other that does.
bool may_overlap(const std::vector<const Buffer*>& traders, const Buffer& a, const Buffer& b) {
  if (!a.trades_places && !b.trades_places) return share_home(a, b);
  const Buffer& other = a.trades_places ? b : a;
  return llvm::any_of(traders, [&](const Buffer* trader) { return share_home(*trader, other); });
}

}  // namespace

void mark_disjoint_buffers(llvm::Function& function, const plan::Plan& plan, const Addresses& addresses) {
  // What stands for a buffer that trades places is the variable that holds its address.
  llvm::DenseMap<const llvm::Value*, const Buffer*> starts, variables;
  std::vector<const Buffer*> traders;
  for (const auto [number, buffer] : llvm::enumerate(plan.buffers)) {
    if (buffer.storage == Storage::registers || buffer.storage == Storage::slot || buffer.storage == Storage::view)
      continue;
    (buffer.trades_places ? variables : starts)[addresses.at(number)] = &buffer;
    if (buffer.trades_places) traders.push_back(&buffer);
  }
  llvm::MapVector<const Buffer*, std::vector<llvm::Instruction*>> accesses;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (address == nullptr) continue;
    while (!starts.contains(address) && llvm::isa<llvm::GetElementPtrInst>(address)) {
      address = llvm::cast<llvm::GetElementPtrInst>(address)->getPointerOperand();
    }
    const Buffer* buffer = starts.lookup(address);
    const auto* loaded = llvm::dyn_cast<llvm::LoadInst>(address);
    if (buffer == nullptr && loaded != nullptr) buffer = variables.lookup(loaded->getPointerOperand());
    if (buffer != nullptr && (accesses.size() < kMaxBuffers || accesses.contains(buffer))) {
      accesses[buffer].push_back(&instruction);
    }
  }
  if (accesses.size() < 2) return;

  llvm::MDBuilder metadata(function.getContext());
  llvm::MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  llvm::DenseMap<const Buffer*, llvm::Metadata*> scopes;
  for (const auto& [buffer, instructions] : accesses) scopes[buffer] = metadata.createAnonymousAliasScope(domain);
  for (const auto& [buffer, instructions] : accesses) {
    std::vector<llvm::Metadata*> disjoint;
    for (const auto& [other, ignored] : accesses) {
      if (!may_overlap(traders, *buffer, *other)) disjoint.push_back(scopes[other]);
    }
    for (llvm::Instruction* access : instructions) {
      access->setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(function.getContext(), scopes[buffer]));
      access->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(function.getContext(), disjoint));
    }
  }
}

}  // namespace graph::backends::jit
