// What `graph/staging/texts.hpp` declares.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "graph/staging/texts.hpp"
#include "operands/message.h"
#include "operands/sizes.h"
#include "trace/arrays/choices.h"
#include "trace/arrays/texts.h"
#include "trace/numbers.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

namespace algorithms = staging::algorithms;
using staging::branchless;
using staging::cast;
using staging::Held;
using staging::Length;
using staging::Text;
using staging::TextMethod;
using Byte = staging::Number<unsigned char>;

constexpr NumberType kByte = staging::number_type<unsigned char>();
/// A string that is compared with literals is mostly a setting, of a few values, which the host does better to decide.
constexpr std::size_t kMostTracesForSettings = 5;

ops::Dim size_of(const Integer& count) {
  if (!is_known(count)) Trace::current().sizes.note_origin(count.scalar().staged, count.scalar().origin);
  return ops::size_in(contents_of(count));
}

bool is_in_memory(const std::string& string) {
  return Trace::current().caller.has(&string) && staging::is_in_graph(staging::as_sequence(string));
}

/// The characters of an operand, or some of them. Unless `is_staged`, the host knows them all.
class Characters {
 public:
  Characters(const Text& text, bool is_staged) : is_staged_(is_staged) {
    if (text.is_repeated) {
      length_ = cast<std::int64_t>(given(text.count));
      repeated_ = cast<unsigned char>(given(text.character));
    } else if (text.string == nullptr) {
      if (text.known == nullptr) staging::fail_null_pointer();
      know(text.known);
    } else if (is_staged && is_text_buffer(trace_, text.string)) {
      trace_.moves.require_containers(std::array<const void*, 1>{text.string});
      start_ = trace_.arrays.start_of(as_bytes(text.string));
      length_ = trace_.arrays.length_of(*start_->storage);
    } else if (is_staged && is_in_memory(*text.string)) {
      start_ = trace_.arrays.find_stand_in(staging::item_of(staging::as_sequence(*text.string), 0));
      length_ = cast<std::int64_t>(staging::count_of(staging::as_sequence(*text.string)));
    } else {
      know(staging::intact(staging::inspected<void>(*text.string)));
    }
  }

  /// Another operand of the same operation.
  template <class T>
  staging::Number<T> given(const staging::Number<T>& number) const {
    return is_staged_ ? number : staging::Number<T>(staging::host(number));
  }

  const Integer& length() const { return length_; }
  /// The site that falls back when the host needs what follows from them.
  std::optional<std::uint64_t> site() const { return start_ ? std::optional(start_->storage->site) : std::nullopt; }

  /// To a part that lies within them.
  void narrow(const Integer& first, const Integer& count) {
    first_ = first_ + first;
    length_ = count;
  }

  Byte at(const Integer& index) const {
    if (repeated_) return *repeated_;
    if (start_) return Byte(trace_.arrays.read(start_->moved(first_ + index, 1), kByte));
    const Contents byte = ops::apply(ir::Op::gather, {}, constant(), contents_of(first_ + index));
    return Byte(scalar_of(State::of(byte, index.scalar().origin), kByte));
  }

  /// As a 1-d tensor.
  Contents all() const {
    if (repeated_) return ops::broadcast(state_of(repeated_->scalar()).contents, {size_of(length_)});
    if (start_) return trace_.arrays.buffers.read(start_->moved(first_, 1), nullptr, kByte, length_);
    std::array operands{constant(), contents_of(first_)};
    return ops::apply_shaped(ir::Op::slice, operands, {size_of(length_)});
  }

  std::string on_host() const {
    const auto count = static_cast<std::size_t>(staging::host(length_));
    if (repeated_) return std::string(count, static_cast<char>(staging::host(*repeated_)));
    return std::string(known_.substr(static_cast<std::size_t>(staging::host(first_)), count));
  }

 private:
  void know(std::string_view text) {
    known_ = text;
    length_ = integer(text.size());
  }

  /// With the NUL, so that it is never empty.
  Contents constant() const {
    Array bytes(u8, {std::ssize(known_) + 1});
    std::memcpy(bytes.mutable_data(), known_.data(), known_.size() + 1);
    return unplaced({std::move(bytes)});
  }

