// Files as the tensor formats need them. Failures are `Error`s that name the op and the path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/raise.h"

namespace graph::io {

/// A regular file, read from the front. Its size is known, so a header's claims can be tested before they are trusted.
/// It is never mapped, since whoever rewrites a mapped file changes its readers' memory or makes it fault.
class InputFile {
 public:
  InputFile(std::string_view op, const std::string& path);
  /// A member of an archive. `source` copies its next bytes, or throws.
  InputFile(std::string prefix, std::uint64_t size, std::function<void(void* target, std::size_t bytes)> source)
      : prefix_(std::move(prefix)), source_(std::move(source)), remaining_(size) {}

  /// How each message starts.
  const std::string& prefix() const { return prefix_; }
  std::uint64_t remaining() const { return remaining_; }
  void read(void* target, std::size_t bytes);
  std::string read_text(std::size_t bytes);
  /// So that the last bytes that were read are read again. Not of a member.
  void step_back(std::uint64_t bytes);

  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    detail::raise(prefix_, parts...);
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  void require_remaining(std::size_t bytes) const;

  std::string prefix_;
  std::unique_ptr<std::FILE, Close> file_;
  std::function<void(void*, std::size_t)> source_;
  std::uint64_t remaining_ = 0;
};

/// Writes the pieces beside the path and renames the result, so that the file is replaced whole or not at all.
/// A link is followed, and an existing file's permissions are kept.
void replace_file(std::string_view op, const std::string& path, std::span<const std::string_view> pieces);
inline void replace_file(std::string_view op, const std::string& path, std::initializer_list<std::string_view> pieces) {
  replace_file(op, path, std::span(pieces));
}

/// The same for a writer that opens the draft by its path.
void replace_file_by(std::string_view op, const std::string& path,
                     const std::function<void(const std::string&)>& write);

/// Whether a name from a file leads to a place below that file's folder, by the shortest way.
bool stays_in_folder(std::string_view name);

/// Text from a file, made fit for a message.
std::string printable(std::string_view text, std::size_t longest = 60);

}  // namespace graph::io
