// What generated code and the module that runs it agree on.
#pragma once

#include <cstdint>

#include "core/parallel_for.h"

namespace graph::backends::jit {

struct Run;
struct Slot;

/// A graph's function. `tensors` has the elements of each input and then of each result, but for those in slots.
/// The last two are the `Slot`s and the `Run`. Returns false when a callback ended the run.
using Entry = bool (*)(void* const* tensors, const void* const* constants, void* arena, void* slots, void* run);
inline constexpr const char* kEntry = "graphlift_entry";

/// Performs the effect, the library call, or the push or pop of an open type, that has this number. `values` has the
/// elements or the slots of the node's operands, after a check's condition, and then of its results. Returns false when
/// the run must end.
bool call_back(Run* run, std::uint64_t number, void* const* values);
inline constexpr const char* kCallBack = "graphlift_call_back";

/// These give the address of the entry that a stack of the run gains or loses. Null when there is no room for one.
void* push(Run* run, std::uint64_t stack, std::uint64_t bytes) noexcept;
void* pop(Run* run, std::uint64_t stack, std::uint64_t bytes) noexcept;
inline constexpr const char *kPush = "graphlift_push", *kPop = "graphlift_pop";

/// `backends/jit/codegen/slots.h` describes these. A new array gets the sizes that the slot shows.
void pass(Slot* to, Slot* from, std::uint64_t is_last_use) noexcept;
void release(Slot* slot) noexcept;
bool allocate(Run* run, Slot* slot, std::uint64_t dtype, std::uint64_t rank) noexcept;
bool unshare(Run* run, Slot* slot) noexcept;
inline constexpr const char *kPass = "graphlift_pass", *kRelease = "graphlift_release",
                            *kAllocate = "graphlift_allocate", *kUnshare = "graphlift_unshare";

/// As `parallel::run_pieces`.
void run_pieces(std::int64_t pieces, parallel::Task task, void* context, std::uint64_t is_brief) noexcept;
inline constexpr const char* kRunPieces = "graphlift_run_pieces";

void swap_bytes(char* first, char* second, std::uint64_t bytes) noexcept;
inline constexpr const char* kSwapBytes = "graphlift_swap_bytes";

std::uint64_t wrapping_power(std::uint64_t base, std::uint64_t exponent) noexcept;
inline constexpr const char* kWrappingPower = "graphlift_wrapping_power";

}  // namespace graph::backends::jit
