// A zip archive of `.npy` files, by way of minizip.
#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <set>
#include <system_error>
#include <vector>

#include "formats/foreign.h"
#include "formats/json.h"
#include "formats/npy.h"
#include "formats/npy_header.h"
#include "graph/io.hpp"
#include "operands/operand.h"

namespace graph {
namespace {

constexpr std::string_view kSuffix = ".npy";
/// The format counts a name's bytes in 16 bits, and minizip writes the number of members so.
constexpr std::size_t kLongestName = 0xffff, kMostSaved = 0xfffe;
/// minizip counts the bytes of one call in an `int`.
constexpr std::size_t kPieceBytes = std::size_t{1} << 30;

struct Member {
  std::string name;
  unz_file_info64 info{};
  unz64_file_pos position{};
};

unzFile open_archive(const std::string& path) {
  zlib_filefunc64_def functions{};
  fill_fopen64_filefunc(&functions);
  // It is asked after a short read. minizip would take the end of the file for zeros.
  functions.zerror_file = [](void* /*context*/, void* /*file*/) { return 1; };
  return unzOpen2_64(path.c_str(), &functions);
}

class ArchiveReader {
 public:
  ArchiveReader(const io::InputFile& file, const std::string& path) : file_(file), zip_(open_archive(path), unzClose) {
    if (zip_ == nullptr) file.reject("the archive is truncated or malformed: it does not end in a directory");
  }

  /// Tests every claim of the directory that an allocation could follow from.
  std::vector<Member> members(std::uint64_t size, std::uint64_t most_growth) {
    std::vector<Member> all;
    std::set<std::string> names;
    std::uint64_t packed = 0, growth = 0;
    for (int status = unzGoToFirstFile(zip_.get()); status != UNZ_END_OF_LIST_OF_FILE;
         status = unzGoToNextFile(zip_.get())) {
      require(status);
      const Member& member = all.emplace_back(current());
      if (!names.insert(member.name).second) file_.reject(title_of(member), " occurs twice");
      // Members that overlap could ask for many large copies.
      if (member.info.compressed_size > size - packed)
        file_.reject(title_of(member), " claims more bytes than the archive has");
      packed += member.info.compressed_size;
      require_sound(member);
      growth += member.info.uncompressed_size - std::min(member.info.uncompressed_size, member.info.compressed_size);
    }
    if (growth > most_growth) {
      file_.reject("unpacking would add ", growth, " bytes, but the limit is ", most_growth,
                   "; if you trust the file, pass a larger one as the second argument");
    }
    return all;
  }

  Tensor read(const Member& member) {
    require(unzGoToFilePos64(zip_.get(), &member.position));
    require(unzOpenCurrentFile(zip_.get()));
    io::InputFile contents(file_.prefix() + title_of(member) + ": ", member.info.uncompressed_size,
                           [&](void* target, std::size_t bytes) {
                             for (char* next = static_cast<char*>(target); bytes > 0;) {
                               const int count = unzReadCurrentFile(zip_.get(), next, std::min(bytes, kPieceBytes));
                               if (count <= 0) file_.reject(title_of(member), " is damaged, or shorter than it claims");
                               next += count;
                               bytes -= static_cast<std::size_t>(count);
                             }
                           });
    Tensor x = io::read_npy(contents);
    if (contents.remaining() > 0) contents.reject(contents.remaining(), " bytes follow its elements");
    if (unzCloseCurrentFile(zip_.get()) != UNZ_OK) contents.reject("its checksum is wrong");
    return x;
  }

 private:
  static std::string title_of(const Member& member) { return "member '" + io::printable(member.name) + "'"; }

  void require(int status) const {
    if (status != UNZ_OK) file_.reject("the archive is truncated or malformed");
  }

  Member current() {
    Member member;
    require(unzGetCurrentFileInfo64(zip_.get(), &member.info, nullptr, 0, nullptr, 0, nullptr, 0));
    member.name.resize(member.info.size_filename);
    require(
        unzGetCurrentFileInfo64(zip_.get(), nullptr, member.name.data(), member.name.size(), nullptr, 0, nullptr, 0));
    require(unzGetFilePos64(zip_.get(), &member.position));
    return member;
  }

