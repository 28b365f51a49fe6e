#include "driver/survey.h"

#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <future>
#include <set>

#include "screen/attribute_scan.h"
#include "support/installation.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;
using Status = Outcome::Status;

/// Runs tasks in their order, on threads of its own. Those that have not begun when it is destroyed never do.
class Workers {
 public:
  Workers(std::vector<std::packaged_task<ParseResult()>> tasks, unsigned count) : tasks_(std::move(tasks)) {
    // Deeply nested sources need a deep stack, in Clang's parser and in the rules.
    constexpr std::optional<unsigned> kStackBytes = 64 << 20;
    while (threads_.size() < std::min<std::size_t>(count, tasks_.size())) {
      threads_.emplace_back(kStackBytes, [this] {
        for (std::size_t index; (index = next_++) < tasks_.size();) tasks_[index]();
      });
    }
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() {
    next_ = tasks_.size();
    for (llvm::thread& thread : threads_) thread.join();
  }

 private:
  std::vector<std::packaged_task<ParseResult()>> tasks_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<llvm::thread> threads_;
};

Words checked_flags(const Words& words) {
  const CompileCommand given(words);
  Words flags;
  for (const Words& flag : given.language_flags) append(flags, flag);
  if (const std::string errors = flag_errors(flags); !errors.empty()) throw Misuse("after '--': " + errors);
  if (!given.sources.empty()) throw Misuse(in_quotes(given.arguments[given.sources[0]]) + " belongs before '--'");
  append(flags, given.preprocessor_flags);
  return flags;
}

}  // namespace

int Results::exit_status() const {
  const auto is_clean = [](const auto& entry) { return entry.second.status == Status::clean; };
  return std::ranges::all_of(outcomes, is_clean) ? kExitClean : kExitRefused;
}

Survey::Survey(const Request& request) : request_(request), flags_(checked_flags(request.flags)) {
  // Naming /usr/include again would put it before the C++ library, which then cannot find the C headers.
  if (const fs::path headers = own_include_directory(); headers != "/usr/include")
    append(flags_, {"-isystem", headers});
  flags_.insert(flags_.begin(), colour_flag(request.format == Format::text ? request.colour : Colour::never));
  if (!request.build.empty()) database_.emplace(request.build);
  if (!request.paths.empty()) {
    inputs_ = find_inputs(request.paths, request.excluded);
    return;
  }
  if (!database_) throw Misuse("name a file or folder, or a build with -p\nSee 'graphlift --help'.");
  const std::vector<fs::path> sources = database_->sources();
  if (sources.empty()) throw Misuse("no C++ source in " + in_quotes(database_->path()));
  inputs_ = find_inputs(sources, request.excluded);
  for (InputFile& input : inputs_) input.is_named = false;
}

ParseResult Survey::parse(const InputFile& input) const {
  if (database_ && database_->compiles_as_c(input.path)) return {{Status::clean}, {}, {}};
  std::vector<ParseJob> jobs = database_ ? database_->jobs_for(input.path) : std::vector<ParseJob>();
  if (jobs.empty()) jobs.push_back({input.path, {}});
  // The build itself finds the errors in what has no graph function, and may have a compiler that Clang cannot follow.
  const bool may_pass_over = database_ && !input.is_named && !may_spell_attribute(read_file(input.path));
  ParseResult all{{Status::clean}, {}, {}};
  for (ParseJob& job : jobs) {
    append(job.flags, flags_);
    if (may_pass_over) {
      const Sighting sighting = look_for_attribute(job);
      // A source outside the build may be for another system, whose headers are not here.
      if (sighting == Sighting::none || (sighting != Sighting::attribute && !database_->lists(input.path))) continue;
    }
    ParseResult result = transpile_source(job);
    llvm::append_range(all.findings, result.findings);
    append(all.files_read, result.files_read);
    const bool is_news =
        result.outcome.status != Status::clean || !all.outcome.rewritten || !all.outcome.rewritten->has_twins;
    if (all.outcome.status == Status::clean && is_news) all.outcome = std::move(result.outcome);
  }
  return all;
}

void Survey::drop_fix_if_excluded(Remark& remark) const {
  if (remark.fix.empty()) return;
  const fs::path& file = remark.fix.front().begin.file;
  const auto is_it = [&](const InputFile& input) { return input.is_named && fs::equivalent(input.path, file); };
  if (llvm::none_of(inputs_, is_it) && is_excluded(file, request_.paths, request_.excluded)) remark.fix.clear();
}

Results Survey::run(bool prints) const {
  Results results;
  if (database_) results.files_read.insert(database_->path());
  std::set<std::tuple<fs::path, unsigned, std::string>> reported;
  ProgressLine progress;
  for (const InputFile::Kind kind : {InputFile::Kind::source, InputFile::Kind::header}) {
    std::vector<std::packaged_task<ParseResult()>> tasks;
    std::vector<std::pair<fs::path, std::future<ParseResult>>> pending;
    for (const InputFile& input : inputs_) {
      if (input.kind != kind || (kind == InputFile::Kind::header && results.files_read.find(input.path))) continue;
      pending.emplace_back(input.path, tasks.emplace_back([&] { return parse(input); }).get_future());
    }
    const std::size_t total = results.outcomes.size() + pending.size();
    const Workers workers(std::move(tasks), llvm::hardware_concurrency(request_.jobs).compute_thread_count());
    for (auto& [path, future] : pending) {
      if (total > 1) progress.show(results.outcomes.size() + 1, total, path);
      ParseResult result = future.get();
      for (Finding& finding : result.findings) {
        if (!reported.emplace(finding.place.file, finding.place.offset, finding.message).second) continue;
        if (prints) {
          progress.clear();
          llvm::errs() << finding.text;
        }
        drop_fix_if_excluded(finding);
        for (Remark& note : finding.notes) drop_fix_if_excluded(note);
        results.findings.push_back(std::move(finding));
      }
      for (const std::string& file : result.files_read) results.files_read.insert(file);
      results.outcomes[path] = std::move(result.outcome);
    }
  }
  return results;
}

void Survey::print_summary(const Results& results, const std::string& more) const {
  if (inputs_.size() == 1 && inputs_[0].is_named) return;
  const std::size_t refusals = llvm::count_if(results.findings, [](const Finding& each) { return !each.id.empty(); });
  const std::size_t errors = results.findings.size() - refusals;
  const std::size_t with_functions =
      llvm::count_if(results.outcomes, [](const auto& entry) { return !entry.second.first_function.empty(); });
  llvm::errs() << "graphlift: " << counted(results.outcomes.size(), "file") << " checked, " << with_functions
               << " with graph functions; " << counted(refusals, "refusal")
               << (errors > 0 ? ", " + counted(errors, "compiler error") : "") << more << '\n';
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace graphlift
