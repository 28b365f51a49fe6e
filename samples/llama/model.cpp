// Building the model runs once, so it has no annotation.
#include "model.h"

#include <filesystem>

#include "read_json.h"

using graph::Tensor;

namespace {

/// As a graph it needs no `f32` copy of the matrix.
[[graph::function]] Linear quantised(const Tensor& weight) {
  const Tensor scale = maximum(astype(max(abs(weight), 1), graph::f32), 1e-30) / 127;
  return {astype(round(weight / expand_dims(scale, 1)), graph::i8), scale};
}

class Weights {
 public:
  Weights(const std::string& folder, bool quantises) : quantises_(quantises) {
    const std::string file = folder + "/model.safetensors", index = file + ".index.json";
    tensors_ = graph::load_safetensors(std::filesystem::exists(index) ? index : file, graph::as_stored);
  }

  /// Each is handed out once, so that a quantised matrix frees its original.
  Tensor take(const std::string& name, const graph::Shape& shape) {
    const auto entry = tensors_.extract(name + ".weight");
    if (entry.empty()) throw std::runtime_error("the model has no " + name + ".weight");
    if (entry.mapped().shape() != shape || !is_floating(entry.mapped().dtype()))
      throw std::runtime_error(name + ".weight does not have the shape that config.json implies, or is quantised");
    return entry.mapped();
  }

  Linear linear(const std::string& name, int outputs, int inputs) {
    const Tensor weight = take(name, {outputs, inputs});
    return quantises_ ? quantised(weight) : Linear{weight, graph::ones({outputs})};
  }

 private:
  std::map<std::string, Tensor> tensors_;
  bool quantises_;
};

/// Newer files keep the settings of the rotary positions in an object of their own.
nlohmann::json read_config(const std::string& folder) {
  nlohmann::json config = read_json(folder + "/config.json");
  if (config["rope_parameters"].is_object()) config.update(nlohmann::json(config["rope_parameters"]));
  require_settings(config, "config.json",
                   {{"model_type", "llama"},
                    {"hidden_act", "silu"},
                    {"attention_bias", false},
                    {"mlp_bias", false},
                    {"rope_scaling", nullptr},
                    {"rope_type", "default"}});
  return config;
}

int count_of(const nlohmann::json& config, const char* key, int otherwise = 0) {
  const int count = config.contains(key) && config[key].is_number_integer() ? config[key].get<int>() : otherwise;
  if (count < 1 || count > 10'000'000)
    throw std::runtime_error(std::string("config.json: ") + key + " must be a count");
  return count;
}

}  // namespace

Model load_model(const std::string& folder, bool quantises) {
  const nlohmann::json config = read_config(folder), ends = config.value("eos_token_id", nlohmann::json(2));
  const int width = count_of(config, "hidden_size"), hidden = count_of(config, "intermediate_size");
  const int tokens = count_of(config, "vocab_size"), heads = count_of(config, "num_attention_heads");
  const int key_heads = count_of(config, "num_key_value_heads", heads),
            features = count_of(config, "head_dim", width / heads);
  if (heads % key_heads != 0 || features % 2 != 0 || std::int64_t{heads} * features > 10'000'000)
    throw std::runtime_error("config.json: the numbers of heads and their size do not fit together");

  Weights weights(folder, quantises);
  Model model;
  for (int i = 0; i < count_of(config, "num_hidden_layers"); ++i) {
    const std::string layer = "model.layers." + std::to_string(i) + '.';
    model.layers.push_back(
        {weights.take(layer + "input_layernorm", {width}), weights.take(layer + "post_attention_layernorm", {width}),
         weights.linear(layer + "self_attn.q_proj", heads * features, width),
         weights.linear(layer + "self_attn.k_proj", key_heads * features, width),
         weights.linear(layer + "self_attn.v_proj", key_heads * features, width),
         weights.linear(layer + "self_attn.o_proj", width, heads * features),
         weights.linear(layer + "mlp.gate_proj", hidden, width), weights.linear(layer + "mlp.up_proj", hidden, width),
         weights.linear(layer + "mlp.down_proj", width, hidden)});
  }
  model.embedding = weights.linear("model.embed_tokens", tokens, width);
  model.unembedding =
      config.value("tie_word_embeddings", false) ? model.embedding : weights.linear("lm_head", tokens, width);
  model.last_norm = weights.take("model.norm", {width});
  model.turns = 1 / pow(config.value("rope_theta", 1e4), graph::arange(features / 2, graph::f32) * 2 / features);
  model.end_tokens = graph::tensor(ends.is_array() ? ends.get<std::vector<int>>() : std::vector{ends.get<int>()});
  model.key_heads = key_heads;
  model.most_positions = count_of(config, "max_position_embeddings", 2048);
  model.epsilon = config.value("rms_norm_eps", 1e-6);
  return model;
}
