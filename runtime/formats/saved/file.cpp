#include <zlib.h>

#include <array>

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

}  // namespace

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
  return static_cast<std::uint32_t>(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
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
