// Compiled code, kept between processes in `GRAPH_CACHE_DIR`, or else in `graphlift/` of the XDG cache folder.
// Whatever goes wrong is a miss: nothing here throws. Any number of threads and processes may use it at once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graph::backends {

/// When the cache outgrows either of these, it drops what was used longest ago.
inline constexpr std::uint64_t kMaxCacheBytes = std::uint64_t{256} << 20;
inline constexpr std::uint64_t kMaxCacheEntries = 2048;

/// What this user stored under the same kind and key, with the same version of GraphLift. `kind` names a back end.
/// `key` is text of any length, which must tell apart everything else that the bytes depend on.
std::optional<std::string> load_cached(std::string_view kind, std::string_view key) noexcept;

void store_cached(std::string_view kind, std::string_view key, std::string_view bytes) noexcept;

}  // namespace graph::backends