  Trace& trace_ = Trace::current();
  bool is_staged_;
  Integer first_ = 0, length_ = 0;
  // One of these three has them.
  std::optional<Byte> repeated_;
  std::optional<Position> start_;
  std::string_view known_;
};

/// Whether the string is changed in the graph. It starts to be if that spares the host from knowing an operand.
bool is_changed_in_graph(const std::string& target, const Text& text, std::initializer_list<Scalar> numbers = {}) {
  Trace& trace = Trace::current();
  if (!is_whole_local_text(trace, &target)) return false;
  start_changing_text(trace, &target);
  for (const Scalar& number : numbers) start_using_texts_for(trace, number);
  for (const Scalar& number : {text.count.scalar(), text.character.scalar()}) start_using_texts_for(trace, number);
  if (text.string != nullptr && is_in_memory(*text.string)) start_using_texts(trace);
  return is_text_buffer(trace, &target);
}

bool is_read_in_graph(const Text& text) {
  return text.string != nullptr && (is_text_buffer(Trace::current(), text.string) || is_in_memory(*text.string));
}

bool are_compared_in_graph(const Text& a, const Text& b) {
  Trace& trace = Trace::current();
  const auto is_setting = [&](const Text& text, const Text& other) {
    return other.known != nullptr && trace.caller.has(text.string) && !reads_callers_texts(trace) &&
           trace.specialisations.fallbacks.earlier_traces < kMostTracesForSettings;
  };
  return !is_setting(a, b) && !is_setting(b, a) && (is_read_in_graph(a) || is_read_in_graph(b));
}

/// What a loop over the characters has found. The host gets it from the strings, and not by unrolling that loop.
template <class T>
staging::Number<T> found_in(const Characters& a, const Characters& b, const staging::Number<T>& result) {
  Scalar found = result.scalar();
  if (found.staged != nullptr && found.origin.kind != Origin::Kind::tensor)
    found.origin = Fallbacks::origin_of((a.site() ? a : b).site().value(), /*may_guard=*/true);
  return staging::Number<T>(found);
}

/// The library makes the exceptions, so that their text is the same.
void throw_out_of_range(std::size_t position, std::size_t size, TextMethod method) {
  std::string model(size, ' ');
  switch (method) {
    case TextMethod::at:
      return void(model.at(position) = ' ');
    case TextMethod::construct:
      return void(model = std::string(model, position, 1));
    case TextMethod::substr:
      return void(model = model.substr(position));
    case TextMethod::insert:
      return void(model.insert(position, ""));
    case TextMethod::insert_copies:
      return void(model.insert(position, 1, ' '));
    case TextMethod::erase:
      return void(model.erase(position));
    case TextMethod::replace:
      return void(model.replace(position, 0, ""));
  }
}

void require_position(const Length& position, const Length& size, TextMethod method) {
  staging::fail_if(method == TextMethod::at ? position >= size : position > size, [&] {
    const Held<std::size_t> wanted(position), length(size);
    const Held<TextMethod> which(method);
    const auto throws = [](std::size_t i, std::size_t count, TextMethod by) { throw_out_of_range(i, count, by); };
    staging::throw_from(staging::with_values(throws, wanted.object, length.object, which.object));
  });
}

void require_possible(const Length& count, void (*overfill)()) {
  staging::fail_if(count > Length(std::string().max_size()), [&] { staging::fail([overfill] { overfill(); }); });
}

void require_possible(const Characters& added) {
  require_possible(cast<std::size_t>(added.length()), [] { std::string().append(staging::kRestOfText, ' '); });
}

/// The start and the length of a part that is given by a position and a count, which may reach past the end.
std::pair<Integer, Integer> part_in(const Characters& whole, const Length& position, const Length& count,
                                    TextMethod method) {
  const Length size = cast<std::size_t>(whole.length()), first = whole.given(position), most = whole.given(count);
  require_position(first, size, method);
  return {cast<std::int64_t>(first), cast<std::int64_t>(branchless(most < size - first, most, size - first))};
}

