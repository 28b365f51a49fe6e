#include "transforms/tape.h"

#include <algorithm>
#include <utility>

#include "primitives/collectives.h"

namespace graph::autodiff {

/// One walk back over the entries from the first watched one on.
class Tape::Pass {
 public:
  Pass(const Tape& tape, std::size_t first, std::size_t watched, std::size_t end)
      : tape_(tape), entries_(tape.entries_), first_(first), varies_(end - first), cotangents_(varies_.size()) {
    std::fill_n(varies_.begin(), watched, true);
    for (std::size_t index = watched; index < varies_.size(); ++index) {
      const Entry& entry = entries_[first + index];
      if (entry.communicates || std::ranges::any_of(entry.inputs, [&](const Input& input) { return wants(input); })) {
        std::fill_n(varies_.begin() + static_cast<std::ptrdiff_t>(index), entry.result_count, true);
      }
    }
  }

  void add_cotangent(std::size_t entry, const Operand& part) {
    if (entry >= first_ && varies_[entry - first_])
      cotangents_[entry - first_] = sum_of(std::move(cotangents_[entry - first_]), part);
  }

  std::vector<Operand> run(std::size_t watched) && {
    for (std::size_t index = varies_.size(); index-- > watched;) {
      const Entry& entry = entries_[first_ + index];
      if (entry.backward) {
        run_backward(entry, std::span(cotangents_).subspan(index, entry.result_count));
      } else if (entry.communicates) {
        const auto own = std::span(cotangents_).subspan(index, entry.result_count);
        TapeContext context(*this, first_ + index);
        collective_vjp(context, {std::move_iterator(own.begin()), std::move_iterator(own.end())});
      } else if (entry.result_count > 1) {
        run_rule_of_several(index);
      } else if (entry.op && !is_absent(cotangents_[index])) {
        TapeContext context(*this, first_ + index);
        ir::definition(*entry.op).vjp.apply(context, std::exchange(cotangents_[index], {}));
      }
    }
    cotangents_.resize(watched);
    return std::move(cotangents_);
  }

 private:
  class TapeContext final : public VjpContext {
   public:
    TapeContext(Pass& pass, std::size_t index)
        : VjpContext(*pass.entries_[index].op, pass.entries_[index].attributes),
          pass_(pass),
          entry_(pass.entries_[index]),
          index_(index) {}

    std::size_t count() const override { return entry_.inputs.size(); }
    ir::NamedType type(std::size_t position) override {
      return {entry_.inputs[position].type.dtype, entry_.inputs[position].type.shape};
    }
    Operand operand(std::size_t position) override { return pass_.value_of(entry_.inputs[position]); }
    Operand result_at(std::size_t position) override { return pass_.value_of(index_ + position); }
    bool wants(std::size_t position) const override { return pass_.wants(entry_.inputs[position]); }
    Operand choose(const Operand& condition, Operand usual, const std::function<Operand()>& other) override {
      return ops::surely(condition) ? std::move(usual) : other();
    }
    Operand take(std::size_t position) override {
      return std::exchange(pass_.cotangent_of(entry_.inputs[position]), {});
    }
    void put(std::size_t position, Operand cotangent) override {
      pass_.cotangent_of(entry_.inputs[position]) = std::move(cotangent);
    }

   private:
    Pass& pass_;
    const Entry& entry_;
    std::size_t index_;
  };

  bool wants(const Input& input) const {
    return input.entry && *input.entry >= first_ && varies_[*input.entry - first_];
  }
  Operand& cotangent_of(const Input& input) { return cotangents_[*input.entry - first_]; }

  Operand value_of(const Input& input) { return input.is_recomputed ? value_of(*input.entry) : input.saved; }

  Operand value_of(std::size_t index) {
    const std::optional<std::size_t> start = entries_[index].checkpoint;
    if (!start) return entries_[index].result;
    if (std::exchange(recomputed_from_, start) != start) recomputed_.clear();
    while (*start + recomputed_.size() <= index) recompute(*start + recomputed_.size());
    return recomputed_[index - *start];
  }

