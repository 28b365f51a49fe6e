#include <cmath>
#include <filesystem>
#include <fstream>

#include "ops/modes.h"
#include "support/scratch_folder.h"

namespace graph::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

/// The elements start `misalignment` bytes past a multiple of 8.
std::string file_with(std::string header, const std::string& elements = "", std::size_t misalignment = 0) {
  while (header.size() % 8 != misalignment) header += ' ';
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header + elements;
}

std::string entry(const std::string& dtype, const std::string& shape, const std::string& offsets) {
  return R"({"dtype":")" + dtype + R"(","shape":[)" + shape + R"(],"data_offsets":[)" + offsets + "]}";
}

template <class T>
std::string file_of(const std::string& dtype, const std::vector<T>& elements, std::size_t misalignment = 0) {
  const std::string bytes(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T));
  return file_with(R"({"x":)" + entry(dtype, text(elements.size()), "0," + text(bytes.size())) + "}", bytes,
                   misalignment);
}

struct Scratch {
  std::map<std::string, Tensor> load(const std::string& bytes) const {
    fs::remove(file);
    std::ofstream(file, std::ios::binary) << bytes;
    return load_safetensors(file);
  }
  std::string refusal(const std::string& bytes) const {
    return error_of([&] { load(bytes); });
  }

  test::ScratchFolder folder;
  fs::path file = folder.path() / "x.safetensors";
};

}  // namespace

TEST_CASE_METHOD(Scratch, "every dtype, shape and name survives saving and loading") {
  std::map<std::string, Tensor> saved{{"", 2.5}, {"a\"b\\\n\1é😀", zeros({0, 3})}};
  for (const DType dtype : {boolean, u8, i32, u32, i64, u64, f32, f64}) {
    saved[text(dtype)] = astype(reshape(arange(15), {3, 5}), dtype);
  }
  save_safetensors(file, saved);
  const auto loaded = load_safetensors(file);
  REQUIRE(loaded.size() == saved.size());
  for (const auto& [name, x] : saved) CHECK(detail::read(loaded.at(name)).array.identical(detail::read(x).array));

  save_safetensors(file, {});
  CHECK(load_safetensors(file).empty());
}

TEST_CASE_METHOD(Scratch, "narrow types widen") {
  using Halves = std::vector<std::uint16_t>;
  CHECK(typed(load(file_of("F16", Halves{0x3c00, 0xc100, 0x7bff, 0x8000, 0xfc00, 0x7e00})).at("x")) ==
        "f32 [1, -2.5, 65504, -0, -inf, nan]");
  CHECK(load(file_of("F16", Halves{1, 0x3ff, 0x400})).at("x").to_vector<float>() ==
        std::vector{0x1p-24F, 1023 * 0x1p-24F, 0x1p-14F});
  CHECK(typed(load(file_of("BF16", Halves{0x3f80, 0xc020, 0x7f80}, 1)).at("x")) == "f32 [1, -2.5, inf]");
  CHECK(typed(load(file_of("I16", Halves{0xffff, 7})).at("x")) == "i32 [-1, 7]");
  CHECK(typed(load(file_of("U16", Halves{0xffff, 7})).at("x")) == "i32 [65535, 7]");
  CHECK(typed(load(file_of<std::int8_t>("I8", {-128, 7})).at("x")) == "i32 [-128, 7]");
  CHECK(typed(load(file_of<std::uint8_t>("BOOL", {0, 1, 255})).at("x") + 0) == "~i32 [0, 1, 1]");
}

TEST_CASE_METHOD(Scratch, "loaded tensors keep their elements when the file is rewritten or cut short") {
  const std::size_t misalignment = GENERATE(0, 5);
  const std::vector<double> ones(10'000, 1), twos(10'000, 2);
  const Tensor x = load(file_of("F64", ones, misalignment)).at("x");
  std::fstream(file, std::ios::in | std::ios::out | std::ios::binary) << file_of("F64", twos, misalignment);
  CHECK(x.to_vector<double>() == ones);
  const Tensor y = load_safetensors(file).at("x");
  fs::resize_file(file, 0);
  CHECK(y.to_vector<double>() == twos);
}