/// The same for two iterators.
std::pair<Integer, Integer> part_between(const Characters& whole, const Integer& from, const Integer& to) {
  const Integer first = whole.given(from), last = whole.given(to);
  ops::require(state_of(((first >= 0) & (first <= last) & (last <= whole.length())).scalar()).contents,
               "these positions do not lie within their string");
  return {first, last - first};
}

Contents reversed(const Contents& bytes, const Integer& length) {
  const Contents places = ops::map(ir::Op::subtract, contents_of(length - 1), ops::iota(size_of(length), i64));
  return ops::apply(ir::Op::gather, {}, bytes, places);
}

/// A local string that is a buffer.
class TextBuffer {
 public:
  explicit TextBuffer(const std::string& string) : start_(trace_.arrays.start_of(as_bytes(&string)).value()) {}

  void write(const Integer& first, const Contents& bytes) const {
    trace_.arrays.buffers.write(start_.moved(first, 1), bytes);
  }

  void resize(const Integer& length) const {
    const BufferCells& cells = *start_.storage->buffer;
    if (cells.data->state.kind != State::Kind::value) trace_.fallbacks.give_up(start_.storage->site);
    const Contents before = cells.data->state.contents;
    // Its room is open even where it is known, so that any two strings agree in type.
    const ops::Dim have = ops::shape(before).front(), need = ops::size_in(trace_.staged(contents_of(length + 1)));
    const ops::Dim doubled = ops::combined(ir::Op::maximum, need, ops::combined(ir::Op::multiply, have, 2));
    trace_.states.write(cells.data,
                        State::of(ops::resize(before, {ops::chosen(ops::is_at_most(need, have), have, doubled)})));
    trace_.states.write(cells.size, state_of(length.scalar()));
    write(length, state_of(Byte(0).scalar()).contents);
  }

 private:
  Trace& trace_ = Trace::current();
  Position start_;
};

/// `own` are the target's characters. Without `part`, the others go after them.
void splice(std::string& target, Characters own, const std::optional<std::pair<Integer, Integer>>& part,
            const Characters& added) {
  const auto [first, count] = part.value_or(std::pair(own.length(), Integer(0)));
  if (!own.site()) {
    const std::string text = added.on_host();
    staging::mutated(target).replace(staging::host(first), staging::host(count), text);
    return;
  }
  const Integer length = own.length() - count + added.length();
  const bool adds = !is_known(added.length()) || staging::host(added.length()) > 0;
  // Both are read first, since the others may be its own.
  const Contents bytes = adds ? added.all() : Contents{};
  own.narrow(first + count, own.length() - (first + count));
  const Contents rest = part ? own.all() : Contents{};
  const TextBuffer buffer(target);
  buffer.resize(length);
  if (adds) buffer.write(first, bytes);
  if (part) buffer.write(first + added.length(), rest);
}

/// A new string with a part of another, which `find_part` gives.
Held<std::string> copy_of_part(const std::string& whole, std::initializer_list<Scalar> bounds,
                               staging::Callback<std::pair<Integer, Integer>, const Characters&> find_part,
                               bool is_reversed) {
  Held<std::string> made;
  const bool is_staged = is_changed_in_graph(made.object, Text(whole), bounds);
  Characters part(Text(whole), is_staged);
  const auto [first, count] = find_part(part);
  part.narrow(is_reversed ? part.length() - first - count : first, count);
  splice(made.object, Characters(Text(made.object), is_staged), std::nullopt, part);
  if (is_reversed) staging::reverse_between(made.object, 0, count);
  return Held<std::string>(staging::moving, made.object);
}

Held<std::string> digits_of(const Length& magnitude, const staging::Number<bool>& is_negative) {
  Held<std::string> made;
  Held<std::size_t> rest(magnitude);
  const auto add_digit = [&] {
    staging::append_text(made.object, Text(1, cast<char>(staging::get(rest.object) % 10 + Length('0'))));
    staging::at(rest.object) /= Length(10);
  };
  add_digit();
  algorithms::repeat_while([&] { return staging::get(rest.object) != 0; }, add_digit);
  staging::append_text(made.object, Text(cast<std::size_t>(is_negative), '-'));
  staging::reverse_between(made.object, 0, Characters(Text(made.object), /*is_staged=*/true).length());
  return Held<std::string>(staging::moving, made.object);
}

