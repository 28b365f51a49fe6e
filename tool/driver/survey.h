#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "driver/commands.h"
#include "driver/compile_database.h"
#include "driver/source_tree.h"

namespace graphlift {

/// What parsing a request's files found.
struct Results {
  std::map<std::filesystem::path, Outcome> outcomes;
  /// In the order of the files. One in a header is here once, however many sources include that.
  std::vector<Finding> findings;
  FileSet files_read;

  int exit_status() const;
};

/// Parses a request's files, several at a time.
class Survey {
 public:
  explicit Survey(const Request& request);

  const std::vector<InputFile>& inputs() const { return inputs_; }

  /// A header is handled through the sources that include it, or else on its own. With `prints`, each finding goes to
  /// the standard error as soon as those before it have.
  Results run(bool prints) const;

  /// One line on the standard error, unless a single file was asked for. `more` goes at its end.
  void print_summary(const Results& results, const std::string& more) const;

 private:
  ParseResult parse(const InputFile& input) const;
  void drop_fix_if_excluded(Remark& remark) const;

  const Request& request_;
  Words flags_;
  std::optional<CompileDatabase> database_;
  std::vector<InputFile> inputs_;
};

/// "1 file", "2 files".
std::string counted(std::size_t count, const std::string& noun);

}  // namespace graphlift
