// As much of JSON as our files need. The reader builds no tree, so a file cannot make it allocate much.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "formats/file.h"

namespace graph::io {

/// Each function reads one value, and rejects the file unless that is of the kind that it names.
class JsonReader {
 public:
  JsonReader(const InputFile& file, std::string_view text, const char* subject = "header");

  /// The callbacks must read one value each time.
  void read_object(const std::function<void(const std::string& key)>& read_member);
  void read_array(const std::function<void()>& read_item);
  std::string read_string();
  /// A whole number that is not negative.
  std::int64_t read_count();
  void skip_value(int depth = 0);
  void expect_end();

 private:
  [[noreturn]] void malformed(std::string_view expected) const;
  bool is_next(std::string_view token);
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void read_items(std::string_view close, const std::function<void()>& read_item);
  char32_t read_escape();
  char32_t read_code_unit();

  const InputFile& file_;
  std::string_view rest_;
  const char* subject_;  ///< What messages call the text.
};

bool is_utf8(std::string_view text);
/// With U+FFFD for each byte that is not part of a character.
std::string as_utf8(std::string_view text);

/// UTF-8 text in quotes, with escapes.
std::string json_string(std::string_view text);

}  // namespace graph::io
