// Learns to translate, and then translates.
//
//   translator                                                    numbers from English into German
//   translator --pairs deu.txt --checkpoint deu.safetensors --steps 20000
//   translator --checkpoint deu.safetensors --steps 0 "Where is the station?"
//   mpirun -n 4 translator --batch 256                            each process takes a quarter of every batch
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <graph/distributed.hpp>
#include <iostream>
#include <optional>

#include "corpus.h"
#include "translator.h"

using graph::Tensor;
namespace job = graph::distributed;

namespace {

constexpr const char* kUsage =
    "usage: translator [--pairs FILE] [--checkpoint FILE] [--steps N] [--batch N] [SENTENCE...]\n"
    "  --pairs FILE       Lines of a sentence, a tab and its translation. The default is generated numbers.\n"
    "  --checkpoint FILE  Is resumed if it exists, and is saved every 100 steps.\n"
    "  --steps N          Trains until there have been so many. The default is 600.\n"
    "  --batch N          Sentences in each step, at least one for each process. The default is 32.\n"
    "  SENTENCE           Is translated. Without any, some of the pairs that training left out are.\n";
constexpr int kStepsPerReport = 100;

struct Options {
  std::string pairs, checkpoint;
  int steps = 600, batch = 32;
  std::vector<std::string> sentences;
};

std::optional<Options> parse(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with("--")) {
      options.sentences.push_back(*word);
      continue;
    }
    const std::string& name = *word;
    if (++word == words.end()) return std::nullopt;
    if (name == "--pairs" || name == "--checkpoint") {
      (name == "--pairs" ? options.pairs : options.checkpoint) = *word;
      continue;
    }
    if (name != "--steps" && name != "--batch") return std::nullopt;
    int& number = name == "--steps" ? options.steps : options.batch;
    const auto [end, error] = std::from_chars(word->data(), word->data() + word->size(), number);
    if (error != std::errc() || *end != '\0' || number < 0) return std::nullopt;
  }
  return options.batch >= job::size() ? std::optional(options) : std::nullopt;
}

struct Corpus {
  explicit Corpus(const std::string& path) {
    constexpr std::size_t kOneIn = 19, kMostHeldOut = 200;
    const std::vector<Pair> pairs = path.empty() ? number_pairs() : read_pairs(path);
    const std::size_t spacing = std::max(kOneIn, pairs.size() / kMostHeldOut);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (i % spacing == spacing - 1) {
        held_out.push_back(pairs[i]);
      } else {
        sources.push_back(pairs[i].source);
        targets.push_back(pairs[i].target);
      }
    }
  }

  std::vector<std::string> sources, targets;
  std::vector<Pair> held_out;
};

// The model with its two vocabularies, which a checkpoint also holds.
class Learner {
 public:
  explicit Learner(const Corpus& corpus)
      : from_(corpus.sources), to_(corpus.targets), model_(from_.size(), to_.size()) {}
  explicit Learner(const Checkpoint& saved)
      : from_(part(saved, "source_words")), to_(part(saved, "target_words")), model_(from_.size(), to_.size()) {
    model_.restore(saved);
  }

  int steps() const { return model_.steps(); }

  void train(const Corpus& corpus, const Options& options) {
    if (Vocabulary(corpus.sources).text().to_vector<char>() != from_.text().to_vector<char>())
      throw std::runtime_error(options.checkpoint + " was trained on other pairs; name those with --pairs");
    const Tensor sources = from_.encode(corpus.sources), targets = to_.encode(corpus.targets);
    while (steps() < options.steps) {
      const int count = std::min(kStepsPerReport - steps() % kStepsPerReport, options.steps - steps());
      double total = 0;
      for (int i = 0; i < count; ++i) total += model_.train_step(sources, targets, options.batch).item<double>();
      if (job::rank() != 0) continue;
      if (!options.checkpoint.empty()) save(options.checkpoint);
      std::cerr << "step " << steps() << " of " << options.steps << ", loss " << total / count << '\n';
    }
  }

  std::string translate(const std::string& sentence) const {
    return to_.decode(model_.predict(from_.encode({sentence})));
  }

  void test(const std::vector<Pair>& pairs) const {
    constexpr std::size_t kShown = 5;
    int right = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const std::string found = translate(pairs[i].source);
      right += found == to_.decode(to_.encode({pairs[i].target})) ? 1 : 0;
      if (i % (pairs.size() / kShown + 1) == 0) std::cout << pairs[i].source << " -> " << found << '\n';
    }
    std::cout << "right: " << right << " of " << pairs.size() << " pairs that training left out\n";
  }

 private:
  static Tensor part(const Checkpoint& saved, const std::string& name) {
    if (!saved.contains(name)) throw std::runtime_error("the checkpoint is of another model: it lacks " + name);
    return saved.at(name);
  }

  void save(const std::string& path) const {
    Checkpoint all = model_.state();
    all.insert({{"source_words", from_.text()}, {"target_words", to_.text()}});
    graph::save_safetensors(path, all);
  }

  Vocabulary from_, to_;
  Translator model_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<Options> options = parse({argv + 1, argv + argc});
  if (!options) {
    if (job::rank() == 0) std::cerr << kUsage;
    return 2;
  }
  const Corpus corpus(options->pairs);
  const bool resumes = std::filesystem::exists(options->checkpoint);
  if (!resumes && options->steps == 0) throw std::runtime_error("without steps, it needs a checkpoint that exists");
  Learner learner = resumes ? Learner(graph::load_safetensors(options->checkpoint)) : Learner(corpus);
  if (learner.steps() < options->steps) learner.train(corpus, *options);
  if (job::rank() != 0) return 0;
  if (options->sentences.empty()) learner.test(corpus.held_out);
  for (const std::string& sentence : options->sentences) std::cout << learner.translate(sentence) << '\n';
} catch (const std::exception& error) {
  std::cerr << "translator: " << error.what() << '\n';
  return 1;
}
