// The file of a saved graph. `docs/saved-graphs.md` describes it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "formats/file.h"
#include "formats/saved/model.h"

namespace graph::saved {

inline constexpr std::string_view kMagic = "\x89GRAPH\r\n";
inline constexpr std::uint32_t kFormatVersion = 1;
/// The magic, the version, the checksum and the length of the rest.
inline constexpr std::size_t kHeaderBytes = 24;
inline constexpr std::uint64_t kMostFileBytes = std::uint64_t{64} << 30;
inline constexpr std::size_t kMostNodes = 1'000'000, kMostDepth = 2000;

/// How a printed value is formatted. Their positions here, unlike their values, are the same with every library.
inline constexpr std::array kStreamFlags{std::ios_base::boolalpha, std::ios_base::dec,       std::ios_base::hex,
                                         std::ios_base::oct,       std::ios_base::fixed,     std::ios_base::scientific,
                                         std::ios_base::left,      std::ios_base::right,     std::ios_base::internal,
                                         std::ios_base::showbase,  std::ios_base::showpoint, std::ios_base::showpos,
                                         std::ios_base::uppercase};
inline constexpr std::streamsize kMostWidth = 4096;

/// CRC-32, as in zip and PNG. It goes on from the checksum of the bytes before these.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

/// The part after the header. Without values, it is the model alone.
std::string encode(const Model& model, std::span<const ir::Array> values = {});
/// Verifies what it reads, and throws `Error` with the prefix and the fault.
Snapshot decode(std::string_view body, const std::string& prefix, bool has_values = true);
/// The same, of the rest of a file. Tensors are read straight into their arrays.
Snapshot decode(io::InputFile& file);

void save_file(const std::string& path, const Model& model, std::span<const ir::Array> values);
Snapshot load_file(const std::string& path);

}  // namespace graph::saved