  /// The values have their marks again, so that a further gradient follows them.
  void recompute(std::size_t index) {
    const Entry& entry = entries_[index];
    if (!entry.checkpoint) return recomputed_.push_back({});
    Operands operands;
    for (const Input& input : entry.inputs) operands.push_back(value_of(input));
    for (Operand& result : entry.result_count > 1 ? ops::compute_several(*entry.op, operands, entry.attributes)
                                                  : Operands{ops::compute(*entry.op, operands, entry.attributes)}) {
      result.mark = tape_.mark_of(index++);
      recomputed_.push_back(std::move(result));
    }
  }

  void run_rule_of_several(std::size_t index) {
    const auto own = std::span(cotangents_).subspan(index, entries_[first_ + index].result_count);
    if (std::ranges::all_of(own, is_absent)) return;
    std::vector<Operand> given(std::move_iterator(own.begin()), std::move_iterator(own.end()));
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (is_absent(given[i])) given[i] = zeros(ops::named_type(value_of(first_ + index + i)));
    }
    TapeContext(*this, first_ + index).pass_on(std::move(given));
  }

  void run_backward(const Entry& entry, std::span<Operand> cotangents) {
    if (!entry.communicates && std::ranges::all_of(cotangents, is_absent)) return;
    std::vector<bool> wanted;
    for (const Input& input : entry.inputs) wanted.push_back(wants(input));
    std::vector<Operand> parts =
        entry.backward({std::move_iterator(cotangents.begin()), std::move_iterator(cotangents.end())}, wanted);
    auto part = parts.begin();
    for (const Input& input : entry.inputs) {
      if (wants(input)) cotangent_of(input) = sum_of(std::move(cotangent_of(input)), std::move(*part++));
    }
  }

  const Tape& tape_;
  const std::deque<Entry>& entries_;
  /// The values of one checkpoint, from its first entry on.
  std::optional<std::size_t> recomputed_from_;
  Operands recomputed_;
  std::size_t first_;
  std::vector<bool> varies_;
  std::vector<Operand> cotangents_;
};

Tape* Tape::current() {
  auto* tape = dynamic_cast<Tape*>(ops::interceptor);
  return tape != nullptr && tape->is_recording_ ? tape : nullptr;
}

void Tape::start_checkpoint() {
  if (checkpoints_++ == 0) checkpoint_start_ = entries_.size();
}

std::vector<Tape::Input> Tape::inputs_from(std::span<const Operand> operands) const {
  std::vector<Input> inputs;
  inputs.reserve(operands.size());
  for (const Operand& x : operands) {
    const ir::Type type = ops::type(x);
    inputs.push_back({holds(x) && can_have_cotangent(type) ? std::optional(entry_of(x)) : std::nullopt, type});
  }
  return inputs;
}

std::optional<Tape::Entry> Tape::entry_for(Op op, std::span<const Operand> operands,
                                           const ir::Attributes& attributes) const {
  if (is_recording_ && ir::is_collective(op)) {
    // No checkpoint computes it again.
    Entry entry{.inputs = inputs_from(operands), .op = op, .attributes = attributes, .communicates = true};
    for (std::size_t i = 0; i < operands.size(); ++i) entry.inputs[i].saved = operands[i];
    return entry;
  }
  if (!is_recording_ || !has_gradient(op) || std::ranges::none_of(operands, [&](const Operand& x) { return holds(x); }))
    return std::nullopt;
  Entry entry{inputs_from(operands), op, attributes};
  if (checkpoints_ > 0) entry.checkpoint = checkpoint_start_;
  const ir::Reads reads = ir::definition(op).vjp.reads;
  const bool reads_operands = reads == ir::Reads::operands || reads == ir::Reads::both;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    Input& input = entry.inputs[i];
    input.is_recomputed = entry.checkpoint && input.entry && entries_[*input.entry].checkpoint == entry.checkpoint;
    if (entry.checkpoint ? !input.is_recomputed : reads_operands || !is_floating(input.type.dtype))
      input.saved = operands[i];
  }
  return entry;
}

