#include "formats/json.h"

#include <nlohmann/json.hpp>
#include <set>
#include <vector>

namespace graph::io {
namespace {

constexpr std::size_t kDeepest = 32, kMostValues = 5'000'000;

/// Goes over the text before a tree is built, which would take many times its size.
class Limits final : public nlohmann::json_sax<Json> {
 public:
  Limits(const InputFile& file, const char* subject) : file_(file), subject_(subject) {}

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& name) override {
    if (!names_.back().insert(name).second)
      file_.reject("the ", subject_, " has the name '", printable(name), "' twice");
    return true;
  }
  bool parse_error(std::size_t position, const std::string& token, const Json::exception& error) override {
    const bool is_encoding = std::string_view(error.what()).find("UTF-8") != std::string_view::npos;
    file_.reject("the ", subject_, " is malformed at byte ", position,
                 is_encoding ? ", where it is not UTF-8: \"" : ": \"", printable(token), '"');
  }

 private:
  bool count() {
    if (++values_ > kMostValues) file_.reject("the ", subject_, " has more than ", kMostValues, " values");
    return true;
  }
  bool enter() {
    if (names_.size() > kDeepest) file_.reject("the ", subject_, " is nested more than ", kDeepest, " deep");
    names_.emplace_back();
    return count();
  }
  bool leave() {
    names_.pop_back();
    return true;
  }

  const InputFile& file_;
  const char* subject_;
  std::vector<std::set<std::string>> names_;
  std::size_t values_ = 0;
};

}  // namespace

Json parse_json(const InputFile& file, std::string_view text, const char* subject) {
  Limits limits(file, subject);
  Json::sax_parse(text, &limits);
  return Json::parse(text);
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string as_utf8(std::string_view text) { return Json::parse(json_string(text)).get<std::string>(); }

}  // namespace graph::io
