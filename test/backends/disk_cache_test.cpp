#include "backends/disk_cache.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::backends {
namespace {

namespace fs = std::filesystem;

struct Cache {
  fs::path only_entry() const {
    REQUIRE(std::distance(fs::directory_iterator(folder), {}) == 1);
    return *fs::directory_iterator(folder);
  }

  test::ScratchFolder scratch;
  fs::path folder = scratch.path() / "made" / "on demand";
  test::Setting setting{"GRAPH_CACHE_DIR", folder};
};

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE_METHOD(Cache, "the disk cache gives back what has the same kind and key") {
  const std::string key(100'000, 'k');
  const std::string bytes("a\0b", 3);
  CHECK(!load_cached("jit", key));
  store_cached("jit", key, bytes);
  CHECK(load_cached("jit", key) == bytes);
  CHECK(!load_cached("cuda", key));
  CHECK(!load_cached("jit", key + 'k'));
  store_cached("jit", key, "");
  CHECK(load_cached("jit", key) == "");
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  CHECK(fs::status(only_entry()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE_METHOD(Cache, "the disk cache is under XDG_CACHE_HOME by default") {
  const test::Setting unset("GRAPH_CACHE_DIR", "");
  const test::Setting caches("XDG_CACHE_HOME", scratch.path());
  store_cached("jit", "key", "code");
  CHECK(!fs::is_empty(scratch.path() / "graphlift"));
}

TEST_CASE_METHOD(Cache, "a damaged entry of the disk cache is a miss") {
  store_cached("jit", "key", "some machine code");
  const fs::path entry = only_entry();
  const std::string sound = contents_of(entry);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] ^= 1;
    scratch.write(entry, changed);
    CHECK(!load_cached("jit", "key"));
    scratch.write(entry, sound.substr(0, at));
    CHECK(!load_cached("jit", "key"));
  }
  store_cached("jit", "key", "new code");
  CHECK(load_cached("jit", "key") == "new code");
}

TEST_CASE_METHOD(Cache, "an entry that others could write, or of another key, is a miss") {
  store_cached("jit", "key", "code");
  const fs::path entry = only_entry();
  fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
  CHECK(!load_cached("jit", "key"));
  fs::remove(entry);
  store_cached("jit", "other", "other code");
  fs::rename(only_entry(), entry);
  CHECK(!load_cached("jit", "key"));
}

TEST_CASE_METHOD(Cache, "a disk cache that cannot be written stays empty") {
  scratch.write("made", "a file, where a folder is needed");
  store_cached("jit", "key", "code");
  CHECK(!load_cached("jit", "key"));
}

TEST_CASE_METHOD(Cache, "a full disk cache drops its oldest entries, and no other file") {
  store_cached("jit", "old", "code");
  const fs::path old = only_entry();
  scratch.write(folder / "notes.txt", "mine");
  for (const fs::path& path : {old, folder / "notes.txt"}) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
  }
  SECTION("by count") {
    for (std::uint64_t i = 0; i < kMaxCacheEntries + 100; ++i) store_cached("jit", std::to_string(i), "code");
    CHECK(static_cast<std::uint64_t>(std::distance(fs::directory_iterator(folder), {})) <= kMaxCacheEntries + 1);
  }
  SECTION("by size") {
    fs::resize_file(old, kMaxCacheBytes);
    store_cached("jit", "large", std::string(kMaxCacheBytes / 16, 'c'));
    CHECK(load_cached("jit", "large").has_value());
  }
  CHECK(!fs::exists(old));
  CHECK(contents_of(folder / "notes.txt") == "mine");
}

}  // namespace
}  // namespace graph::backends
