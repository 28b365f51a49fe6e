#include <array>
#include <cstring>

#include "formats/file.h"
#include "formats/saved/format.h"

namespace graph::saved {
namespace {

struct Header {
  std::array<char, 8> magic;
  std::uint32_t version, checksum;
  std::uint64_t length;
};
static_assert(sizeof(Header) == kHeaderBytes);

/// The first is for one byte, and each further one for a byte that has one more after it.
constexpr auto kRemainders = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1U ^ ((remainder & 1U) != 0 ? 0xedb88320U : 0);
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
  std::uint32_t remainder = ~before;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    word ^= remainder;
    remainder = 0;
    for (unsigned i = 0; i < 8; ++i) remainder ^= kRemainders[7 - i][word >> (8 * i) & 0xffU];
  }
  for (const char byte : bytes)
    remainder = remainder >> 8U ^ kRemainders[0][(remainder ^ static_cast<unsigned char>(byte)) & 0xffU];
  return ~remainder;
}

void save_file(const std::string& path, const Model& model, std::span<const ir::Array> values) {
  const std::string body = encode(model, values);
  if (body.size() > kMostFileBytes) detail::raise("save: ", path, ": the graph is over the limit of 64 GB");
  Header header{{}, kFormatVersion, checksum(body), body.size()};
  kMagic.copy(header.magic.data(), kMagic.size());
  io::replace_file("save", path, {{reinterpret_cast<const char*>(&header), sizeof header}, body});
}

Snapshot load_file(const std::string& path) {
  io::InputFile file("load", path);
  Header header{};
  const std::string magic = file.read_text(std::min<std::uint64_t>(kMagic.size(), file.remaining()));
  if (!kMagic.starts_with(magic)) file.reject("not a saved graph");
  file.read(&header.version, sizeof header - kMagic.size());
  if (header.version != kFormatVersion) {
    file.reject("its format is version ", header.version, ", and this GraphLift reads version ", kFormatVersion,
                header.version > kFormatVersion ? "; use a newer one" : "");
  }
  if (header.length > kMostFileBytes) file.reject("it claims ", header.length, " bytes, but the limit is 64 GB");
  if (header.length != file.remaining()) {
    file.reject("the file is ", header.length > file.remaining() ? "truncated" : "too long", ": it should have ",
                header.length, " bytes after its header, but has ", file.remaining());
  }
  // The file is read twice, so that it is never in memory beside its tensors.
  constexpr std::uint64_t kPieceBytes = 1 << 16;
  std::uint32_t found = 0;
  while (file.remaining() > 0) found = checksum(file.read_text(std::min(kPieceBytes, file.remaining())), found);
  if (found != header.checksum) file.reject("the file is corrupt: its checksum does not match");
  file.step_back(header.length);
  return decode(file);
}

}  // namespace graph::saved
