#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace graphlift {

// These throw `Misuse`, naming the file and the reason.

std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step, so it is whole or as it was. One that already holds `text` is left untouched.
void write_file(const std::filesystem::path& path, std::string_view text,
                std::optional<std::filesystem::perms> permissions = std::nullopt);

void make_directories(const std::filesystem::path& path);

}  // namespace graphlift
