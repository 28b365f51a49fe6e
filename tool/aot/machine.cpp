#include "aot/machine.h"

#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include "formats/file.h"
#include "support/misuse.h"

namespace graphlift::aot {
namespace {

using graph::io::printable;
using llvm::Triple;
using llvm::orc::JITTargetMachineBuilder;

Triple triple_for(const std::string& target) {
  Triple triple(target.empty() ? llvm::sys::getProcessTriple() : Triple::normalize(target));
  const bool has_architecture = triple.getArch() == Triple::x86_64 || triple.getArch() == Triple::aarch64;
  const bool has_library = triple.getEnvironment() == Triple::GNU || triple.getEnvironment() == Triple::Musl;
  if (!has_architecture || !triple.isOSLinux() || !triple.isOSBinFormatELF() || !has_library) {
    throw Misuse("unknown target '" + printable(target) +
                 "': it may be x86_64-linux-gnu or aarch64-linux-gnu, or either with -musl");
  }
  return triple;
}

std::unique_ptr<llvm::TargetMachine> create(JITTargetMachineBuilder builder) {
  builder.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  auto machine = builder.createTargetMachine();
  if (!machine) throw Misuse("this LLVM cannot compile for the target: " + toString(machine.takeError()));
  return std::move(*machine);
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> machine_for(const std::string& target, const std::string& cpu) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  const Triple triple = triple_for(target);
  JITTargetMachineBuilder builder(triple);
  if (cpu == "native") {
    const JITTargetMachineBuilder host = llvm::cantFail(JITTargetMachineBuilder::detectHost());
    if (host.getTargetTriple().getArch() != triple.getArch())
      throw Misuse("'--cpu native' is this machine's, which does not run " + printable(target));
    return create(builder.setCPU(host.getCPU()).setFeatures(host.getFeatures().getString()));
  }
  std::unique_ptr<llvm::TargetMachine> any = create(builder.setCPU(triple.isX86() ? "x86-64" : "generic"));
  if (cpu.empty() || cpu == "generic") return any;
  if (any->getMCSubtargetInfo()->isCPUStringValid(cpu)) {
    std::unique_ptr<llvm::TargetMachine> named = create(builder.setCPU(cpu));
    if (!triple.isX86() || named->getMCSubtargetInfo()->checkFeatures("+64bit")) return named;
  }
  throw Misuse("unknown CPU '" + printable(cpu) + "' for " + triple.getArchName().str() + ": it may be " +
               (triple.isX86() ? "x86-64-v3, znver3" : "cortex-a72, neoverse-n1") + " or another name of Clang's");
}

}  // namespace graphlift::aot
