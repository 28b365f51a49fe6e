#pragma once

#include <clang/Basic/SourceManager.h>

#include "checks/refusals.h"

namespace graphlift {

/// The refusal in a form of which clangd loses nothing.
Refused as_clangd_shows(Refused error, const clang::SourceManager& sources);

}  // namespace graphlift
