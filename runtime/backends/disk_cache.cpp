// An entry is one file: a checksum of the rest, the whole key, and the bytes. Its name is only a hash of the key.
#include "backends/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace graph::backends {
namespace {

namespace fs = std::filesystem;

/// Marks our files, unfinished ones included, since the folder may hold others.
constexpr std::string_view kExtension = ".graphlift-cache";
constexpr std::uint64_t kMaxEntryBytes = kMaxCacheBytes / 8;
/// A process measures the cache at its first store, and again whenever it has added this fraction of a bound.
constexpr std::uint64_t kTrimsPerFill = 32;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

std::uint64_t hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string checksum(std::string_view bytes) {
  const std::uint64_t value = hash(bytes);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

fs::path setting(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// Empty when there is no place for a cache.
fs::path cache_folder() {
  if (fs::path chosen = setting("GRAPH_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path caches = setting("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "graphlift";
  const fs::path home = setting("HOME");
  return home.is_absolute() ? home / ".cache" / "graphlift" : fs::path();
}

std::string heading_of(std::string_view kind, std::string_view key) {
  std::string heading = "GraphLift " GRAPHLIFT_VERSION " for user " + std::to_string(geteuid()) + '\n';
  for (const std::string_view part : {kind, key}) heading.append(std::to_string(part.size()) + '\n').append(part);
  return heading;
}

std::string name_of(std::string_view heading) { return std::to_string(hash(heading)).append(kExtension); }

/// An entry is code that will run, so nobody else may have been able to write it.
bool is_private(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::optional<std::string> read_entry(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status = {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0 || !is_private(status)) return std::nullopt;
  if (static_cast<std::uint64_t>(status.st_size) > kMaxEntryBytes) return std::nullopt;
  std::string contents(static_cast<std::size_t>(status.st_size), '\0');
  if (read(file.get(), contents.data(), contents.size()) != status.st_size) return std::nullopt;
  futimens(file.get(), nullptr);
  return contents;
}

void make_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_private_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

/// There is no `fsync`: the checksum rejects what a crash leaves.
bool write_entry(const fs::path& path, std::string_view contents) {
  std::string draft = (path.parent_path() / "draft-XXXXXX").string().append(kExtension);
  const Descriptor file(mkostemps(draft.data(), static_cast<int>(kExtension.size()), O_CLOEXEC));
  if (file.get() < 0) return false;
  const bool is_written = write(file.get(), contents.data(), contents.size()) == std::ssize(contents) &&
                          rename(draft.c_str(), path.c_str()) == 0;
  if (!is_written) unlink(draft.c_str());
  return is_written;
}

void trim(const fs::path& folder) {
  struct Entry {
    std::pair<std::int64_t, std::int64_t> last_use;
    std::uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    struct stat status = {};
    if (!path.native().ends_with(kExtension) || lstat(path.c_str(), &status) != 0 || !is_private(status)) continue;
    entries.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<std::uint64_t>(status.st_size), path});
  }
  std::ranges::sort(entries, std::greater(), &Entry::last_use);
  // This leaves room for what is added before the next time.
  std::uint64_t bytes = kMaxCacheBytes / kTrimsPerFill;
  std::uint64_t count = kMaxCacheEntries / kTrimsPerFill;
  for (const Entry& entry : entries) {
    bytes += entry.bytes;
    if (++count > kMaxCacheEntries || bytes > kMaxCacheBytes) unlink(entry.path.c_str());
  }
}

bool is_time_to_trim(std::uint64_t added_bytes) {
  constexpr std::uint64_t kInterval = kMaxCacheBytes / kTrimsPerFill;
  static std::atomic<std::uint64_t> added{kInterval};
  added += std::max(added_bytes, kMaxCacheBytes / kMaxCacheEntries);
  if (added < kInterval) return false;
  added = 0;
  return true;
}

}  // namespace

std::optional<std::string> load_cached(std::string_view kind, std::string_view key) noexcept try {
  const fs::path folder = cache_folder();
  if (folder.empty()) return std::nullopt;
  const std::string heading = heading_of(kind, key);
  const std::optional<std::string> contents = read_entry(folder / name_of(heading));
  if (!contents || contents->size() < sizeof(std::uint64_t)) return std::nullopt;
  const std::string_view checked = std::string_view(*contents).substr(sizeof(std::uint64_t));
  if (!contents->starts_with(checksum(checked)) || !checked.starts_with(heading)) return std::nullopt;
  return std::string(checked.substr(heading.size()));
} catch (const std::exception&) {
  return std::nullopt;
}

void store_cached(std::string_view kind, std::string_view key, std::string_view bytes) noexcept try {
  const fs::path folder = cache_folder();
  std::string contents = heading_of(kind, key);
  const fs::path path = folder / name_of(contents);
  contents.append(bytes);
  contents.insert(0, checksum(contents));
  if (folder.empty() || contents.size() > kMaxEntryBytes) return;
  make_private_folders(folder);
  if (write_entry(path, contents) && is_time_to_trim(contents.size())) trim(folder);
} catch (const std::exception&) {
  return;
}

}  // namespace graph::backends
