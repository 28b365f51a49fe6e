#include "checks/refusals.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/SourceManager.h>

#include <array>
#include <map>
#include <set>
#include <tuple>

#include "checks/consequences.h"

namespace graphlift {
namespace {

using namespace clang;
using Cause = Refusals::Cause;

struct Wording {
  llvm::StringRef id, what, instead;
};

constexpr std::array kWordings{
#define GRAPHLIFT_REFUSAL(name, id, what, instead) Wording{id, what, instead},
#include "checks/diagnostics.def"
#undef GRAPHLIFT_REFUSAL
};

constexpr llvm::StringRef id_of(Refusal refusal) { return kWordings.at(static_cast<std::size_t>(refusal)).id; }

/// A call that reaches more causes of one kind than this names only the first ones.
constexpr std::size_t kMaxCausesPerError = 8;

std::string fill(llvm::StringRef text, const std::string& subject) {
  const auto [before, after] = text.split("%0");
  return before.size() == text.size() ? text.str() : before.str() + subject + fill(after, subject);
}

struct Error : Refused {
  std::set<SourceLocation> causes;
  bool from_rules;
};

/// Turns causes into errors, by following calls backwards to the graph functions.
class Placement {
 public:
  explicit Placement(const Program& program) : program_(program), sources_(program.sources()) {}

  void place(const FunctionDecl* where, llvm::ArrayRef<Cause> causes) {
    if (const FunctionDecl* owner = owning_graph_function(where)) {
      for (const Cause& cause : causes) add(owner, cause.calls, cause);
      return;
    }
    if (place_on_callers(where, causes)) return;
    // Code that only looks unreachable from here is refused all the same, on its own line.
    for (const Cause& cause : causes) add(where, cause.calls, cause);
  }

  std::vector<Error> take_errors() {
    join_errors_of_one_line();
    std::set<SourceLocation> effects;
    for (const Error& error : errors_) {
      if (error.id == id_of(Refusal::host_object)) effects.insert(error.at);
    }
    std::erase_if(errors_, [&](const Error& error) {
      // A change that is refused on every path need not be refused for its condition too.
      return error.text.empty() || (error.id == id_of(Refusal::host_mutation) && effects.contains(error.at));
    });
    llvm::sort(errors_, [&](const Error& a, const Error& b) {
      return a.at == b.at ? a.text < b.text : sources_.isBeforeInTranslationUnit(a.at, b.at);
    });
    return std::move(errors_);
  }

 private:
  using Route = llvm::MapVector<const FunctionDecl*, const Call*>;

  /// On a line that a check refuses, what the rules refuse becomes a note, since one change often mends both.
  void join_errors_of_one_line() {
    std::map<std::pair<FileID, unsigned>, Error*> checked;
    for (const auto& [key, position] : index_) {
      Error& error = errors_[position];
      if (!error.from_rules && error.id != id_of(Refusal::jump))
        checked.try_emplace({std::get<FileID>(key), std::get<unsigned>(key)}, &error);
    }
    for (const auto& [key, position] : index_) {
      Error& error = errors_[position];
      const auto host = checked.find({std::get<FileID>(key), std::get<unsigned>(key)});
      if (!error.from_rules || host == checked.end()) continue;
      host->second->notes.push_back({error.at, "also, " + std::exchange(error.text, "")});
      llvm::append_range(host->second->notes, error.notes);
    }
  }

  bool place_on_callers(const FunctionDecl* where, llvm::ArrayRef<Cause> causes) {
    bool placed = false;
    Route towards_cause;
    towards_cause.insert({where, nullptr});
    for (std::size_t next = 0; next < towards_cause.size(); ++next) {
      const FunctionDecl* function = (towards_cause.begin() + static_cast<std::ptrdiff_t>(next))->first;
      for (const Call* call : program_.call_graph().calls_to(function)) {
        if (const FunctionDecl* owner = owning_graph_function(call->caller)) {
          std::vector<const Call*> calls;
          for (const Call* step = call; step != nullptr; step = towards_cause.lookup(step->callee))
            calls.push_back(step);
          for (const Cause& cause : causes) {
            std::vector<const Call*> all = calls;
            llvm::append_range(all, cause.calls);
            add(owner, all, cause);
          }
          placed = true;
        } else {
          towards_cause.insert({call->caller, call});
        }
      }
    }
    return placed;
  }

