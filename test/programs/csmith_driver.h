// What Csmith's programs need.
#include <sys/time.h>

#include <csignal>

#include "csmith.h"

// C converts in braces where C++ calls that narrowing.
#pragma GCC diagnostic ignored "-Wnarrowing"

namespace driver {

/// Some of Csmith's programs never end. The eager run finds those, so that no back end is given one.
inline void limit_cpu_time(int milliseconds) {
  std::signal(SIGVTALRM, [](int) {
    std::fputs("out of time\n", stderr);
    std::_Exit(1);
  });
  const itimerval timer{{}, {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

/// Runs what was Csmith's `main`, which prints a checksum after each global.
inline void run_csmith(int (*main)()) {
  limit_cpu_time(std::getenv("GRAPH_EAGER") ? 20 : 120'000);
  crc32_context = 0xFFFFFFFFU;
  try {
    main();
  } catch (...) {
    show_exception();
  }
  limit_cpu_time(0);
}

}  // namespace driver
