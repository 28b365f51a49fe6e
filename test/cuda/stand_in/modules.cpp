// Loading what `nvrtc.cpp` compiled, and launching its kernels.
#include <dlfcn.h>

#include <cstring>
#include <deque>
#include <fstream>

#include "cuda/stand_in/device.h"
#include "cuda/stand_in/image.h"
#include "cuda/stand_in/kernels.h"
#include "support/scratch_folder.h"

struct CUfunc_st {
  std::shared_ptr<stand_in::Module> module;
  stand_in::Entry entry;
};

struct CUmod_st {
  std::shared_ptr<stand_in::Module> module;
  std::deque<CUfunc_st> functions;
};

using namespace stand_in;

KernelLaunch stand_in::prepare_launch(CUfunction function, Dimensions blocks, Dimensions threads, void** parameters) {
  require(blocks.y == 1 && blocks.z == 1 && threads.y == 1 && threads.z == 1, "the stand-in has only one dimension");
  require(blocks.x > 0 && threads.x > 0 && threads.x <= 1024, "a launch of no threads, or of too many");
  const char* parameter = static_cast<const char*>(parameters[0]);
  return {
      function->module, function->entry, blocks.x, threads.x, {parameter, parameter + function->entry.parameter_bytes}};
}

CUresult cuModuleLoadData(CUmodule* loaded, const void* image) {
  return call([&] {
    ImageHeader header;
    std::memcpy(&header, image, sizeof header);
    require(header.magic == ImageHeader{}.magic, "not an image of the stand-in", CUDA_ERROR_INVALID_IMAGE);
    const graph::test::ScratchFolder folder;
    // The loader takes a name that it has seen for the same library.
    static long count = 0;
    const std::filesystem::path file = folder.path() / (std::to_string(++count) + ".so");
    std::ofstream(file).write(static_cast<const char*>(image) + sizeof header,
                              static_cast<std::streamsize>(header.bytes));
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Fault(CUDA_ERROR_INVALID_IMAGE, dlerror());
    *loaded = new CUmod_st{std::make_shared<Module>(Module{library, static_cast<Hooks*>(dlsym(library, "hooks"))}), {}};
  });
}

CUresult cuModuleUnload(CUmodule loaded) {
  return call([&] {
    dlclose(std::exchange(loaded->module->library, nullptr));
    delete loaded;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule loaded, const char* name) {
  return call([&] {
    const auto* entry =
        static_cast<const Entry*>(dlsym(loaded->module->library, (kEntryPrefix + std::string(name)).c_str()));
    require(entry != nullptr, "no such kernel", CUDA_ERROR_NOT_FOUND);
    *function = &loaded->functions.emplace_back(CUfunc_st{loaded->module, *entry});
  });
}

namespace {

void start(KernelLaunch launch, CUstream stream) {
  require(stream->capture == nullptr, "the stand-in captures only products");
  ++controls().launches;
  enqueue([launch = std::move(launch)] {
    run_kernel(launch, [](auto...) { return "a kernel sets a conditional handle outside a graph"; });
  });
}

}  // namespace

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned /*shared_bytes*/,
                        CUstream stream, void** parameters, void** /*extra*/) {
  return call([&] {
    start(prepare_launch(function, {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, parameters),
          stream);
  });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                                   unsigned threads_x, unsigned threads_y, unsigned threads_z,
                                   unsigned /*shared_bytes*/, CUstream stream, void** parameters) {
  return call([&] {
    KernelLaunch launch =
        prepare_launch(function, {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, parameters);
    make_cooperative(launch);
    start(std::move(launch), stream);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*function*/, int /*threads*/,
                                                     std::size_t /*shared_bytes*/) {
  return call([&] { *blocks = 1; });
}
