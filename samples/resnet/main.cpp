// Says what pictures show, with one of timm's ResNets. FOLDER is a model in Hugging Face's layout. timm leaves out the
// names of ImageNet's classes, so the second line fetches them from another model:
//
//   hf download timm/resnet18.a1_in1k config.json model.safetensors --local-dir resnet18
//   hf download microsoft/resnet-50 config.json --local-dir imagenet
//   resnet resnet18 cat.jpg --names imagenet/config.json
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "model.h"
#include "picture.h"

using graph::Tensor;

namespace {

constexpr const char* kUsage =
    "usage: resnet FOLDER PICTURE... [--names FILE] [--logits FILE]\n"
    "  PICTURE        A JPEG or a PNG.\n"
    "  --names FILE   A config.json whose id2label names the classes.\n"
    "  --logits FILE  Saves a row of logits for each picture as .npy.\n";

nlohmann::json read_json(const std::string& path) {
  std::ifstream file(path);
  const nlohmann::json all = nlohmann::json::parse(file, nullptr, false);
  if (!all.is_object()) throw std::runtime_error("cannot read a JSON object from " + path);
  return all;
}

// How the model wants its pictures.
class Preparation {
 public:
  explicit Preparation(const std::string& path) {
    const nlohmann::json config = read_json(path);
    const std::string kind = config.value("architecture", "");
    if (!kind.starts_with("resnet") || kind.find_first_not_of("0123456789", 6) != std::string::npos)
      throw std::runtime_error(path + " is not that of one of timm's plain ResNets, such as resnet18");
    const nlohmann::json& own = config.at("pretrained_cfg");
    side_ = own.at("input_size").at(1);
    const double share = own.at("crop_pct");
    if (side_ < 1 || side_ > 4096 || !(share >= 0.1 && share <= 1))
      throw std::runtime_error(path + " has an odd input_size or crop_pct");
    shorter_ = static_cast<int>(side_ / share);
    mean_ = graph::tensor(own.at("mean").get<std::vector<float>>());
    deviation_ = graph::tensor(own.at("std").get<std::vector<float>>());
  }

  // A batch of one image.
  Tensor operator()(const Tensor& picture) const {
    const Tensor colours = astype(central_square(picture, shorter_, side_), graph::f32) / 255;
    return expand_dims(transpose((colours - mean_) / deviation_, {2, 0, 1}), 0);
  }

 private:
  int side_, shorter_;
  Tensor mean_, deviation_;
};

void show_likeliest(const Tensor& logits, const nlohmann::json& names) {
  const auto [chances, classes] = top_k(softmax(logits), std::min<std::int64_t>(logits.size(), 5));
  for (int i = 0; i < classes.size(); ++i) {
    const std::string number = std::to_string(classes[i].item<int>());
    std::cout << std::fixed << std::setprecision(1) << std::setw(7) << 100 * chances[i].item<double>() << "%  "
              << names.value(number, "class " + number) << '\n';
  }
}

// Removes the option and its value from the words. Gives "" without it.
std::string take_option(std::vector<std::string>& words, const std::string& name) {
  const auto found = std::ranges::find(words, name);
  if (words.end() - found < 2) return "";
  std::string value = found[1];
  words.erase(found, found + 2);
  return value;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string names_path = take_option(words, "--names"), logits_path = take_option(words, "--logits");
  if (words.size() < 2 || std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("--"); })) {
    std::cerr << kUsage;
    return 2;
  }
  const Preparation prepare(words[0] + "/config.json");
  const nlohmann::json names = names_path.empty() ? nlohmann::json::object() : read_json(names_path).at("id2label");
  const ResNet model = load_resnet(words[0] + "/model.safetensors");

  std::vector<Tensor> rows;
  for (std::size_t i = 1; i < words.size(); ++i) {
    rows.push_back(model.logits(prepare(load_picture(words[i])))[0]);
    std::cout << words[i] << '\n';
    show_likeliest(rows.back(), names);
    std::cout.flush();
  }
  if (!logits_path.empty()) graph::save_npy(logits_path, graph::stack(rows));
} catch (const std::exception& error) {
  std::cerr << "resnet: " << error.what() << '\n';
  return 1;
}
