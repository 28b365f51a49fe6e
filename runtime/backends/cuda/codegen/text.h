// Writing CUDA source. No stream is involved, so the program's locale cannot change a number.
#pragma once

#include <string>
#include <type_traits>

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

}  // namespace graph::backends::gpu
