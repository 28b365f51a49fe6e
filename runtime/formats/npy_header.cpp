#include "formats/npy_header.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

namespace graph::io {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 1 << 20;

/// What NumPy's users call the dtype of a code like "f16".
std::string common_name(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kNames{{{"f16", "longdouble"},
                                                                                 {"c32", "clongdouble"},
                                                                                 {"U", "str"},
                                                                                 {"S", "bytes"},
                                                                                 {"O", "object"},
                                                                                 {"M", "datetime64"},
                                                                                 {"m", "timedelta64"}}};
  for (const auto& [start, name] : kNames) {
    if (code.starts_with(start)) return detail::concatenate(" (", name, ")");
  }
  return "";
}

/// Parses the Python dictionary `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
class DictionaryParser {
 public:
  DictionaryParser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  NpyHeader parse() {
    bool has_dtype = false, has_order = false, has_shape = false;
    expect("{");
    parse_items("}", [&] {
      const std::string_view key = parse_string();
      expect(":");
      if (key == "descr") {
        parse_dtype();
        has_dtype = true;
      } else if (key == "fortran_order") {
        header_.fortran_order = accept("True");
        if (!header_.fortran_order) expect("False");
        has_order = true;
      } else if (key == "shape") {
        parse_shape();
        has_shape = true;
      } else {
        file_.reject("the header has the unknown key '", printable(key), "'");
      }
    });
    skip_space();
    if (!rest_.empty()) malformed("its end");
    if (!has_dtype || !has_order || !has_shape) file_.reject("the header lacks 'descr', 'fortran_order' or 'shape'");
    return header_;
  }

 private:
  [[noreturn]] void malformed(std::string_view expected) const {
    file_.reject("the header is malformed: expected ", expected, " at \"", printable(rest_), '"');
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed(token);
  }

  /// Items up to a closing bracket, with commas between them and perhaps after the last.
  template <class ParseItem>
  void parse_items(std::string_view close, ParseItem parse_item) {
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view parse_string() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void parse_dtype() {
    if (accept("["))
      unsupported(detail::concatenate('[', printable(rest_.substr(0, rest_.find(']'))), "] (structured)"));
    const std::string_view descriptor = parse_string();
    std::string_view code = descriptor;
    if (code.starts_with('<')) header_.byte_order = std::endian::little;
    if (code.starts_with('>')) header_.byte_order = std::endian::big;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    const auto* found = std::ranges::find(detail::kDTypes, code, &detail::DTypeDef::numpy_code);
    if (code.empty() || found == detail::kDTypes.end())
      unsupported(detail::concatenate('\'', printable(descriptor), '\'', common_name(code)));
    header_.type.dtype = static_cast<DType>(found - detail::kDTypes.begin());
  }

  [[noreturn]] void unsupported(const std::string& dtype) const {
    file_.reject("dtype ", dtype,
                 " is not supported; save it as bool, an integer, float16 to float64, complex64 or complex128");
  }

  void parse_shape() {
    Shape& shape = header_.type.shape = {};
    expect("(");
    parse_items(")", [&] {
      std::int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc{}) malformed("a dimension");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      accept("L");  // Python 2 wrote long integers so.
      if (shape.size() == Shape::kMaxRank) file_.reject("the array has more than ", Shape::kMaxRank, " dimensions");
      shape.push_back(size);
    });
  }

  const InputFile& file_;
  std::string_view rest_;
  NpyHeader header_;
};

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const std::string magic = file.read_text(std::min<std::size_t>(kMagic.size(), file.remaining()));
  if (magic != kMagic)
    file.reject(magic.starts_with("PK") ? "a zip archive such as .npz, not a .npy file; use load_npz"
                                        : "not a .npy file");
  std::array<std::uint8_t, 2> version{};
  file.read(version.data(), version.size());
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    file.reject("format version ", int{version[0]}, '.', int{version[1]}, " is not supported");
  }
  std::array<std::uint8_t, 4> length_bytes{};
  file.read(length_bytes.data(), version[0] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < length_bytes.size(); ++i) length |= std::size_t{length_bytes[i]} << (8 * i);
  if (length > kLongestHeader) file.reject("the header claims ", length, " bytes, but the limit is ", kLongestHeader);
  const std::string text = file.read_text(length);
  return DictionaryParser(file, text).parse();
}

std::string npy_header(std::string_view op, const ir::Type& type) {
  constexpr std::size_t kAlignment = 64, kBeforeText = kMagic.size() + 4;
  const char native = std::endian::native == std::endian::little ? '<' : '>';
  std::string sizes;
  for (const std::int64_t size : type.shape) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  const std::string_view code = detail::definition_of(type.dtype).numpy_code;
  if (code.empty())
    detail::raise(op, ": NumPy has no ", type.dtype, "; convert it with astype, or use save_safetensors");
  std::string text =
      detail::concatenate("{'descr': '", dtype_size(type.dtype) == 1 ? '|' : native, code,
                          "', 'fortran_order': False, 'shape': (", sizes, type.shape.size() == 1 ? "," : "", "), }");
  text.append(kAlignment - 1 - (kBeforeText + text.size()) % kAlignment, ' ').push_back('\n');
  return std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace graph::io
