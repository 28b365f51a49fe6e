#include "backends/jit/objects.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <exception>
#include <utility>

#include "core/parallel_for.h"
#include "graph/error.hpp"

namespace graph::backends::jit {
namespace {

/// About 50 ms of work, which repays copying the module.
constexpr std::size_t kLeastInstructionsOfPart = 2000;
/// What any function costs, in instructions.
constexpr std::size_t kOverheadOfFunction = 20;

template <class T>
T require(llvm::Expected<T> value) {
  if (!value) throw InternalError("the JIT failed: " + toString(value.takeError()));
  return std::move(*value);
}

std::string packed_object(llvm::Module& module, llvm::TargetMachine& machine) {
  const std::unique_ptr<llvm::MemoryBuffer> object = require(llvm::orc::SimpleCompiler(machine)(module));
  const std::uint64_t size = object->getBufferSize();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(object->getBuffer());
}

struct Part {
  std::vector<std::string> functions;
  std::size_t instructions = 0;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::string object;
  std::exception_ptr failure;
};

/// The largest function that is left goes to the part that has least.
std::vector<Part> divide(const llvm::Module& module) {
  std::vector<std::pair<std::size_t, const llvm::Function*>> functions;
  std::size_t total = 0;
  for (const llvm::Function& each : module) {
    if (!each.isDeclaration())
      total += functions.emplace_back(each.getInstructionCount() + kOverheadOfFunction, &each).first;
  }
  // Each part would define the module's variables.
  if (!module.global_empty() || !module.alias_empty()) return {};
  std::vector<Part> parts(std::min(
      {total / kLeastInstructionsOfPart, functions.size(), static_cast<std::size_t>(parallel::thread_count())}));
  if (parts.size() < 2) return {};
  std::ranges::sort(functions, std::greater(), [](const auto& each) { return each.first; });
  for (const auto& [size, function] : functions) {
    Part& part = *std::ranges::min_element(parts, {}, &Part::instructions);
    part.functions.push_back(function->getName().str());
    part.instructions += size;
  }
  return parts;
}

/// A context serves one thread, so each part reads the module into its own.
void compile(Part& part, llvm::StringRef bitcode) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = require(llvm::getLazyBitcodeModule({bitcode, "graph"}, context));
  std::ranges::sort(part.functions);
  for (llvm::Function& each : *module) {
    if (!each.isDeclaration() && !std::ranges::binary_search(part.functions, each.getName().str())) each.deleteBody();
  }
  if (llvm::Error error = module->materializeAll())
    throw InternalError("the JIT failed: " + toString(std::move(error)));
  part.object = packed_object(*module, *part.machine);
}

}  // namespace

std::string compile_objects(llvm::Module& module, llvm::TargetMachine& machine, MachineFactory make_machine) {
  struct Work {
    std::vector<Part> parts;
    std::string bitcode{};
  } work{divide(module)};
  if (work.parts.empty()) return packed_object(module, machine);
  for (llvm::Function& each : module) {
    // The objects may be loaded far apart.
    if (each.hasLocalLinkage()) each.setLinkage(llvm::GlobalValue::ExternalLinkage);
    each.setDSOLocal(false);
  }
  llvm::raw_string_ostream out(work.bitcode);
  llvm::WriteBitcodeToFile(module, out);
  for (Part& part : work.parts) part.machine = make_machine();
  const parallel::Task task = [](void* context, std::int64_t begin, std::int64_t end) noexcept {
    Work& shared = *static_cast<Work*>(context);
    for (std::int64_t number = begin; number < end; ++number) {
      try {
        compile(shared.parts[number], shared.bitcode);
      } catch (...) {
        shared.parts[number].failure = std::current_exception();
      }
    }
  };
  parallel::run_pieces(std::ssize(work.parts), task, &work);
  std::string packed;
  for (const Part& part : work.parts) {
    if (part.failure) std::rethrow_exception(part.failure);
    packed += part.object;
  }
  return packed;
}

std::vector<std::string_view> unpack_objects(std::string_view packed) {
  std::vector<std::string_view> objects;
  for (std::uint64_t size = 0; packed.size() >= sizeof size; packed.remove_prefix(objects.back().size())) {
    std::memcpy(&size, packed.data(), sizeof size);
    packed.remove_prefix(sizeof size);
    objects.push_back(packed.substr(0, size));
  }
  return objects;
}

}  // namespace graph::backends::jit
