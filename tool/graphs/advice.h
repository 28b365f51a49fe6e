// What a profile says of one annotation. Times are in seconds.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/record.h"

namespace graphlift {

enum class Verdict : std::uint8_t { keep, remove, mend };

struct Advice {
  double calls = 0;
  double compile = 0;            ///< All traces together.
  double graph = 0, eager = 0;   ///< For one call.
  bool is_by_rehearsal = false;  ///< Then both are for the first call.
  /// After how many calls the traces have paid for themselves, if they ever do.
  std::optional<double> break_even;
  Verdict verdict = Verdict::keep;
  std::string reason;
};

Advice advice_on(const graph::profile::Record& record);

const char* words_for(Verdict verdict);
/// Like "1.25 ms".
std::string duration_text(double seconds);
/// The labelled figures that the summary and the page both show.
std::vector<std::pair<std::string, std::string>> figures_of(const graph::profile::Record& record, const Advice& advice);
/// Each distinct cause of a trace, with how often it was one.
std::vector<std::string> causes_of(const graph::profile::Record& record);

}  // namespace graphlift
