#pragma once

#include <clang/Basic/Version.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace graphlift {

/// Ends a program that has loaded a plugin into another version of Clang, where it could only crash or miss things.
inline void require_own_clang() {
  const std::string host = clang::getClangFullVersion();
  if (host.find("version " CLANG_VERSION_MAJOR_STRING ".") != std::string::npos) return;
  std::fprintf(stderr, "graphlift: error: this plugin is for Clang " CLANG_VERSION_MAJOR_STRING ", not %s\n",
               host.c_str());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace graphlift
