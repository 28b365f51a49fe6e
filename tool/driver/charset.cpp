#include "driver/charset.h"

#include <iconv.h>

#include <cstdint>
#include <optional>

#include "support/misuse.h"

namespace graphlift {
namespace {

namespace vfs = llvm::vfs;

/// Nothing for an unknown charset, or for text that it does not allow.
std::optional<std::string> convert(llvm::StringRef text, const std::string& from, const std::string& to) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  constexpr std::size_t kMaxBytesPerCharacter = 8;
  std::string converted((text.size() + 1) * kMaxBytesPerCharacter, '\0');
  char *in = const_cast<char*>(text.data()), *out = converted.data();
  std::size_t in_left = text.size(), out_left = converted.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  return converted.substr(0, converted.size() - out_left);
}

class ConvertedFile : public vfs::File {
 public:
  ConvertedFile(const vfs::Status& status, std::string text)
      : status_(vfs::Status::copyWithNewSize(status, text.size())), text_(std::move(text)) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t /*size*/,
                                                               bool /*needs_nul*/, bool /*is_volatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, name);
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  std::string text_;
};

class ConvertedFiles : public vfs::ProxyFileSystem {
 public:
  explicit ConvertedFiles(std::string charset)
      : ProxyFileSystem(llvm::IntrusiveRefCntPtr<vfs::FileSystem>(vfs::createPhysicalFileSystem())),
        charset_(std::move(charset)) {}

  /// Clang compares a file's size with what it reads.
  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    llvm::ErrorOr<vfs::Status> real = ProxyFileSystem::status(path);
    if (!real || !real->isRegularFile()) return real;
    const auto file = openFileForRead(path);
    return file ? (*file)->status() : real;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    const llvm::ErrorOr<vfs::Status> real = file ? (*file)->status() : file.getError();
    if (!real || !real->isRegularFile()) return file;
    const auto bytes = (*file)->getBuffer(path);
    if (!bytes) return bytes.getError();
    std::optional<std::string> text = convert((*bytes)->getBuffer(), charset_, "UTF-8");
    if (!text) return std::make_error_code(std::errc::illegal_byte_sequence);
    return std::make_unique<ConvertedFile>(*real, std::move(*text));
  }

 private:
  std::string charset_;
};

}  // namespace

bool is_utf8(llvm::StringRef charset) {
  return charset.equals_insensitive("utf-8") || charset.equals_insensitive("utf8");
}

std::string take_input_charset(Words& flags) {
  std::string charset;
  for (const std::string& flag : flags) {
    if (flag.starts_with(kInputCharsetFlag)) charset = flag.substr(kInputCharsetFlag.size());
  }
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with(kInputCharsetFlag); });
  return is_utf8(charset) ? "" : charset;
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> files_as_utf8(const std::string& charset) {
  if (charset.empty()) return vfs::createPhysicalFileSystem();
  if (!convert("", charset, "UTF-8")) throw Misuse("unknown charset " + in_quotes(charset) + " in -finput-charset");
  return llvm::makeIntrusiveRefCnt<ConvertedFiles>(charset);
}

std::string from_utf8(llvm::StringRef text, const std::string& charset) {
  std::optional<std::string> converted = convert(text, "UTF-8", charset);
  if (!converted) throw Misuse("the rewritten text cannot be written in " + in_quotes(charset));
  return std::move(*converted);
}

}  // namespace graphlift
