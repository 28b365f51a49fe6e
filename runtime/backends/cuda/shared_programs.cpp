#include "backends/cuda/shared_programs.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <tuple>
#include <utility>

#include "backends/cuda/codegen/text.h"

namespace graph::backends::gpu {
namespace {

/// The pieces alternate: text, the type of a number, text, and so on.
struct Parsed {
  std::vector<std::string> pieces{""};
  std::vector<std::uint64_t> numbers;
};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

Parsed parse(std::string_view source) {
  Parsed parsed;
  while (!source.empty()) {
    const auto length = std::max<std::size_t>(std::ranges::find_if_not(source, is_in_word) - source.begin(), 1);
    const std::string_view word = source.substr(0, length);
    source.remove_prefix(length);
    // The length of an array must stay a constant.
    if (!is_digit(word.front()) || source.starts_with("] = {}")) {
      parsed.pieces.back() += word;
      continue;
    }
    std::uint64_t& number = parsed.numbers.emplace_back();
    std::from_chars(word.data(), word.data() + word.size(), number);
    parsed.pieces.emplace_back(word.ends_with("UL") ? "u64" : number > std::numeric_limits<int>::max() ? "i64" : "i32");
    parsed.pieces.emplace_back();
  }
  return parsed;
}

std::string with_slots(const Parsed& parsed, const std::vector<int>& slots, std::size_t count) {
  std::string source =
      text("namespace graph::backends::gpu {\nstruct SizedFrame : Frame {\nu64 numbers[", count, "];\n};\n}\n");
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const std::string& type = parsed.pieces[2 * i + 1];
    source += parsed.pieces[2 * i] + (slots[i] < 0 ? text(parsed.numbers[i], type == "u64" ? "UL" : "")
                                                   : text("((", type, ")frame.numbers[", slots[i], "])"));
  }
  source += parsed.pieces.back();
  constexpr std::string_view kParameter = "(Frame frame)";
  for (std::size_t at = 0; (at = source.find(kParameter, at)) != std::string::npos;) source.insert(++at, "Sized");
  return source;
}

}  // namespace

SharedPrograms::Use SharedPrograms::find(std::string_view index_type, const std::string& source) {
  const Parsed parsed = parse(source);
  std::vector<std::string> key = parsed.pieces;
  key.emplace_back(index_type);
  const auto known = families_.find(key);
  if (known == families_.end()) {
    Family family{parsed.numbers, std::vector(parsed.numbers.size(), -1),
                  std::make_shared<Program>(index_type, source)};
    return {families_.emplace(std::move(key), std::move(family)).first->second.code, {}};
  }
  Family& family = known->second;
  std::vector<int> slots;
  std::vector<std::uint64_t> numbers;
  std::map<std::tuple<int, std::uint64_t, std::uint64_t>, int> histories;
  for (std::size_t i = 0; i < parsed.numbers.size(); ++i) {
    if (family.slots[i] < 0 && parsed.numbers[i] == family.first[i]) {
      slots.push_back(-1);
      continue;
    }
    const auto [history, is_new] =
        histories.try_emplace({family.slots[i], family.first[i], parsed.numbers[i]}, static_cast<int>(numbers.size()));
    if (is_new) numbers.push_back(parsed.numbers[i]);
    slots.push_back(history->second);
  }
  if (numbers.size() > SizedFrame::kMostNumbers) return {std::make_shared<Program>(index_type, source), {}};
  if (slots != family.slots) {
    family.code = std::make_shared<Program>(index_type, with_slots(parsed, slots, numbers.size()));
    family.slots = std::move(slots);
  }
  return {family.code, std::move(numbers)};
}

}  // namespace graph::backends::gpu
