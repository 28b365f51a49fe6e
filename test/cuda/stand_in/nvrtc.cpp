// Gives a program to the real NVRTC, for two architectures, and then compiles the same text for the host.
#include <dlfcn.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <string_view>
#include <vector>

#include "cuda/stand_in/device.h"
#include "cuda/stand_in/image.h"
#include "support/scratch_folder.h"

struct _nvrtcProgram {  // NOLINT(readability-identifier-naming): NVRTC names it.
  std::string source, log, image;
};

namespace stand_in {
namespace {

constexpr std::string_view kPrelude =
#include "prelude.inc"
    ;

template <class Function>
Function* real(const char* name) {
  static void* const kLibrary = dlopen(REAL_NVRTC, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(dlsym(kLibrary, name));
}
#define REAL(name) real<decltype(name)>(#name)

bool compile_for_gpu(_nvrtcProgram& program, std::vector<const char*> options, const char* architecture) {
  std::erase_if(options, [](std::string_view option) { return option.starts_with("--gpu-architecture"); });
  options.push_back(architecture);
  nvrtcProgram theirs = nullptr;
  REAL(nvrtcCreateProgram)(&theirs, program.source.c_str(), "graph.cu", 0, nullptr, nullptr);
  const nvrtcResult result = REAL(nvrtcCompileProgram)(theirs, static_cast<int>(options.size()), options.data());
  std::size_t log_size = 0, code_size = 0;
  REAL(nvrtcGetProgramLogSize)(theirs, &log_size);
  program.log.resize(log_size);
  REAL(nvrtcGetProgramLog)(theirs, program.log.data());
  REAL(nvrtcGetCUBINSize)(theirs, &code_size);
  REAL(nvrtcDestroyProgram)(&theirs);
  return result == NVRTC_SUCCESS && code_size > 0;
}

/// An `Entry` for each kernel. Their names have C linkage, but are declared in the program's namespace.
std::string entries_for(const std::string& source) {
  constexpr std::string_view kStart = "__global__ void ";
  std::string entries = "\nnamespace graph::backends::gpu {\n";
  for (std::size_t at = source.find(kStart); at != std::string::npos; at = source.find(kStart, at)) {
    at += kStart.size();
    if (source.compare(at, 2, "__") == 0) at = source.find(' ', at) + 1;
    const std::string name = source.substr(at, source.find('(', at) - at);
    entries.append("extern \"C\" const stand_in::Entry ").append(kEntryPrefix).append(name);
    entries.append(" = ::Kernel<").append(name).append(">::kEntry;\n");
  }
  return entries + "}\n";
}

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

bool compile_for_host(_nvrtcProgram& program) {
  const graph::test::ScratchFolder folder;
  const std::filesystem::path source = folder.path() / "kernels.cpp", library = folder.path() / "kernels.so",
                              log = folder.path() / "log";
  std::ofstream(source) << kPrelude << program.source << entries_for(program.source);
  const std::vector<const char*> command{HOST_COMPILER,
                                         "-std=c++17",
                                         "-O1",
                                         "-w",
                                         "-shared",
                                         "-fPIC",
                                         "-nostdlib",
                                         "-fuse-ld=lld",
                                         "-fno-exceptions",
                                         "-fno-strict-aliasing",
                                         "-fno-math-errno",
                                         "-ffp-contract=off",
                                         "-fsanitize=thread",
                                         "-fno-sanitize-thread-func-entry-exit",
                                         "-fvisibility-inlines-hidden",
                                         source.c_str(),
                                         "-o",
                                         library.c_str(),
                                         HOST_LIBDEVICE,
                                         "-lm",
                                         "-lc",
                                         nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, HOST_COMPILER, &actions, nullptr, const_cast<char* const*>(command.data()), environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  program.log = "for the host: " + contents_of(log);
  const std::string code = contents_of(library);
  const ImageHeader header{.bytes = code.size()};
  program.image = std::string(reinterpret_cast<const char*>(&header), sizeof header) + code;
  return status == 0;
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

/// No real NVRTC has this version, so that a cache keeps the two kinds of image apart, and those of two preludes.
nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 0;
  *minor = static_cast<int>(std::hash<std::string_view>()(kPrelude) % 1'000'000'000);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/, int /*header_count*/,
                               const char* const* /*headers*/, const char* const* /*names*/) {
  *program = new _nvrtcProgram{source, {}, {}};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete std::exchange(*program, nullptr);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  call([] { ++controls().compilations; });
  if (lacks("compiler")) return NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
  const std::vector<const char*> given(options, options + count);
  // The second cubin is only to show that there can be one, so it is not worth optimising.
  std::vector<const char*> hurried = given;
  hurried.push_back("--Ofast-compile=min");
  const bool compiles = compile_for_gpu(*program, hurried, "--gpu-architecture=sm_80") &&
                        compile_for_gpu(*program, given, "--gpu-architecture=sm_90") && compile_for_host(*program);
  return compiles ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  *size = program->image.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) {
  program->image.copy(image, program->image.size());
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size) {
  *size = program->log.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  std::memcpy(log, program->log.c_str(), program->log.size() + 1);
  return NVRTC_SUCCESS;
}
