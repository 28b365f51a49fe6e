/* Tracks a body that drifts and spins, with a filter that was compiled ahead of time. It links nothing of GraphLift. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "filter.h"

enum { kReadings = 6, kStates = 12 };

static _Alignas(64) char state[FILTER_STATE_SIZE];

int main(int argc, char** argv) {
  char* end = NULL;
  const long ticks = argc > 1 ? strtol(argv[1], &end, 10) : 2000;
  if (argc > 2 || ticks < 1 || (end != NULL && *end != '\0')) {
    fputs("usage: kalman [TICKS]\n", stderr);
    return 2;
  }

  const double rates[kReadings] = {1, -2, 0.5, 0.1, 0, -0.3};
  double z[kReadings], estimate[kStates];
  filter_init(state);
  for (long tick = 0; tick < ticks; ++tick) {
    for (int i = 0; i < kReadings; ++i) z[i] = rates[i] * 0.01 * (double)tick + 0.2 * rand() / RAND_MAX - 0.1;
    /* The sensor fails once. The filter says so, and goes on from where it was. */
    if (tick == ticks / 2 + 1) z[0] = NAN;
    const int status = filter_run(state, z, estimate);
    if (status != 0) printf("tick %ld: %s\n", tick, filter_error(status));
  }

  printf("rates:");
  for (int i = kReadings; i < kStates; ++i) printf(" %.2f", estimate[i]);
  printf("\n");
  return 0;
}
