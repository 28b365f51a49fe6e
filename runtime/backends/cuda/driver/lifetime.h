// NVIDIA's libraries shut down in exit handlers, which run before the destructors of all statics that are older. A
// child of `fork` cannot use them either. In both cases the host takes over the GPU's work.
#pragma once

namespace graph::backends::gpu {

/// Call these once a library has registered its exit handlers, so that ours run just before them.
void note_driver_started();
void note_library_started();

/// True from then on, and in a child of `fork`.
bool host_has_taken_over();
/// Throws `Error` once the driver itself is gone.
void require_driver();

}  // namespace graph::backends::gpu
