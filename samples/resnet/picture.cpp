#include "picture.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <vector>

// These need <cstdio> before them.
#include <jerror.h>
#include <jpeglib.h>

using graph::f64, graph::Tensor;

namespace {

constexpr std::size_t kMostPixels = 200'000'000;
using Bytes = std::vector<unsigned char>;

// Returns what went wrong, or "". The library leaves by `longjmp`, so nothing here may need a destructor before then.
std::string decode_jpeg(const Bytes& file, jpeg_decompress_struct& jpeg, Bytes& pixels) {
  struct Errors : jpeg_error_mgr {
    std::jmp_buf exit;
  };
  static thread_local Errors errors;
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr) { std::longjmp(errors.exit, 1); };
  errors.output_message = [](j_common_ptr) {};
  // A file that is cut short would only be warned of, and filled with grey.
  errors.emit_message = [](j_common_ptr, int) {
    if (errors.msg_code == JWRN_JPEG_EOF) std::longjmp(errors.exit, 1);
  };
  if (setjmp(errors.exit) != 0) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors.format_message(reinterpret_cast<j_common_ptr>(&jpeg), message.data());
    return message.data();
  }
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file.data(), file.size());
  jpeg_read_header(&jpeg, TRUE);
  const std::size_t width = jpeg.image_width;
  if (width * jpeg.image_height > kMostPixels) return "it has too many pixels";
  jpeg.out_color_space = JCS_RGB;
  jpeg_start_decompress(&jpeg);
  pixels.resize(3 * width * jpeg.image_height);
  while (jpeg.output_scanline < jpeg.image_height) {
    unsigned char* row = &pixels[3 * width * jpeg.output_scanline];
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  return "";
}

Tensor from_jpeg(const Bytes& file, const std::string& path) {
  jpeg_decompress_struct jpeg{};
  Bytes pixels;
  const std::string problem = decode_jpeg(file, jpeg, pixels);
  const graph::Shape shape{jpeg.image_height, jpeg.image_width, 3};
  jpeg_destroy_decompress(&jpeg);
  if (!problem.empty()) throw std::runtime_error(path + ": " + problem);
  return graph::tensor(pixels, shape);
}

Tensor from_png(const Bytes& file, const std::string& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0)
    throw std::runtime_error(path + ": " + png.message);
  const std::size_t count = std::size_t{png.width} * png.height;
  if (count > kMostPixels) {
    png_image_free(&png);
    throw std::runtime_error(path + ": it has too many pixels");
  }
  png.format = PNG_FORMAT_RGBA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Bytes pixels(4 * count);
  if (png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(path + ": " + png.message);
  return slice(graph::tensor(pixels, {png.height, png.width, 4}), 2, 0, 3);
}

// The `side` lines in the middle of the `length` that the first axis is scaled to.
Tensor resampled(const Tensor& picture, std::int64_t length, int side) {
  const std::int64_t given = picture.shape(0);
  const double scale = static_cast<double>(given) / static_cast<double>(length), blur = std::max(scale, 1.0);
  const double first = std::nearbyint(static_cast<double>(length - side) / 2);
  const Tensor centres = (graph::arange(side, f64) + first + 0.5) * scale;
  const int taps = 2 * static_cast<int>(std::ceil(2 * blur)) + 1;
  const Tensor lines = floor(centres - 2 * blur + 0.5) + expand_dims(graph::arange(taps, f64), 1);
  const Tensor t = abs((lines - centres + 0.5) / blur);
  const Tensor cubic = where(t < 1, (1.5 * t - 2.5) * t * t + 1, -0.5 * (((t - 5) * t + 8) * t - 4));
  const Tensor shares = where((t < 2) & (lines >= 0) & (lines < given), cubic, 0);

  constexpr int kBits = 22;
  const Tensor weights = reshape(astype(round(shares / sum(shares, 0) * (1 << kBits)), graph::i32), {taps, side, 1, 1});
  const Tensor positions = astype(clip(lines, 0, given - 1), graph::i64);
  Tensor total = 1 << (kBits - 1);
  for (int tap = 0; tap < taps; ++tap) total = total + take(picture, positions[tap]) * weights[tap];
  return astype(clip(total >> kBits, 0, 255), graph::u8);
}

}  // namespace

Tensor load_picture(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + path);
  const Bytes file(std::istreambuf_iterator<char>(stream), {});
  if (file.size() > 8 && png_sig_cmp(file.data(), 0, 8) == 0) return from_png(file, path);
  if (file.size() > 2 && file[0] == 0xff && file[1] == 0xd8) return from_jpeg(file, path);
  throw std::runtime_error(path + " is neither a JPEG nor a PNG");
}

Tensor central_square(const Tensor& picture, int shorter, int side) {
  const std::int64_t height = picture.shape(0), width = picture.shape(1), least = std::min(height, width);
  const Tensor columns = resampled(transpose(picture, {1, 0, 2}), shorter * width / least, side);
  return resampled(transpose(columns, {1, 0, 2}), shorter * height / least, side);
}
