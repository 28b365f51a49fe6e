// The functions of `backends/jit/abi.h`, for one thread and with all memory in the state.
#pragma once

#include "aot/freestanding/base.h"

namespace graphlift::freestanding {

/// The statuses that every object has. Those of its checks follow.
enum Status : int { kSuccess, kMalformed, kOutOfRoom };

inline constexpr int kMaxRank = 8;

/// Generated code reads the first three members, which are those of the JIT's `Slot`. No two share their elements.
struct Slot {
  char* data;
  Size is_writable;
  Size sizes[kMaxRank];
  Size bytes, capacity, unused;
};

struct Stack {
  char *begin, *top, *end;
};

struct Run {
  char* state;
  Stack* stacks;
  int status = kMalformed;

  GRAPHLIFT_INLINE bool fail(int reason) {
    status = reason;
    return false;
  }
};

GRAPHLIFT_INLINE Slot& as_slot(void* address) { return *static_cast<Slot*>(address); }

/// For the sizes that the slot shows.
GRAPHLIFT_INLINE bool claim(Run* run, Slot& slot, Size element_bytes, Size rank) {
  slot.bytes = element_bytes;
  for (Size axis = 0; axis < rank; ++axis) {
    if (slot.sizes[axis] < 0 || __builtin_mul_overflow(slot.bytes, slot.sizes[axis], &slot.bytes))
      return run->fail(kOutOfRoom);
  }
  return slot.bytes <= slot.capacity || run->fail(kOutOfRoom);
}

GRAPHLIFT_INLINE void* push(Run* run, Size number, Size bytes) {
  Stack& stack = run->stacks[number];
  if (stack.end - stack.top >= bytes) return (stack.top += bytes) - bytes;
  run->fail(kOutOfRoom);
  return nullptr;
}

GRAPHLIFT_INLINE void* pop(Run* run, Size number, Size bytes) {
  Stack& stack = run->stacks[number];
  return stack.top - stack.begin >= bytes ? stack.top -= bytes : nullptr;
}

/// An entry is the elements and then the slot, whose size tells where they start.
inline bool push_open(Run* run, Size number, const Slot& slot) {
  char* const entry = static_cast<char*>(push(run, number, slot.bytes + static_cast<Size>(sizeof slot)));
  if (entry == nullptr) return false;
  __builtin_memcpy(entry, slot.data, slot.bytes);
  __builtin_memcpy(entry + slot.bytes, &slot, sizeof slot);
  return true;
}

inline bool pop_open(Run* run, Size number, Slot& slot) {
  Slot pushed;
  const void* const header = pop(run, number, sizeof slot);
  if (header == nullptr) return false;
  __builtin_memcpy(&pushed, header, sizeof slot);
  if (pushed.bytes > slot.capacity) return run->fail(kOutOfRoom);
  __builtin_memcpy(slot.data, run->stacks[number].top -= pushed.bytes, pushed.bytes);
  copy(pushed.sizes, kMaxRank, slot.sizes);
  slot.bytes = pushed.bytes;
  return true;
}

GRAPHLIFT_INLINE bool overlap(const void* a, Size a_bytes, const void* b, Size b_bytes) {
  const Size distance = reinterpret_cast<Size>(b) - reinterpret_cast<Size>(a);
  return distance < a_bytes && -distance < b_bytes;
}

struct Move {
  void *to, *from;
  Size bytes;
};

/// Makes the moves as if all at once, since one variable's new value may be another's old one.
[[gnu::noinline, gnu::cold]] inline void move_all(Move* moves, Size count) {
  const auto is_read = [&](const void* address) {
    for (Size i = 0; i < count; ++i) {
      if (moves[i].from == address) return true;
    }
    return false;
  };
  while (count > 0) {
    Size next = 0;
    while (next < count && moves[next].to != moves[next].from && is_read(moves[next].to)) ++next;
    if (next < count) {
      __builtin_memmove(moves[next].to, moves[next].from, moves[next].bytes);
      moves[next] = moves[--count];
      continue;
    }
    // Only cycles are left.
    const Move last = moves[--count];
    exchange_ranges(static_cast<char*>(last.to), static_cast<char*>(last.from), last.bytes);
    for (Size i = 0; i < count; ++i) moves[i].from = moves[i].from == last.to ? last.from : moves[i].from;
  }
}

// NOLINTBEGIN(misc-definitions-in-headers): an object has one copy of this text.
extern "C" {

bool graphlift_entry(void* const* tensors, const void* const* constants, void* arena, void* slots, Run* run);

[[gnu::always_inline]] void* graphlift_push(Run* run, Size stack, Size bytes) { return push(run, stack, bytes); }
[[gnu::always_inline]] void* graphlift_pop(Run* run, Size stack, Size bytes) { return pop(run, stack, bytes); }

/// Slots that pass elements to one another have equal capacities.
void graphlift_pass(Slot* to, Slot* from, Size is_last_use) {
  if (is_last_use != 0) {
    exchange(to->data, from->data);
  } else {
    __builtin_memcpy(to->data, from->data, from->bytes);
  }
  copy(from->sizes, kMaxRank, to->sizes);
  to->bytes = from->bytes;
}

[[gnu::always_inline]] void graphlift_release(Slot* /*slot*/) {}
[[gnu::always_inline]] unsigned char graphlift_unshare(Run* /*run*/, Slot* /*slot*/) { return 1; }

[[gnu::always_inline]] void graphlift_run_pieces(Size pieces, void (*task)(void*, Size, Size), void* context,
                                                 Size /*is_brief*/) {
  if (pieces > 0) task(context, 0, pieces);
}

void graphlift_swap_bytes(char* first, char* second, Size bytes) { exchange_ranges(first, second, bytes); }

unsigned long graphlift_wrapping_power(unsigned long base, unsigned long exponent) {
  unsigned long power = 1;
  for (; exponent != 0; exponent /= 2, base *= base) power *= exponent % 2 != 0 ? base : 1;
  return power;
}
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace graphlift::freestanding