bool has_staged_digits(const Scalar& number) {
  const Held<std::string> any;
  return number.staged != nullptr && is_changed_in_graph(any.object, Text(""), {number});
}

}  // namespace

BufferValue value_of_text(Trace& trace, const staging::Sequence& text) {
  Buffers& buffers = trace.arrays.buffers;
  if (!trace.caller.has(text.container)) return value_in(*buffers.cells_of(text), buffers.site_of(text));
  Characters whole(Text(*static_cast<const std::string*>(text.container)), /*is_staged=*/true);
  if (!whole.site()) return value_of_known_text(trace, text);
  const Integer length = whole.length();
  whole.narrow(0, length + 1);
  return {buffers.site_of(text), State::of(whole.all()), state_of(length.scalar()), {state_of(Integer(0).scalar())}};
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Characters;
using trace::Integer;

Held<std::string> string_of(const Text& text) {
  if (text.known != nullptr) return Held<std::string>(std::string(text.known));
  Held<std::string> made;
  trace::require_possible(text.count, [] { std::ignore = std::string(kRestOfText, ' '); });
  append_text(made.object, text);
  return Held<std::string>(moving, made.object);
}

Held<std::string> joined(const Text& first, const Text& second) {
  Held<std::string> made;
  append_text(append_text(made.object, first), second);
  return Held<std::string>(moving, made.object);
}

Held<std::string> substring(const std::string& whole, const Length& first, const Length& count, TextMethod method) {
  const auto part = [&](const Characters& all) { return trace::part_in(all, first, count, method); };
  return trace::copy_of_part(whole, {first.scalar(), count.scalar()}, part, /*is_reversed=*/false);
}

Held<std::string> string_between(const std::string& whole, const Offset& first, const Offset& last, bool is_reversed) {
  const auto part = [&](const Characters& all) { return trace::part_between(all, first, last); };
  return trace::copy_of_part(whole, {first.scalar(), last.scalar()}, part, is_reversed);
}

Held<std::string> decimal(const Number<std::int64_t>& number) {
  if (!trace::has_staged_digits(number.scalar())) return Held<std::string>(std::to_string(host(number)));
  const Length bits = cast<std::size_t>(number);
  return trace::digits_of(branchless(number < 0, Length(0) - bits, bits), number < 0);
}

Held<std::string> decimal(const Number<std::uint64_t>& number) {
  if (!trace::has_staged_digits(number.scalar())) return Held<std::string>(std::to_string(host(number)));
  return trace::digits_of(number, false);
}

std::string& append_text(std::string& target, const Text& text) {
  const bool is_staged = trace::is_changed_in_graph(target, text);
  const Characters added(text, is_staged);
  if (text.is_repeated) trace::require_possible(added);
  trace::splice(target, Characters(Text(target), is_staged), std::nullopt, added);
  return target;
}

std::string& replace_text(std::string& target, const Length& first, const Length& count, const Text& text,
                          TextMethod method) {
  const bool is_staged = trace::is_changed_in_graph(target, text, {first.scalar(), count.scalar()});
  const Characters own(Text(target), is_staged), added(text, is_staged);
  const std::pair part = trace::part_in(own, first, count, method);
  if (text.is_repeated) trace::require_possible(added);
  trace::splice(target, own, part, added);
  return target;
}

void replace_between(std::string& target, const Offset& first, const Offset& last, const Text& text) {
  const bool is_staged = trace::is_changed_in_graph(target, text, {first.scalar(), last.scalar()});
  const Characters own(Text(target), is_staged), added(text, is_staged);
  if (text.is_repeated) trace::require_possible(added);
  trace::splice(target, own, trace::part_between(own, first, last), added);
}

void replace_at(std::string& target, const Offset& first, std::ptrdiff_t count, const Text& text) {
  replace_between(target, first, first + count, text);
}

void pop_character(std::string& target) {
  const Characters own(Text(target), trace::is_changed_in_graph(target, Text("")));
  require_index(0, cast<std::size_t>(own.length()));
  own.site() ? trace::TextBuffer(target).resize(own.length() - 1) : mutated(target).pop_back();
}

void resize_text(std::string& target, const Length& size, const Number<char>& filling) {
  const Characters own(Text(target), trace::is_changed_in_graph(target, Text(size, filling)));
  const Length wanted = own.given(size), before = cast<std::size_t>(own.length());
  append_text(target, Text(branchless(before < wanted, wanted - before, Length(0)), filling));
  own.site() ? trace::TextBuffer(target).resize(cast<std::int64_t>(wanted)) : mutated(target).resize(host(wanted));
}

void reserve_text(std::string& target, const Length& capacity) {
  if (!trace::is_changed_in_graph(target, Text(""), {capacity.scalar()}))
    return mutated(target).reserve(host(capacity));
  trace::require_possible(capacity, [] { std::string().reserve(kRestOfText); });
}

void reverse_between(std::string& target, const Offset& first, const Offset& last) {
  Characters own(Text(target), trace::is_changed_in_graph(target, Text(""), {first.scalar(), last.scalar()}));
  const auto [start, count] = trace::part_between(own, first, last);
  own.narrow(start, count);
  if (own.site()) return trace::TextBuffer(target).write(start, trace::reversed(own.all(), count));
  const auto from = mutated(target).begin() + host(start);
  std::reverse(from, from + host(count));
}

Number<bool> are_equal_texts(const Text& a, const Text& b) {
  const bool is_staged = trace::are_compared_in_graph(a, b);
  const Characters left(a, is_staged), right(b, is_staged);
  if (!is_staged) return left.on_host() == right.on_host();
  const Number<bool> are_as_long = left.length() == right.length();
  const Integer count = branchless(are_as_long, left.length(), Integer(0));
  const Integer same = algorithms::first_where(0, count, [&](const Integer& i) { return left.at(i) != right.at(i); });
  return trace::found_in(left, right, are_as_long & (same == count));
}

Number<int> order_of_texts(const Text& a, const Text& b) {
  const bool is_staged = trace::are_compared_in_graph(a, b);
  const Characters left(a, is_staged), right(b, is_staged);
  if (!is_staged) return std::clamp(left.on_host().compare(right.on_host()), -1, 1);
  const Integer count = algorithms::lesser(left.length(), right.length());
  const Integer same = algorithms::first_where(0, count, [&](const Integer& i) { return left.at(i) != right.at(i); });
  // Each has its NUL to read there.
  const Integer difference = branchless(same < count, cast<std::int64_t>(left.at(same)), left.length()) -
                             branchless(same < count, cast<std::int64_t>(right.at(same)), right.length());
  return trace::found_in(left, right, cast<int>(difference > 0) - cast<int>(difference < 0));
}

Length find_text(const std::string& whole, const Text& wanted, const Length& first) {
  const bool is_staged = trace::is_read_in_graph(Text(whole)) || trace::is_read_in_graph(wanted);
  const Characters all(Text(whole), is_staged), part(wanted, is_staged);
  if (!is_staged) return all.on_host().find(part.on_host(), host(first));
  const auto is_there = [&](const Integer& start) {
    const auto differs = [&](const Integer& i) { return all.at(start + i) != part.at(i); };
    return algorithms::first_where(0, part.length(), differs) == part.length();
  };
  const Integer end = all.length() - part.length() + 1;
  const Integer from = branchless(first > cast<std::size_t>(all.length()), end, cast<std::int64_t>(first));
  const Integer found = algorithms::first_where(from, end, is_there);
  return trace::found_in(all, part, branchless(found < end, cast<std::size_t>(found), Length(kRestOfText)));
}

void require_character(const Length& index, const Length& size) {
  trace::require_position(index, size, TextMethod::at);
}

}  // namespace graph::staging
