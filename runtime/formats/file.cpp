#include "formats/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace graph::io {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// A new file that is removed again unless it is committed. Failures are `std::system_error`s.
class Draft {
 public:
  explicit Draft(const fs::path& folder) {
    static std::atomic<unsigned> drafts{0};
    do {
      path_ = folder / detail::concatenate(".graphlift-", getpid(), '-', drafts++, ".tmp");
      descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor_ < 0 && errno == EEXIST);
    require(descriptor_ >= 0);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    close(descriptor_);
    if (!committed_) unlink(path_.c_str());
  }

  const fs::path& path() const { return path_; }

  void set_permissions(fs::perms permissions) const {
    require(fchmod(descriptor_, static_cast<mode_t>(permissions)) == 0);
  }

  void append(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
      require(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  void commit(const fs::path& target) {
    require(fsync(descriptor_) == 0 && std::rename(path_.c_str(), target.c_str()) == 0);
    committed_ = true;
  }

 private:
  static void require(bool succeeded) {
    if (!succeeded) throw std::system_error(last_error());
  }

  fs::path path_;
  int descriptor_ = -1;
  bool committed_ = false;
};

void replace_with_draft(std::string_view op, const std::string& path, const std::function<void(const Draft&)>& fill) {
  try {
    const fs::file_status existing = fs::status(path);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) detail::raise(op, ": ", path, ": not a regular file");
    // A rename needs no permission on the file that it replaces, so ask for it.
    if (fs::exists(existing) && access(path.c_str(), W_OK) != 0) throw std::system_error(last_error());
    fs::path target = path;
    while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
    Draft draft(target.parent_path());
    if (fs::exists(existing)) draft.set_permissions(existing.permissions());
    fill(draft);
    draft.commit(target);
  } catch (const std::system_error& error) {
    detail::raise(op, ": ", path, ": ", error.code().message());
  }
}

}  // namespace

InputFile::InputFile(std::string_view op, const std::string& path)
    : prefix_(detail::concatenate(op, ": ", path, ": ")) {
  // The size comes first, as opening a pipe would wait for a writer.
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!error && !fs::is_regular_file(status)) reject("not a regular file");
  if (!error) remaining_ = fs::file_size(path, error);
  if (error) reject(error.message());
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (file_ == nullptr) reject(last_error().message());
}

void InputFile::require_remaining(std::size_t bytes) const {
  if (bytes > remaining_)
    reject("the file is truncated: ", bytes, " more bytes are needed, but ", remaining_, " are left");
}

void InputFile::read(void* target, std::size_t bytes) {
  require_remaining(bytes);
  if (source_) {
    source_(target, bytes);
  } else if (std::fread(target, 1, bytes, file_.get()) != bytes) {
    reject(std::ferror(file_.get()) != 0 ? last_error().message() : "the file shrank while it was read");
  }
  remaining_ -= bytes;
}

std::string InputFile::read_text(std::size_t bytes) {
  require_remaining(bytes);
  std::string text(bytes, '\0');
  read(text.data(), bytes);
  return text;
}

void InputFile::step_back(std::uint64_t bytes) {
  if (fseeko(file_.get(), -static_cast<off_t>(bytes), SEEK_CUR) != 0) reject(last_error().message());
  remaining_ += bytes;
}

void replace_file(std::string_view op, const std::string& path, std::span<const std::string_view> pieces) {
  replace_with_draft(op, path, [&](const Draft& draft) {
    for (const std::string_view piece : pieces) draft.append(piece);
  });
}

void replace_file_by(std::string_view op, const std::string& path,
                     const std::function<void(const std::string&)>& write) {
  replace_with_draft(op, path, [&](const Draft& draft) { write(draft.path()); });
}

bool stays_in_folder(std::string_view name) {
  if (name.find_first_of(std::string_view("\0\\", 2)) != std::string_view::npos) return false;
  const std::string whole = detail::concatenate('/', name, '/');
  return std::ranges::none_of(std::array{"//", "/./", "/../"},
                              [&](const char* step) { return whole.find(step) != std::string::npos; });
}

std::string printable(std::string_view text, std::size_t longest) {
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

}  // namespace graph::io
