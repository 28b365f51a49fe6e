// Continues a text with GPT-2, always by the likeliest token. FOLDER is a model in Hugging Face's layout:
//
//   hf download distilbert/distilgpt2 config.json model.safetensors tokenizer.json --local-dir distilgpt2
//   gpt2 distilgpt2 "The best thing about C++ is"
#include <algorithm>
#include <charconv>
#include <chrono>
#include <iostream>

#include "generate.h"
#include "tokenizer.h"

namespace {

constexpr const char* kUsage =
    "usage: gpt2 FOLDER PROMPT [TOKENS] [--measure]\n"
    "  TOKENS     The most tokens to add. The default is 40.\n"
    "  --measure  Generate once more, and print the tokens and their rate in place of the text.\n";

void continue_text(const std::string& folder, const std::string& text, int limit, bool measures) {
  const Model model = load_model(folder);
  const Tokenizer tokenizer(folder);
  std::vector<int> prompt = tokenizer.encode(text);
  if (prompt.empty()) prompt = {model.end_token};
  const std::int64_t room = model.position_embedding.shape(0) - std::ssize(prompt);
  if (room < 1) {
    throw std::runtime_error("the prompt has " + std::to_string(prompt.size()) +
                             " tokens, but the model takes at most " +
                             std::to_string(model.position_embedding.shape(0) - 1));
  }
  const auto run = [&] {
    return generate(model, graph::tensor(prompt), std::min<std::int64_t>(limit, room)).to_vector<int>();
  };

  std::vector<int> tokens = run();
  if (!measures) {
    std::erase(tokens, model.end_token);
    std::cout << text << tokenizer.decode(tokens) << '\n';
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  tokens = run();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::cout << "prompt: " << graph::tensor(prompt) << "\ntokens: " << graph::tensor(tokens)
            << "\ntokens a second: " << tokens.size() / time.count() << '\n';
}

bool read_count(const std::string& word, int& count) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), count);
  return error == std::errc() && *end == '\0' && count > 0;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool measures = words.size() > 2 && words.back() == "--measure";
  if (measures) words.pop_back();
  int limit = 40;
  if (words.size() < 2 || words.size() > 3 || (words.size() == 3 && !read_count(words[2], limit))) {
    std::cerr << kUsage;
    return 2;
  }
  continue_text(words[0], words[1], limit, measures);
} catch (const std::exception& error) {
  std::cerr << "gpt2: " << error.what() << '\n';
  return 1;
}
