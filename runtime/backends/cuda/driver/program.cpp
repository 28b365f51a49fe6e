#include "backends/cuda/driver/program.h"

#include <nvrtc.h>

#include <array>
#include <optional>

#include "backends/cuda/driver/context.h"
#include "backends/cuda/driver/library.h"
#include "backends/cuda/driver/lifetime.h"
#include "backends/disk_cache.h"
#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::backends::gpu {
namespace {

using detail::concatenate;

constexpr const char* kLibraryText =
#include "library_text.inc"
    ;

struct Nvrtc {
  Library library{"libnvrtc.so.13", "NVRTC, of the CUDA 13 toolkit,", "libnvrtc-builtins.so.13.*"};
  decltype(nvrtcVersion)* version = library.find<decltype(nvrtcVersion)>("nvrtcVersion");
  decltype(nvrtcCreateProgram)* create = library.find<decltype(nvrtcCreateProgram)>("nvrtcCreateProgram");
  decltype(nvrtcCompileProgram)* compile = library.find<decltype(nvrtcCompileProgram)>("nvrtcCompileProgram");
  decltype(nvrtcDestroyProgram)* destroy = library.find<decltype(nvrtcDestroyProgram)>("nvrtcDestroyProgram");
  decltype(nvrtcGetCUBINSize)* code_size = library.find<decltype(nvrtcGetCUBINSize)>("nvrtcGetCUBINSize");
  decltype(nvrtcGetCUBIN)* code = library.find<decltype(nvrtcGetCUBIN)>("nvrtcGetCUBIN");
  decltype(nvrtcGetProgramLogSize)* log_size = library.find<decltype(nvrtcGetProgramLogSize)>("nvrtcGetProgramLogSize");
  decltype(nvrtcGetProgramLog)* log = library.find<decltype(nvrtcGetProgramLog)>("nvrtcGetProgramLog");
};

const Nvrtc& nvrtc() {
  static const Nvrtc kNvrtc;
  return kNvrtc;
}

template <class Size, class Get>
std::string output_of(nvrtcProgram program, Size size_of, Get get) {
  std::size_t size = 0;
  size_of(program, &size);
  std::string text(size, '\0');
  get(program, text.data());
  return text;
}

std::string compile(const std::string& source, std::span<const char* const> options) {
  nvrtcProgram program = nullptr;
  if (nvrtc().create(&program, source.c_str(), "graph.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS) {
    detail::raise("NVRTC failed to start");
  }
  const nvrtcResult result = nvrtc().compile(program, static_cast<int>(options.size()), options.data());
  std::string output = result == NVRTC_SUCCESS ? output_of(program, nvrtc().code_size, nvrtc().code)
                                               : output_of(program, nvrtc().log_size, nvrtc().log);
  nvrtc().destroy(&program);
  note_library_started();
  if (result == NVRTC_ERROR_COMPILATION) throw InternalError("NVRTC rejects a generated kernel: " + output);
  if (result != NVRTC_SUCCESS) unavailable(concatenate("NVRTC fails with error ", result, ": ", output.c_str()));
  return output;
}

}  // namespace

Program::Program(std::string_view index_type, std::string_view text) {
  const std::string source = concatenate("#define GRAPH_INDEX ", index_type, '\n', kLibraryText, text);
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(the_gpu().architecture);
  // Without contraction, arithmetic gives the bits that it gives on the CPU. NVRTC's own cache would only repeat ours.
  const std::array options{architecture.c_str(), "--std=c++17", "--device-as-default-execution-space",
                           "--fmad=false",       "--no-cache",  "--minimal"};

  int major = 0, minor = 0;
  nvrtc().version(&major, &minor);
  std::string key = concatenate(major, '.', minor);
  for (const char* option : options) key += concatenate(' ', option);
  key += '\n' + source;

  CUmodule module = nullptr;
  const std::optional<std::string> cached = load_cached("cuda", key);
  if (!cached || driver().load_module(&module, cached->data()) != CUDA_SUCCESS) {
    const std::string code = compile(source, options);
    check(driver().load_module(&module, code.data()), "load compiled kernels");
    store_cached("cuda", key, code);
  }
  module_.reset(module);
}

CUfunction Program::kernel(const std::string& name) const {
  CUfunction function = nullptr;
  check(driver().find_function(&function, module_.get(), name.c_str()), "find a kernel");
  return function;
}

void Program::Unload::operator()(CUmodule module) const noexcept {
  release_quietly([&](const Driver& cuda) { cuda.unload_module(module); });
}

std::string_view type_name(DType dtype) { return dtype == boolean ? "bool" : dtype_name(dtype); }

std::string camel_name(ir::Op op) {
  std::string name;
  bool starts_word = true;
  for (const char letter : ir::definition(op).name) {
    if (letter != '_') name += starts_word ? static_cast<char>(letter - 'a' + 'A') : letter;
    starts_word = letter == '_';
  }
  return name;
}

}  // namespace graph::backends::gpu