Operand Tape::apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  std::optional<Entry> entry = entry_for(op, operands, attributes);
  Operand result = apply_below(op, operands, attributes);
  if (!entry || !can_have_cotangent(ops::type(result))) return result;
  wrap(result);
  const ir::Reads reads = ir::definition(op).vjp.reads;
  if (!entry->checkpoint && (reads == ir::Reads::result || reads == ir::Reads::both)) entry->result = result;
  entries_.push_back(std::move(*entry));
  return result;
}

std::vector<Operand> Tape::apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  std::optional<Entry> entry = entry_for(op, operands, attributes);
  std::vector<Operand> results = apply_several_below(op, operands, attributes);
  if (!entry) return results;
  entry->result_count = results.size();
  for (Operand& result : results) {
    wrap(result);
    entries_.push_back(std::exchange(*entry, {.inputs = {}, .checkpoint = entry->checkpoint}));
    if (!entry->checkpoint) entries_.back().result = result;
  }
  return results;
}

Operand Tape::watch(const Operand& x) {
  Operand watched = unwrapped(x);
  wrap(watched);
  entries_.push_back({inputs_from({&x, 1}), Op::reshape});
  return watched;
}

TapeMark Tape::add_results(std::span<const Operand> inputs, std::size_t count, Backward backward, bool communicates) {
  if (count == 0 && !communicates) return {};
  count = std::max<std::size_t>(count, 1);
  std::vector<Operand> results(count);
  for (Operand& result : results) wrap(result);
  const TapeMark first = results.front().mark;
  entries_.push_back({.inputs = inputs_from(inputs),
                      .backward = std::move(backward),
                      .result_count = count,
                      .communicates = communicates});
  entries_.resize(first.entry + count);
  return first;
}

bool Tape::has_communicated_since(const Operand& watched) const {
  return std::ranges::any_of(entries_.begin() + static_cast<std::ptrdiff_t>(entry_of(watched)), entries_.end(),
                             &Entry::communicates);
}

Operands Tape::attach(Operands results, const Operands& inputs, const CustomRule& rule) {
  results = attach_below(std::move(results), inputs, rule);
  if (!is_recording_ || results.empty() || std::ranges::none_of(inputs, [&](const Operand& x) { return holds(x); }))
    return results;
  for (Operand& result : results) wrap(result);
  const auto backward = [inputs, results, rule](Operands cotangents, const std::vector<bool>& wanted) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (is_absent(cotangents[i])) cotangents[i] = zeros(ops::named_type(results[i]));
    }
    Operands parts;
    auto is_wanted = wanted.begin();
    for (Operand& part : rule(inputs, results, cotangents)) {
      if (*is_wanted++) parts.push_back(std::move(part));
    }
    return parts;
  };
  note_custom_rule();
  entries_.push_back({.inputs = inputs_from(inputs), .backward = backward, .result_count = results.size()});
  entries_.resize(entries_.size() + results.size() - 1);
  return results;
}

Operands Tape::gradients(const Operands& results, const Operands& seeds, std::span<const Operand> watched, bool records,
                         std::optional<std::size_t> end) {
  // The values that it has saved carry its marks, which a level below must not meet.
  const ops::Interception listener(records || below() != nullptr ? this : nullptr);
  const ops::DeviceMixing mixing;
  const std::size_t first = entry_of(watched.front());
  Pass pass(*this, first, watched.size(), end.value_or(size()));
  is_recording_ = records;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (holds(results[i])) pass.add_cotangent(entry_of(results[i]), seeds[i]);
  }
  Operands cotangents = std::move(pass).run(watched.size());
  is_recording_ = true;
  for (std::size_t i = 0; i < cotangents.size(); ++i) {
    if (is_absent(cotangents[i])) cotangents[i] = zeros(ops::named_type(watched[i]));
  }
  return cotangents;
}

}  // namespace graph::autodiff
