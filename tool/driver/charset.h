// Follows GCC's `-finput-charset`. Clang reads only UTF-8, so files are converted on the way in and out.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <string>
#include <string_view>

#include "driver/compile_command.h"

namespace graphlift {

inline constexpr std::string_view kInputCharsetFlag = "-finput-charset=";

bool is_utf8(llvm::StringRef charset);

/// Removes the flag, and returns its charset. Empty for UTF-8.
std::string take_input_charset(Words& flags);

/// The real files, converted from `charset` unless that is empty. Throws `Misuse` for an unknown one.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_as_utf8(const std::string& charset);

std::string from_utf8(llvm::StringRef text, const std::string& charset);

}  // namespace graphlift