  void require_sound(const Member& member) const {
    constexpr std::uint64_t kMostDeflation = 1032;
    const unz_file_info64& info = member.info;
    if (!io::stays_in_folder(member.name)) file_.reject(title_of(member), " is not a plain path inside the archive");
    if (!member.name.ends_with(kSuffix)) file_.reject(title_of(member), " is not a .npy file");
    if ((info.flag & 1U) != 0) file_.reject(title_of(member), " is encrypted");
    const bool is_deflated = info.compression_method == Z_DEFLATED;
    if (!is_deflated && info.compression_method != 0)
      file_.reject(title_of(member), " is compressed in a way that NumPy does not write");
    if (is_deflated ? info.uncompressed_size / kMostDeflation > info.compressed_size
                    : info.uncompressed_size != info.compressed_size) {
      file_.reject(title_of(member), " claims ", info.uncompressed_size, " bytes, which its ", info.compressed_size,
                   " cannot hold");
    }
  }

  const io::InputFile& file_;
  std::unique_ptr<void, int (*)(unzFile)> zip_;
};

struct NpyFile {
  std::string name, header;
  detail::Array elements;
};

void write_archive(const std::string& path, const std::vector<NpyFile>& files, bool compresses) {
  constexpr unsigned kNamesAreUtf8 = 1U << 11U, kMemoryLevel = 8;
  // Well below 4 GB, since what does not compress grows a little.
  constexpr std::size_t kNeedsZip64 = std::size_t{1} << 31;
  const auto require = [](bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
  };
  const auto close = [](zipFile zip) { return zipClose(zip, nullptr); };
  std::unique_ptr<void, decltype(close)> zip(zipOpen64(path.c_str(), APPEND_STATUS_CREATE));
  require(zip != nullptr);
  // One date for all, so that equal tensors give equal files.
  const zip_fileinfo info{{0, 0, 0, 1, 0, 1980}, 0, 0, 0};
  for (const NpyFile& file : files) {
    require(zipOpenNewFileInZip4_64(zip.get(), file.name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                    compresses ? Z_DEFLATED : 0, compresses ? Z_DEFAULT_COMPRESSION : 0, /*raw=*/0,
                                    -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY, nullptr, 0, 0, kNamesAreUtf8,
                                    file.elements.bytes() >= kNeedsZip64) == ZIP_OK);
    for (std::string_view rest :
         {std::string_view(file.header), std::string_view(file.elements.as<char>(), file.elements.bytes())}) {
      for (; !rest.empty(); rest.remove_prefix(std::min(rest.size(), kPieceBytes))) {
        require(zipWriteInFileInZip(zip.get(), rest.data(), std::min(rest.size(), kPieceBytes)) == ZIP_OK);
      }
    }
    require(zipCloseFileInZip(zip.get()) == ZIP_OK);
  }
  require(close(zip.release()) == ZIP_OK);
}

}  // namespace

template <>
std::map<std::string, Tensor> load_npz(const std::string& path, std::uint64_t most_growth) {
  constexpr std::uint64_t kEmptyArchiveBytes = 22;
  detail::require_no_trace("load_npz");
  io::InputFile file("load_npz", path);
  const std::uint64_t size = file.remaining();
  const std::string magic = file.read_text(std::min<std::uint64_t>(size, 4));
  if (magic == "PK\5\6" && size == kEmptyArchiveBytes) return {};
  if (!magic.starts_with("PK"))
    file.reject(magic == "\x93NUM" ? "a .npy file, not an archive; use load_npy" : "not a .npz file");
  ArchiveReader archive(file, path);
  std::map<std::string, Tensor> tensors;
  for (const Member& member : archive.members(size, most_growth)) {
    tensors.emplace(member.name.substr(0, member.name.size() - kSuffix.size()), archive.read(member));
  }
  return tensors;
}

template <>
void save_npz(const std::string& path, const NamedTensors& tensors, bool compresses) {
  if (tensors.size() > kMostSaved)
    detail::raise("save_npz: got ", tensors.size(), " tensors, but the limit is ", kMostSaved);
  std::vector<NpyFile> files;
  for (const auto& [name, tensor] : tensors) {
    const std::string op = "save_npz: tensor '" + io::printable(name) + "'", file_name = name + std::string(kSuffix);
    if (file_name.size() > kLongestName || !io::stays_in_folder(file_name) || io::as_utf8(name) != name) {
      detail::raise(op, ": the name must be a plain relative path, in UTF-8");
    }
    detail::Array elements = ops::on_host(op.c_str(), detail::read(tensor, op.c_str()));
    files.push_back({file_name, io::npy_header(op, ir::type_of(elements)), std::move(elements)});
  }
  io::replace_file_by("save_npz", path, [&](const std::string& draft) { write_archive(draft, files, compresses); });
}

}  // namespace graph
