// Building the model runs once, so it has no annotation.
#include "model.h"

#include "read_json.h"

namespace {

void require_plain_gpt2(const nlohmann::json& config) {
  const nlohmann::json usual{{"model_type", "gpt2"},
                             {"activation_function", "gelu_new"},
                             {"scale_attn_weights", true},
                             {"scale_attn_by_inverse_layer_idx", false},
                             {"tie_word_embeddings", true}};
  for (const auto& [key, value] : usual.items()) {
    if (config.value(key, value) != value)
      throw std::runtime_error("config.json: this sample needs " + key + " to be " + value.dump());
  }
}

}  // namespace

Model load_model(const std::string& folder) {
  const nlohmann::json config = read_json(folder + "/config.json");
  require_plain_gpt2(config);
  const auto tensors = graph::load_safetensors(folder + "/model.safetensors");
  const auto tensor = [&](const std::string& name) {
    for (const char* prefix : {"", "transformer."}) {
      if (const auto found = tensors.find(prefix + name); found != tensors.end()) return found->second;
    }
    throw std::runtime_error("model.safetensors has no " + name);
  };
  const auto affine = [&](const std::string& name) { return Affine{tensor(name + ".weight"), tensor(name + ".bias")}; };

  Model model{tensor("wte.weight"),
              tensor("wpe.weight"),
              {},
              affine("ln_f"),
              config.value("n_head", 12),
              config.value("eos_token_id", 50256),
              config.value("layer_norm_epsilon", 1e-5)};
  if (model.heads < 1 || model.token_embedding.shape(-1) % model.heads != 0)
    throw std::runtime_error("config.json: n_head must divide the model's width");
  for (int layer = 0; layer < config.value("n_layer", 12); ++layer) {
    const std::string h = "h." + std::to_string(layer) + '.';
    model.blocks.push_back({affine(h + "ln_1"), affine(h + "attn.c_attn"), affine(h + "attn.c_proj"),
                            affine(h + "ln_2"), affine(h + "mlp.c_fc"), affine(h + "mlp.c_proj")});
  }
  return model;
}
