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

/// Throws for a setting that the file has, with another value than the one that this sample is written for.
inline void require_settings(const nlohmann::json& settings, const std::string& file, const nlohmann::json& usual) {
  for (const auto& [key, value] : usual.items()) {
    if (settings.contains(key) && settings[key] != value)
      throw std::runtime_error(file + ": this sample needs " + key + " to be " + value.dump());
  }
}