TEST_CASE_METHOD(Scratch, "a tensor of many pieces is widened whole") {
  std::vector<std::int16_t> stored(200'001);
  for (std::size_t i = 0; i < stored.size(); ++i) stored[i] = static_cast<std::int16_t>(i % 30'011);
  CHECK(load(file_of("I16", stored)).at("x").to_vector<std::int16_t>() == stored);
}

TEST_CASE_METHOD(Scratch, "headers of other writers load") {
  const auto loaded = load(file_with(R"({ "__metadata__": {"format": "pt"}, "\u00e9\ud83d\ude00\/": {"data_offsets":
      [0, 1], "note": [1.5e3, null, {}], "shape": [], "dtype": "U8"} })",
                                     "\7"));
  CHECK(typed(loaded.at("é😀/")) == "u8 7");
}

TEST_CASE_METHOD(Scratch, "a bad file is refused with its reason") {
  const auto one = [](const std::string& member) { return file_with(R"({"x":)" + member + "}", "1234"); };
  const std::string good = entry("F32", "1", "0,4");
  for (const auto& [bytes, words] : std::vector<std::pair<std::string, std::string>>{
           {"version https://git-lfs", "a Git LFS pointer"},
           {"PK\3\4 and the rest", "a zip archive"},
           {std::string(16, '\xff'), "but the limit is 100000000"},
           {one(entry("F8_E4M3", "4", "0,4")), "tensor 'x': dtype 'F8_E4M3' is not supported"},
           {one(entry("F32", "2", "0,4")), "F32[2] needs 8 bytes, but its offsets are 0 and 4"},
           {one(entry("F32", "1", "4,0")), "its offsets are 4 and 0"},
           {one(entry("U8", "3", "1,4")), "follows a gap"},
           {one(entry("U8", "3", "0,3")), "the file is too long"},
           {one(entry("U8", "1000000000000", "0,1000000000000")), "the file is truncated"},
           {one(entry("F32", "4294967296,4294967296", "0,0")), "more than 2^40 elements"},
           {one(entry("F32", "1,1,1,1,1,1,1,1,1", "0,4")), "more than 8 dimensions"},
           {one(entry("F32", "-1", "0,4")), "expected a size"},
           {one(entry("F32", "1", "0,4,4")), "two 'data_offsets'"},
           {one(good + R"(,"y":)" + good), "overlaps another"},
           {one(good + R"(,"x":)" + good), "the name 'x' twice"},
           {one(good + R"(,"\ud83d":0)"), "malformed at byte 62"},
           {one(good + ",\"\xc0\x80\":0"), "not UTF-8"},
           {one(good + "}"), "malformed at byte 55"},
           {file_with(R"({"__metadata__":)" + std::string(100'000, '[')), "nested more than 32 deep"},
       }) {
    CHECK_THAT(refusal(bytes), ContainsSubstring(words) && ContainsSubstring("load_safetensors: " + file.string()));
  }
  const std::string whole = one(good);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THAT(refusal(whole.substr(0, size)), ContainsSubstring("truncated"));
  }
}

TEST_CASE_METHOD(Scratch, "a save that is refused leaves the file alone") {
  save_safetensors(file, {{"x", 1}});
  const auto refusal_of = [&](const std::string& name, const Tensor& x) {
    return error_of([&] { save_safetensors(file, {{name, x}}); });
  };
  CHECK_THAT(refusal_of("w", {}), ContainsSubstring("tensor 'w': the tensor is empty"));
  CHECK_THAT(refusal_of("__metadata__", 1), ContainsSubstring("reserves the name"));
  CHECK_THAT(refusal_of("\xff", 1), ContainsSubstring("is not UTF-8"));
  CHECK(typed(load_safetensors(file).at("x")) == "i32 1");
}

}  // namespace graph::testing
