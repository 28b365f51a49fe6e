#include "core/fork_delay.h"

#include <pthread.h>

namespace graph::parallel {
namespace {

pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
constinit thread_local int delays = 0;

// A thread that forks under a delay of its own cannot wait for that.
void close_gate() {
  if (delays == 0) pthread_rwlock_wrlock(&gate);
}

void open_gate() {
  if (delays == 0) pthread_rwlock_unlock(&gate);
}

/// The child's thread has another id, and so cannot unlock the old one.
void make_gate_anew() {
  pthread_rwlock_init(&gate, nullptr);
  if (delays > 0) pthread_rwlock_rdlock(&gate);
}

[[gnu::constructor]] void watch_forks() { pthread_atfork(close_gate, open_gate, make_gate_anew); }

}  // namespace

ForkDelay::ForkDelay() {
  if (delays++ == 0) pthread_rwlock_rdlock(&gate);
}

ForkDelay::~ForkDelay() {
  if (--delays == 0) pthread_rwlock_unlock(&gate);
}

}  // namespace graph::parallel
