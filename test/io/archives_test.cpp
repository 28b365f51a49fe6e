// `.npz` archives and sharded safetensors. `dtypes/reference_test.cpp` reads an archive of NumPy's own.
#include <complex>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "ops/modes.h"
#include "support/scratch_folder.h"

namespace graph::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Map = std::map<std::string, Tensor>;

std::string described(const Map& tensors) {
  std::string all;
  for (const auto& [name, x] : tensors) all += name + ' ' + text(x.shape()) + typed(x) + '\n';
  return all;
}

Map of_each_dtype_but(DType lacking) {
  Map tensors{{"é/scalar", full({}, std::complex(1.F, -2.F))}, {"empty", zeros({0, 3})}};
  for (const DType dtype : detail::kAllDTypes) {
    if (dtype != lacking) tensors[text(dtype)] = astype(reshape(arange(6) - 1, {2, 3}), dtype);
  }
  return tensors;
}

struct Files {
  std::string archive_of(const Map& tensors, bool compresses = false) const {
    save_npz(archive, tensors, compresses);
    std::ifstream file(archive, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  std::string refusal(const std::string& bytes) const {
    folder.write("x.npz", bytes);
    return error_of([&] { load_npz(archive); });
  }
  std::string index_refusal(const std::string& contents) const {
    folder.write("model.index.json", contents);
    return error_of([&] { load_safetensors(index); });
  }

  test::ScratchFolder folder;
  std::string archive = folder.path() / "x.npz", index = folder.path() / "model.index.json";
};

std::string replaced(std::string bytes, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = bytes.find(from, at)) != std::string::npos; at += to.size())
    bytes.replace(at, from.size(), to);
  return bytes;
}

/// With a number written into the first entry of the directory.
std::string claiming(std::string bytes, std::size_t offset, std::uint32_t number) {
  std::memcpy(bytes.data() + bytes.find("PK\1\2") + offset, &number, sizeof number);
  return bytes;
}

}  // namespace

TEST_CASE_METHOD(Files, "every dtype of NumPy's survives an archive, compressed or not") {
  const bool compresses = GENERATE(false, true);
  for (const Map& saved : {of_each_dtype_but(bf16), Map()}) {
    save_npz(archive, saved, compresses);
    CHECK(described(load_npz(archive)) == described(saved));
  }
  CHECK((archive_of({{"x", zeros({1000})}}, compresses).size() < 1000) == compresses);
}

TEST_CASE_METHOD(Files, "each part of a big-endian complex number is turned round") {
  const std::string path = folder.path() / "x.npy";
  save_npy(path, tensor({std::complex(1.F, 2.F)}));
  std::ifstream file(path, std::ios::binary);
  const std::string header = replaced({std::istreambuf_iterator<char>(file), {}}, "<c8", ">c8").substr(0, 128);
  folder.write("x.npy", header + std::string("\x3f\x80\0\0\x40\0\0\0", 8));
  CHECK(typed(load_npy(path)) == "c64 [(1,2)]");
}

TEST_CASE_METHOD(Files, "an archive that is cut short anywhere is refused") {
  const std::string whole = archive_of({{"a", arange(3)}, {"b", ones({2})}}, GENERATE(false, true));
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_THAT(refusal(whole.substr(0, size)), ContainsSubstring("load_npz: " + archive));
}

TEST_CASE_METHOD(Files, "an archive that lies is refused") {
  constexpr std::size_t kPackedSize = 20, kSize = 24;
  const std::string plain = archive_of({{"aaaa", arange(3)}, {"bbbb", ones({2})}}),
                    packed = archive_of({{"a", arange(3)}}, true);
  CHECK_THAT(refusal(claiming(plain, kPackedSize, 1 << 30)),
             ContainsSubstring("'aaaa.npy' claims more bytes than the archive has"));
  CHECK_THAT(refusal(claiming(plain, kSize, 200)), ContainsSubstring("claims 200 bytes, which its 140 cannot hold"));
  CHECK_THAT(refusal(claiming(packed, kSize, 1 << 30)), ContainsSubstring("claims 1073741824 bytes"));
  CHECK_THAT(refusal(replaced(plain, "(3,)", "(9,)")),
             ContainsSubstring("'aaaa.npy': the file is truncated: i32[9] needs 36"));
  CHECK_THAT(refusal(replaced(plain, "(3,)", "(2,)")), ContainsSubstring("4 bytes follow its elements"));
  CHECK_THAT(refusal(replaced(plain, "<i4", "<u4")), ContainsSubstring("'aaaa.npy': its checksum is wrong"));
  CHECK_THAT(refusal(replaced(plain, "bbbb", "aaaa")), ContainsSubstring("'aaaa.npy' occurs twice"));
  CHECK_THAT(refusal(replaced(plain, "aaaa", "../a")), ContainsSubstring("'../a.npy' is not a plain path"));
  CHECK_THAT(refusal(replaced(plain, "aaaa", "/tmp")), ContainsSubstring("is not a plain path"));
  CHECK_THAT(refusal(replaced(plain, ".npy", ".pkl")), ContainsSubstring("'aaaa.pkl' is not a .npy file"));
  CHECK_THAT(refusal(plain.substr(plain.find("\x93NUMPY"))), ContainsSubstring("use load_npy"));
}

