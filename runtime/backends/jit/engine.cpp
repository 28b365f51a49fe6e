#include "backends/jit/engine.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <atomic>
#include <cstdlib>
#include <string>
#include <utility>

#include "backends/disk_cache.h"
#include "backends/jit/generate.h"
#include "backends/jit/lifetime.h"
#include "backends/jit/objects.h"
#include "backends/jit/passes/optimiser.h"
#include "backends/module.h"
#include "graph/error.hpp"

namespace graph::backends::jit {
namespace {

namespace orc = llvm::orc;

void require(llvm::Error error) {
  if (error) throw InternalError("the JIT failed: " + toString(std::move(error)));
}

template <class T>
T require(llvm::Expected<T> value) {
  require(value.takeError());
  return std::forward<T>(*value);
}

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The process's one linker. It is never destroyed, since a static object's destructor may run or drop a graph.
orc::LLJIT& linker() {
  static orc::LLJIT* const kLinker = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    std::unique_ptr<orc::LLJIT> jit =
        require(orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create());
    orc::SymbolMap symbols;
    const auto add = [&](const char* name, auto* function) {
      symbols[jit->mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(function), llvm::JITSymbolFlags::Exported};
    };
    add(kCallBack, &call_back);
    add(kPush, &push);
    add(kPop, &pop);
    add(kPass, &pass);
    add(kRelease, &release);
    add(kAllocate, &allocate);
    add(kUnshare, &unshare);
    add(kRunPieces, &run_pieces);
    add(kSwapBytes, &swap_bytes);
    add(kWrappingPower, &wrapping_power);
    require(jit->getProcessSymbolsJITDylib()->define(orc::absoluteSymbols(std::move(symbols))));
    return jit.release();
  }();
  return *kLinker;
}

std::unique_ptr<llvm::TargetMachine> make_machine() {
  orc::JITTargetMachineBuilder builder = require(orc::JITTargetMachineBuilder::detectHost());
  builder.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  if (const std::string cpu = setting("GRAPH_JIT_CPU"); !cpu.empty()) {
    if (!require(builder.createTargetMachine())->getMCSubtargetInfo()->isCPUStringValid(cpu)) {
      throw Error("GRAPH_JIT_CPU names '" + cpu + "', which is no CPU that LLVM knows for this machine");
    }
    builder.setCPU(cpu).setFeatures("");
  }
  // LLVM would shuffle bytes with AMD's `extrq`, which has no AVX form, and so costs 200 cycles among wide vectors.
  if (builder.getTargetTriple().isX86()) builder.addFeatures({"-sse4a"});
  return require(builder.createTargetMachine());
}

void load(std::string_view objects, NativeCode& code) {
  static std::atomic<std::uint64_t> count;
  orc::JITDylib& library = require(linker().createJITDylib("graph" + std::to_string(count++)));
  code.memory.reset(&library, [](orc::JITDylib* loaded) {
    if (!llvm_is_gone()) llvm::consumeError(linker().getExecutionSession().removeJITDylib(*loaded));
  });
  for (const std::string_view object : unpack_objects(objects)) {
    require(linker().addObjectFile(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  }
  code.entry = require(linker().lookup(library, kEntry)).toPtr<Entry>();
}

/// Tells apart builds of one version, whose optimisers may differ.
const std::string& build_stamp() {
  static const auto* const kStamp = [] {
    llvm::sys::fs::file_status file;
    if (llvm::sys::fs::status(module_path("jit").string(), file)) return new std::string;
    return new std::string(std::to_string(file.getSize()) + ' ' +
                           std::to_string(llvm::sys::toTimeT(file.getLastModificationTime())));
  }();
  return *kStamp;
}

/// The code as it was emitted says all that the graph contributes.
std::string cache_key(const llvm::Module& module, const llvm::TargetMachine& machine) {
  std::string key;
  llvm::raw_string_ostream out(key);
  out << build_stamp() << ' ' << LLVM_VERSION_STRING << ' ' << machine.getTargetCPU() << ' '
      << machine.getTargetFeatureString() << '\n';
  llvm::WriteBitcodeToFile(module, out);
  return key;
}

std::string objects_for(llvm::Module& module, llvm::TargetMachine& machine, const Target& target,
                        const plan::Plan& plan) {
  const bool dumps = !setting("GRAPH_JIT_DUMP").empty();
  const std::string key = cache_key(module, machine);
  if (std::optional<std::string> kept = dumps ? std::nullopt : load_cached("jit", key)) return std::move(*kept);
  optimise(module, machine, target);
  if (dumps) llvm::errs() << plan::to_text(plan) << module;
  std::string objects = compile_objects(module, machine, make_machine);
  store_cached("jit", key, objects);
  return objects;
}

}  // namespace

std::pair<plan::Plan, NativeCode> compile_graph(std::unique_ptr<ir::Graph> graph, RunningAhead ahead) {
  // Generated code cannot report a wrong `GRAPH_THREADS`.
  parallel::thread_count();
  linker();
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine();
  llvm::LLVMContext context;
  llvm::Module module("graph", context);
  auto [target, plan, callbacks] = generate(std::move(graph), module, *machine, ahead);
  NativeCode code{nullptr, std::move(callbacks), {}, nullptr};
  for (const ir::Node* node : code.callbacks) {
    if (node->op == ir::Op::map) code.maps[node] = std::make_unique<Map>(*node);
  }
  for (llvm::Function& function : module) {
    // A thread that is cancelled in a callback unwinds through this code.
    if (!function.isDeclaration() && !code.callbacks.empty()) function.setUWTableKind(llvm::UWTableKind::Sync);
  }
  load(objects_for(module, *machine, target, plan), code);
  watch_llvm_statics();
  return {std::move(plan), std::move(code)};
}

}  // namespace graph::backends::jit
