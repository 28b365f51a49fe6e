// `.npy` files. NumPy wrote those in npy/.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "modes.h"

namespace graph::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

std::string bytes_of(const fs::path& path) { return text(std::ifstream(path, std::ios::binary).rdbuf()); }

Tensor counts(DType dtype) { return astype(reshape(arange(24), {2, 3, 4}), dtype); }

/// A version 1 file with this header.
std::string file_with(const std::string& header, const std::string& elements = "") {
  return std::string("\x93NUMPY\1", 7) + '\0' + static_cast<char>(header.size()) + '\0' + header + elements;
}

std::string file_of_shape(const std::string& shape) {
  return file_with("{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + ", }", "12345678");
}

struct Folder {
  Folder() { fs::create_directories(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  Tensor load(const std::string& bytes) const {
    std::ofstream(file, std::ios::binary) << bytes;
    return load_npy(file);
  }
  std::string refusal(const std::string& bytes) const {
    return error_of([&] { load(bytes); });
  }

  fs::path path = fs::temp_directory_path() / ("graphlift-npy-test-" + std::to_string(getpid()));
  fs::path file = path / "x.npy";
};

}  // namespace

TEST_CASE("files load as NumPy wrote them") {
  for (const DType dtype : {boolean, u8, i32, u32, i64, u64, f32, f64}) {
    CHECK(typed(load_npy("npy/" + text(dtype) + ".npy")) == typed(counts(dtype)));
  }
  CHECK(typed(load_npy("npy/big_endian.npy")) == typed(counts(f64)));
  CHECK(typed(load_npy("npy/fortran.npy")) == typed(counts(f32)));
  CHECK(typed(load_npy("npy/fortran_big_endian.npy")) == typed(counts(i32)));
  CHECK(typed(load_npy("npy/version_2.npy")) == typed(counts(i32)));
  CHECK(typed(load_npy("npy/version_3.npy")) == typed(counts(i32)));
  CHECK(typed(load_npy("npy/scalar.npy")) == "f64 2.5");
  CHECK(load_npy("npy/empty.npy").shape() == Shape{0, 3});
}

TEST_CASE_METHOD(Folder, "headers of other writers load") {
  CHECK(typed(load(file_with(R"({"shape":(3L,),"fortran_order":False,"descr":"b1"})", {'\0', '\1', '\xff'})) + 0) ==
        "~i32 [0, 1, 1]");
}

TEST_CASE_METHOD(Folder, "saving writes the bytes that NumPy does") {
  for (const std::string name : {"boolean", "u8", "i32", "u32", "i64", "u64", "f32", "f64", "scalar", "empty"}) {
    save_npy(file, load_npy("npy/" + name + ".npy"));
    CHECK(bytes_of(file) == bytes_of("npy/" + name + ".npy"));
  }
  save_npy(file, arange(3));
  CHECK_THAT(bytes_of(file), ContainsSubstring("'shape': (3,), }"));
}

TEST_CASE("an unsupported dtype is named") {
  CHECK_THAT(error_of([] { load_npy("npy/longdouble.npy"); }),
             ContainsSubstring("load_npy: npy/longdouble.npy: dtype '<f16' (longdouble) is not supported"));
  CHECK_THAT(error_of([] { load_npy("npy/structured.npy"); }),
             ContainsSubstring("dtype [('age', '<i4')] (structured) is not supported"));
}

TEST_CASE_METHOD(Folder, "a file that is cut short anywhere is refused") {
  const std::string whole = bytes_of("npy/u8.npy");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THAT(refusal(whole.substr(0, size)),
               ContainsSubstring(size < 6 ? "not a .npy file" : "the file is truncated"));
  }
}

TEST_CASE_METHOD(Folder, "a lying header is refused before its size is allocated") {
  CHECK_THAT(refusal(file_of_shape("(1000000000000,)")),
             ContainsSubstring("f64[1000000000000] needs 8000000000000 bytes, but 8 follow the header"));
  CHECK_THAT(refusal(file_of_shape("(4294967296, 4294967296)")), ContainsSubstring("more than 2^40 elements"));
  CHECK_THAT(refusal(file_of_shape("(-1,)")), ContainsSubstring("has a negative dimension"));
  CHECK_THAT(refusal(file_of_shape("(99999999999999999999,)")), ContainsSubstring("expected a dimension"));
  CHECK_THAT(refusal(file_of_shape("(1,1,1,1,1,1,1,1,1)")), ContainsSubstring("more than 8 dimensions"));
  CHECK_THAT(refusal(std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12)),
             ContainsSubstring("the header claims 4294967295 bytes"));
}

TEST_CASE_METHOD(Folder, "what is no .npy file is refused") {
  CHECK_THAT(refusal(file_with("{'descr': '<f8'}")), ContainsSubstring("the header lacks"));
  CHECK_THAT(refusal(file_with("{'descr")), ContainsSubstring("the header is malformed"));
  CHECK_THAT(refusal(file_with("{'\x1b[2J': 1}")), ContainsSubstring("unknown key '?[2J'"));
  CHECK_THAT(refusal(std::string("\x93NUMPY\4\0", 8)), ContainsSubstring("format version 4.0 is not supported"));
  CHECK_THAT(refusal("PK\3\4 and so on"), ContainsSubstring("a zip archive such as .npz"));
  CHECK_THAT(error_of([&] { load_npy(path); }), ContainsSubstring("not a regular file"));
  CHECK_THAT(error_of([&] { load_npy(path / "missing.npy"); }), ContainsSubstring("missing.npy: No such file"));
}

TEST_CASE_METHOD(Folder, "saving replaces a file whole, through a link and with its permissions") {
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  save_npy(file, 1);
  fs::permissions(file, kPrivate);
  fs::create_symlink(file.filename(), path / "link.npy");
  const std::ifstream reader(file, std::ios::binary);
  const std::string before = bytes_of(file);

  save_npy(path / "link.npy", 2);
  CHECK(typed(load_npy(file)) == "i32 2");
  CHECK(text(reader.rdbuf()) == before);
  CHECK(fs::status(file).permissions() == kPrivate);
  CHECK(std::distance(fs::directory_iterator(path), {}) == 2);
}

TEST_CASE_METHOD(Folder, "a save that fails loses nothing") {
  save_npy(file, 1);
  CHECK_THAT(error_of([&] { save_npy(file, Tensor()); }), ContainsSubstring("save_npy: the tensor is empty"));
  CHECK_THAT(error_of([&] { save_npy(path, 2); }), ContainsSubstring("not a regular file"));
  CHECK_THAT(error_of([&] { save_npy(path / "missing" / "x.npy", 2); }), ContainsSubstring("x.npy: No such file"));
  CHECK(typed(load_npy(file)) == "i32 1");
  CHECK(std::distance(fs::directory_iterator(path), {}) == 1);
}

}  // namespace graph::testing