TEST_CASE_METHOD(Files, "an archive may grow only by the limit") {
  save_npz(archive, {{"x", zeros({100'000})}}, true);
  CHECK_THAT(error_of([&] { load_npz(archive, 300'000); }), ContainsSubstring("but the limit is 300000"));
  CHECK(load_npz(archive, 400'000).at("x").size() == 100'000);
}

TEST_CASE_METHOD(Files, "what an archive cannot hold leaves the old one alone") {
  save_npz(archive, {{"x", 1}});
  CHECK_THAT(error_of([&] { save_npz(archive, {{"y", ones({2}, bf16)}}); }),
             ContainsSubstring("save_npz: tensor 'y': NumPy has no bf16"));
  CHECK_THAT(error_of([&] { save_npz(archive, {{"../y", 1}}); }), ContainsSubstring("must be a plain relative path"));
  CHECK(described(load_npz(archive)) == "x []i32 1\n");
}

TEST_CASE_METHOD(Files, "safetensors keep every dtype but c128, when they are loaded as stored") {
  const std::string path = folder.path() / "x.safetensors";
  save_safetensors(path, of_each_dtype_but(c128));
  CHECK(described(load_safetensors(path, as_stored)) == described(of_each_dtype_but(c128)));
  CHECK(typed(load_safetensors(path).at("f16")) == "f32 [[-1, 0, 1], [2, 3, 4]]");
  CHECK(typed(load_safetensors(path).at("u16")) == "i32 [[65535, 0, 1], [2, 3, 4]]");
  CHECK_THAT(error_of([&] { save_safetensors(path, of_each_dtype_but(c64)); }),
             ContainsSubstring("the format has no c128"));
}

TEST_CASE_METHOD(Files, "an index gives the tensors of all its shards, and must agree with them") {
  save_safetensors(folder.path() / "1", {{"a", ones({2}, bf16)}, {"b", 2}});
  save_safetensors(folder.path() / "2", {{"c", 3}});
  const std::string right = R"({"metadata": {"total_size": 12}, "weight_map": {"a": "1", "b": "1", "c": "2"}})";
  folder.write("model.index.json", right);
  CHECK(described(load_safetensors(index)) == "a [2]f32 [1, 1]\nb []i32 2\nc []i32 3\n");
  CHECK(load_safetensors(index, as_stored).at("a").dtype() == bf16);

  CHECK_THAT(index_refusal(right.substr(0, 50)), ContainsSubstring("the index is malformed"));
  CHECK_THAT(index_refusal("[]"), ContainsSubstring("no object 'weight_map'"));
  CHECK_THAT(index_refusal(replaced(right, R"("b": "1")", R"("b": "2")")),
             ContainsSubstring("does not put tensor 'b' here"));
  CHECK_THAT(index_refusal(replaced(right, R"("2")", R"("2", "d": "2")")), ContainsSubstring("there is no tensor 'd'"));
  CHECK_THAT(index_refusal(replaced(right, R"("2")", R"("3")")), ContainsSubstring("/3: No such file"));
  const std::string outside = (folder.path() / "2").string(),
                    round_about = "../" + folder.path().filename().string() + "/2";
  for (const std::string& shard :
       {outside, round_about, std::string("./2"), std::string(), std::string(R"(2\u0000x)")}) {
    CHECK_THAT(index_refusal(replaced(right, R"("2")", '"' + shard + '"')),
               ContainsSubstring("not a plain path inside the index's folder"));
  }
}

}  // namespace graph::testing
