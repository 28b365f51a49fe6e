// The operations of `std::string`. Each works in the graph where that spares the host, and otherwise on the string
// itself. See `trace/arrays/texts.h`.
#pragma once

#include <cstdint>
#include <string>

#include "graph/staging/sequences.hpp"

namespace graph::staging {

/// An operand: a string, a text that the host knows, or copies of one character. Nothing is read until it is used.
struct Text {
  explicit Text(const std::string& whole) : string(&whole) {}
  explicit Text(const char* whole) : known(whole) {}
  Text(const Length& copies, const Number<char>& each) : is_repeated(true), count(copies), character(each) {}

  const std::string* string = nullptr;
  const char* known = nullptr;
  bool is_repeated = false;
  Length count{};
  Number<char> character{};
};

/// The library's function that a position is given to, whose exception one past the end gets.
enum class TextMethod : std::uint8_t { at, construct, substr, insert, insert_copies, erase, replace };

inline constexpr std::size_t kRestOfText = std::string::npos;

Held<std::string> string_of(const Text& text);
Held<std::string> joined(const Text& first, const Text& second);
Held<std::string> substring(const std::string& whole, const Length& first, const Length& count, TextMethod method);
/// From two iterators, as indices. Reverse iterators count from the end.
Held<std::string> string_between(const std::string& whole, const Offset& first, const Offset& last, bool is_reversed);
/// `std::to_string`.
Held<std::string> decimal(const Number<std::int64_t>& number);
Held<std::string> decimal(const Number<std::uint64_t>& number);

std::string& append_text(std::string& target, const Text& text);
std::string& replace_text(std::string& target, const Length& first, const Length& count, const Text& text,
                          TextMethod method);
/// The same between two iterators, as indices.
void replace_between(std::string& target, const Offset& first, const Offset& last, const Text& text);
/// Of `count` characters from an iterator on.
void replace_at(std::string& target, const Offset& first, std::ptrdiff_t count, const Text& text);
void pop_character(std::string& target);
void resize_text(std::string& target, const Length& size, const Number<char>& filling);
void reserve_text(std::string& target, const Length& capacity);
void reverse_between(std::string& target, const Offset& first, const Offset& last);

Number<bool> are_equal_texts(const Text& a, const Text& b);
/// -1, 0 or 1.
Number<int> order_of_texts(const Text& a, const Text& b);
Length find_text(const std::string& whole, const Text& wanted, const Length& first);

/// Fails the runs in which `at` would throw.
void require_character(const Length& index, const Length& size);

template <class Twins, class String>
decltype(auto) character_at(String&& whole, const Length& index) {
  require_character(index, staging::seen<Twins>(whole).size());
  return staging::seen<Twins>(whole)[cast<std::ptrdiff_t>(index)];
}

}  // namespace graph::staging
