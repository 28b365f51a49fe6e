// Between the stand-in and kernels that were compiled for the host. Both compile this text.
#ifndef STAND_IN_HOOKS_H
#define STAND_IN_HOOKS_H

namespace stand_in {

struct Dimensions {
  unsigned x, y, z;
};

struct Hooks {
  // The stand-in sets these.
  void (*access)(const void* address, unsigned long bytes, unsigned long alignment, bool writes);
  void (*barrier)(int line);
  void (*grid_barrier)(const unsigned* counter, int line);
  unsigned (*shuffle)(unsigned mask, unsigned value, unsigned lane);
  void (*set_conditional)(unsigned long long handle, unsigned value);
  Dimensions thread, block, threads, blocks;

  // The module sets these.
  char *image_begin, *image_end, *shared_begin, *shared_end;
};

/// A kernel, which takes one parameter.
struct Entry {
  void (*run)(const void* parameter);
  unsigned long parameter_bytes;
};

}  // namespace stand_in

#endif
