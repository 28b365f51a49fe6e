// Streams text from a language model of the Llama family. FOLDER is a model in Hugging Face's layout:
//
//   hf download HuggingFaceTB/SmolLM2-135M-Instruct config.json model.safetensors tokenizer.json --local-dir smollm
//   llama smollm "Why is the sky blue?" --chat
#include <algorithm>
#include <charconv>
#include <chrono>
#include <iostream>
#include <optional>

#include "generate.h"
#include "tokenizer.h"

namespace {

constexpr const char* kUsage =
    "usage: llama FOLDER PROMPT [OPTION...]\n"
    "  --chat           Answer the prompt, where the default is to continue it.\n"
    "  --tokens N       The most tokens to add. The default is 100.\n"
    "  --temperature T  Draw each token at random. The default, 0, takes the likeliest.\n"
    "  --top-p P        Draw among the likeliest tokens that have this probability together. The default is 0.9.\n"
    "  --seed N         For the draws.\n"
    "  --quantise       Keep the weights in 8 bits.\n"
    "  --measure        Print the tokens and their rate in place of the text.\n";

struct Options {
  std::string folder, prompt;
  Sampling sampling{};
  bool chats = false, quantises = false, measures = false;
};

template <class T>
bool read_number(const std::string& word, T& number, T least, T most) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && *end == '\0' && number >= least && number <= most;
}

std::optional<Options> read_options(const std::vector<std::string>& words) {
  if (words.size() < 2) return std::nullopt;
  Options options{words[0], words[1]};
  Sampling& sampling = options.sampling;
  const std::map<std::string, bool*> flags{
      {"--chat", &options.chats}, {"--quantise", &options.quantises}, {"--measure", &options.measures}};
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::string& name = words[i];
    if (flags.contains(name)) {
      *flags.at(name) = true;
      continue;
    }
    const std::string value = ++i < words.size() ? words[i] : "";
    const bool is_read = (name == "--tokens" && read_number(value, sampling.most_tokens, 1, 1 << 30)) ||
                         (name == "--seed" && read_number(value, sampling.seed, 0, 1 << 30)) ||
                         (name == "--temperature" && read_number(value, sampling.temperature, 0.0, 100.0)) ||
                         (name == "--top-p" && read_number(value, sampling.top_p, 0.0, 1.0));
    if (!is_read) return std::nullopt;
  }
  return options;
}

std::vector<int> encode_prompt(const Tokenizer& tokenizer, const Options& options) {
  if (options.prompt.empty()) throw std::runtime_error("the prompt is empty");
  if (!options.chats) return tokenizer.encode(options.prompt);
  if (!tokenizer.has_added_token("<|im_start|>"))
    throw std::runtime_error("--chat needs a model that has the token <|im_start|>");
  return tokenizer.encode("<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\n" +
                          options.prompt + "<|im_end|>\n<|im_start|>assistant\n");
}

void print_tokens(const char* label, const std::vector<int>& tokens) {
  std::cout << label << ':';
  for (const int token : tokens) std::cout << ' ' << token;
  std::cout << '\n';
}

void run(const Options& options) {
  using Clock = std::chrono::steady_clock;
  const Tokenizer tokenizer(options.folder);
  const std::vector<int> prompt = encode_prompt(tokenizer, options);
  std::clog << "Loading the model\n";
  const Model model = load_model(options.folder, options.quantises);
  if (std::ssize(prompt) >= model.most_positions) {
    throw std::runtime_error("the prompt has " + std::to_string(prompt.size()) +
                             " tokens, but the model takes at most " + std::to_string(model.most_positions - 1));
  }
  Sampling sampling = options.sampling;
  sampling.most_tokens = std::min(sampling.most_tokens, model.most_positions - static_cast<int>(prompt.size()));

  std::clog << "Compiling it, and reading " << prompt.size() << " tokens\n";
  if (!options.measures && !options.chats) std::cout << options.prompt << std::flush;
  std::vector<int> tokens;
  Clock::time_point first;
  generate(model, graph::tensor(prompt), sampling, [&](int token) {
    if (tokens.empty()) first = Clock::now();
    tokens.push_back(token);
    if (!options.measures) std::cout << tokenizer.decode(token) << std::flush;
  });
  if (!options.measures) return void(std::cout << '\n');
  const std::chrono::duration<double> time = Clock::now() - first;
  print_tokens("prompt", prompt);
  print_tokens("tokens", tokens);
  std::cout << "tokens a second: " << static_cast<double>(tokens.size() - 1) / time.count() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<Options> options = read_options({argv + 1, argv + argc});
  if (!options) {
    std::cerr << kUsage;
    return 2;
  }
  run(*options);
} catch (const std::exception& error) {
  std::cerr << "llama: " << error.what() << '\n';
  return 1;
}
