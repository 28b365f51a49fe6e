#pragma once

#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

inline nlohmann::json read_json(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  nlohmann::json contents = nlohmann::json::parse(file, nullptr, /*allow_exceptions=*/false);
  if (!contents.is_object()) throw std::runtime_error(path + " does not hold a JSON object");
  return contents;
}