  void add(const FunctionDecl* owner, llvm::ArrayRef<const Call*> calls, const Cause& cause) {
    if (calls.empty()) {
      Error& error = error_at(owner, cause.at, cause, cause.what);
      if (!error.text.empty()) return;
      error.text = cause.what + advice(cause);
      error.notes = cause.notes;
      error.fixes = cause.fixes;
      return;
    }
    Error& error = error_at(owner, calls.front()->at, cause, "");
    if (error.causes.size() == kMaxCausesPerError || !error.causes.insert(cause.at).second) return;
    if (error.text.empty()) error.text = "in " + describe(calls.back()->callee) + ", " + cause.what + advice(cause);
    for (const Call* step : calls.drop_front()) {
      if (step->kind == Call::Kind::lambda) continue;
      error.notes.push_back({step->at, describe(step->caller) + " calls " + describe(step->callee) + " here"});
    }
    error.notes.push_back({cause.at, cause.what, cause.fixes});
    error.notes.insert(error.notes.end(), cause.notes.begin(), cause.notes.end());
  }

  static std::string advice(const Cause& cause) { return cause.instead.empty() ? "" : "; " + cause.instead; }

  Error& error_at(const FunctionDecl* owner, SourceLocation at, const Cause& cause, const std::string& subject) {
    at = sources_.getFileLoc(at.isValid() ? at : owner->getLocation());
    const auto [file, offset] = sources_.getDecomposedLoc(at);
    const auto [entry, is_new] =
        index_.try_emplace({file, sources_.getLineNumber(file, offset), cause.id, subject}, errors_.size());
    if (is_new) errors_.push_back({{cause.id, at, {}, {}, {}}, {}, cause.from_rules});
    return errors_[entry->second];
  }

  const Program& program_;
  const SourceManager& sources_;
  std::vector<Error> errors_;
  std::map<std::tuple<FileID, unsigned, llvm::StringRef, std::string>, std::size_t> index_;
};

}  // namespace

void Refusals::refuse(Refusal refusal, const FunctionDecl* where, SourceLocation at, const std::string& subject,
                      std::vector<Note> notes, Fixes fixes) {
  refuse_through(refusal, where, {}, at, subject, std::move(notes), std::move(fixes));
}

void Refusals::refuse_through(Refusal refusal, const FunctionDecl* where, std::vector<const Call*> calls,
                              SourceLocation at, const std::string& subject, std::vector<Note> notes, Fixes fixes) {
  const Wording& wording = kWordings.at(static_cast<std::size_t>(refusal));
  causes_[representative(where)].push_back({wording.id, at, fill(wording.what, subject), fill(wording.instead, subject),
                                            std::move(notes), std::move(calls), std::move(fixes)});
}

void Refusals::unsupported(Refusal refusal, const FunctionDecl* where, SourceLocation at, const std::string& subject) {
  refuse(refusal, where, at, subject);
  causes_[representative(where)].back().from_rules = true;
}

std::vector<Refused> Refusals::errors() const {
  Placement placement(program_);
  const Consequences consequences(program_, causes_);
  for (auto [where, causes] : causes_) {
    std::erase_if(causes, [&](const Cause& cause) { return consequences.contain(where, cause); });
    placement.place(where, causes);
  }
  std::vector<Refused> errors;
  for (Error& error : placement.take_errors()) {
    std::set<std::pair<SourceLocation, std::string>> said;
    for (Note& note : error.notes) note.at = program_.sources().getFileLoc(note.at);
    std::erase_if(error.notes, [&](const Note& note) { return !said.emplace(note.at, note.text).second; });
    errors.push_back(std::move(error));
  }
  return errors;
}

std::vector<llvm::StringRef> refusal_ids() {
  llvm::SetVector<llvm::StringRef> ids;
  for (const Wording& wording : kWordings) ids.insert(wording.id);
  return {ids.begin(), ids.end()};
}

void emit(llvm::ArrayRef<Refused> errors, DiagnosticsEngine& diagnostics) {
  const unsigned error_id = diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0 [%1]");
  const unsigned note_id = diagnostics.getCustomDiagID(DiagnosticsEngine::Note, "%0");
  for (const Refused& error : errors) {
    diagnostics.setErrorLimit(0);
    diagnostics.Report(error.at, error_id) << error.text << error.id << llvm::ArrayRef(error.fixes);
    for (const Note& note : error.notes)
      diagnostics.Report(note.at, note_id) << note.text << llvm::ArrayRef(note.fixes);
  }
}

}  // namespace graphlift
