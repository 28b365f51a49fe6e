/* Calls compiled graphs. `graphs.h` includes their headers, and defines GRAPHS(X) to apply X to each name.
   driver NAME FOLDER... reads, for each call, FOLDER/sizes: the number of inputs, and then the bytes of each input and
   output. It takes the inputs from FOLDER/inputs, and writes FOLDER/outputs and FOLDER/status. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graphs.h"

enum { kMostPointers = 40, kGuard = 256 };

/* A function ignores the pointers that it does not take. */
#define EIGHT void*, void*, void*, void*, void*, void*, void*, void*
#define FROM(i) p[i], p[i + 1], p[i + 2], p[i + 3], p[i + 4], p[i + 5], p[i + 6], p[i + 7]
typedef int Run(void*, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT);

struct Graph {
  const char* name;
  size_t (*state_size)(void);
  void (*init)(void*);
  void (*run)(void);
  const char* (*error)(int);
};

#define ENTRY(name) {#name, name##_state_size, name##_init, (void (*)(void))name##_run, name##_error},
static const struct Graph graphs[] = {GRAPHS(ENTRY)};

static FILE* open_in(const char* folder, const char* name, const char* mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return fopen(path, mode);
}

/* Filled with a pattern that is a NaN, and followed by more of it. */
static char* guarded(size_t bytes) {
  const size_t all = (bytes + 63) / 64 * 64 + kGuard;
  return memset(aligned_alloc(64, all), 0xff, all);
}

static void require_guard(const char* end) {
  for (int i = 0; i < kGuard; ++i) {
    if (end[i] != (char)0xff) abort();
  }
}

static void call(const struct Graph* graph, void* state, const char* folder) {
  FILE *sizes = open_in(folder, "sizes", "r"), *inputs = open_in(folder, "inputs", "rb");
  FILE *outputs = open_in(folder, "outputs", "wb"), *status = open_in(folder, "status", "w");
  char* p[kMostPointers] = {0};
  size_t bytes[kMostPointers], input_count = 0, count = 0;
  if (fscanf(sizes, "%zu", &input_count) != 1) abort();
  for (; fscanf(sizes, "%zu", bytes + count) == 1; ++count) {
    p[count] = guarded(bytes[count]);
    if (count < input_count && fread(p[count], 1, bytes[count], inputs) != bytes[count]) abort();
  }
  if (getenv("IN_PLACE") != NULL) p[input_count] = p[0];
  const int result = ((Run*)graph->run)(state, FROM(0), FROM(8), FROM(16), FROM(24), FROM(32));
  fprintf(status, "%s", graph->error(result));
  for (size_t i = 0; i < count; ++i) {
    require_guard(p[i] + bytes[i]);
    if (i >= input_count) fwrite(p[i], 1, bytes[i], outputs);
  }
}

int main(int argc, char** argv) {
  const struct Graph* graph = graphs;
  while (strcmp(graph->name, argv[1]) != 0) ++graph;
  const size_t bytes = graph->state_size();
  char* state = guarded(bytes);
  graph->init(state);
  for (int i = 2; i < argc; ++i) {
    call(graph, state, argv[i]);
    require_guard(state + bytes);
    /* A state can be moved. */
    char* moved = memcpy(guarded(bytes), state, bytes);
    memset(state, 0xff, bytes);
    state = moved;
  }
  return 0;
}
