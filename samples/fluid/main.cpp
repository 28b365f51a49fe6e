// Follows a flow in two dimensions, and writes a picture of its vorticity at each quarter of a unit of time. By default
// two layers slide past one another, and roll up into vortices.
#include <png.h>

#include <charconv>
#include <filesystem>
#include <iostream>
#include <numbers>

#include "solver.h"

using graph::Tensor;

namespace {

constexpr const char* kUsage =
    "usage: fluid FOLDER [START] [FRAMES] [VISCOSITY]\n"
    "  FOLDER     Gets frame_0000.png and so on, and the last vorticity as vorticity.npy.\n"
    "  START      The points along a side, from 8 to 4096, or a .npy file with a square vorticity. The default is "
    "128.\n"
    "  FRAMES     How many follow the first, up to 9999. The default is 40.\n"
    "  VISCOSITY  The default is 0.001.\n";
constexpr double kFrameTime = 0.25;

Tensor shear_layers(int size) {
  constexpr double kPi = std::numbers::pi, kThickness = kPi / 15;
  const Tensor x = graph::arange(size, graph::f64) * (2 * kPi / size), y = expand_dims(x, 1);
  const auto layer = [&](double middle) { return (1 - square(tanh((y - middle) / kThickness))) / kThickness; };
  return layer(3 * kPi / 2) - layer(kPi / 2) + 0.05 * cos(x);
}

Tensor read_vorticity(const std::string& path) {
  const Tensor w = graph::load_npy(path);
  if (w.ndim() != 2 || w.shape(0) != w.shape(1) || w.shape(0) < 8 || is_complex(w.dtype()))
    throw std::runtime_error(path + " must hold a real square matrix of at least 8 rows");
  if (!all(isfinite(w))) throw std::runtime_error(path + " holds NaN or infinity");
  return astype(w, graph::f64);
}

/// Red turns anticlockwise and blue clockwise, at full strength from `scale` on.
[[graph::function]] Tensor colours(const Tensor& vorticity, double scale) {
  const Tensor strength = expand_dims(clip(flip(vorticity, 0) / scale, -1, 1), 2);
  const Tensor full = where(strength > 0, graph::tensor({180, 20, 40}), graph::tensor({30, 90, 170}));
  return astype(round(255 + abs(strength) * (full - 255)), graph::u8);
}

void write_picture(const std::filesystem::path& folder, int frame, const Tensor& pixels) {
  const std::string path = folder / ("frame_" + std::to_string(10000 + frame).substr(1) + ".png");
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = static_cast<png_uint_32>(pixels.shape(0));
  image.format = PNG_FORMAT_RGB;
  if (png_image_write_to_file(&image, path.c_str(), 0, graph::as_span<std::uint8_t>(pixels).data(), 0, nullptr) == 0)
    throw std::runtime_error("cannot write " + path + ": " + image.message);
}

void simulate(const std::filesystem::path& folder, Flow flow, int frames) {
  std::filesystem::create_directories(folder);
  const double scale = maximum(max(abs(flow.vorticity)), 1e-30).item<double>();
  for (int frame = 0; frame <= frames; ++frame) {
    if (frame > 0) advance(flow, kFrameTime);
    write_picture(folder, frame, colours(flow.vorticity, scale));
    std::cout << "frame " << frame << " of " << frames << ": time " << frame * kFrameTime << ", steps " << flow.steps
              << ", energy " << energy(flow) << '\n'
              << std::flush;
  }
  graph::save_npy(folder / "vorticity.npy", flow.vorticity);
}

template <class T>
bool read_number(const std::string& word, T& number, T least, T most) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && *end == '\0' && number >= least && number <= most;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool has_file = words.size() > 1 && words[1].ends_with(".npy");
  int size = 128, frames = 40;
  double viscosity = 1e-3;
  if (words.empty() || words.size() > 4 || words[0].starts_with('-') ||
      (words.size() > 1 && !has_file && !read_number(words[1], size, 8, 4096)) ||
      (words.size() > 2 && !read_number(words[2], frames, 0, 9999)) ||
      (words.size() > 3 && !read_number(words[3], viscosity, 0.0, 1e6))) {
    std::cerr << kUsage;
    return 2;
  }
  simulate(words[0], {has_file ? read_vorticity(words[1]) : shear_layers(size), viscosity}, frames);
} catch (const std::exception& error) {
  std::cerr << "fluid: " << error.what() << '\n';
  return 1;
}
