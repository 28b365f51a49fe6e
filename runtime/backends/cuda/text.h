// Writing CUDA source. No stream is involved, so the program's locale cannot change a number.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include "plan/plan.h"

namespace graph::backends::gpu {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_enum_v<Part> || (std::is_integral_v<Part> && !std::is_same_v<Part, char>)) {
      joined += std::to_string(+part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

/// A loop in which the threads of `team` share the values of `i`.
inline std::string shared_loop(std::int64_t count, std::string_view body) {
  // A variable stays in registers only if its indices are constants.
  return text(count > plan::kRegisterElements ? "#pragma unroll 1\n" : "", "for (Index i = team.first; i < ", count,
              "; i += team.stride) {\n", body, "}\n");
}

}  // namespace graph::backends::gpu
