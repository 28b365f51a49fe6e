#include "trace/arrays/texts.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "trace/arrays/choices.h"
#include "trace/caller/idle_walker.h"
#include "trace/numbers.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using staging::Sequence;

bool are_in_use(Trace& trace) {
  return trace.arrays.buffers.are_in_use() && trace.arrays.buffers.is_in_use(any_text());
}

}  // namespace

Sequence as_bytes(const void* string) {
  Sequence text = staging::seen_as_sequence(*static_cast<const std::string*>(string));
  text.element = staging::array_element<unsigned char>();
  text.restore = [](void* address, const void* first, const Sequence::Counts& counts) {
    static_cast<std::string*>(address)->assign(static_cast<const char*>(first), counts.end);
  };
  return text;
}

Sequence any_text() {
  static const std::string kEmpty;
  return as_bytes(&kEmpty);
}

bool is_text(const staging::Object& object) {
  struct Finder final : IdleWalker {
    void text(const void* address, std::string_view /*text*/) override { found = address; }
    bool sequence(const Sequence& /*sequence*/) override { return false; }
    bool scattered(const Sequence& /*sequence*/) override { return false; }
    bool elements(const staging::Elements& /*elements*/) override { return false; }

    const void* found = nullptr;
  } finder;
  if (object.size != sizeof(std::string) || object.walk_at == nullptr) return false;
  object.walk(finder);
  return finder.found == object.address;
}

bool is_whole_local_text(const Trace& trace, const void* address) {
  return std::ranges::any_of(trace.locals, [&](const LocalRecord& local) {
    return local.held.object.address == address && is_text(local.held.object);
  });
}

bool is_text_buffer(Trace& trace, const void* address) {
  return are_in_use(trace) && is_whole_local_text(trace, address);
}

std::optional<Sequence> whole_text(Trace& trace, const staging::Object& object) {
  if (!is_text(object)) return std::nullopt;
  const Sequence text = as_bytes(object.address);
  const bool is_callers = trace.caller.has(object.address);
  const bool is_long = text.count > Buffers::kMostListedNumbers;
  if (is_callers && (trace.fallbacks.keeps_changing() || is_long || reads_callers_texts(trace)))
    start_using_texts(trace);
  const bool is_whole = is_callers ? are_in_use(trace) : is_text_buffer(trace, object.address);
  return is_whole ? std::optional(text) : std::nullopt;
}

void start_using_texts(Trace& trace) { trace.arrays.buffers.start_using(trace.arrays.buffers.site_of(any_text())); }

void start_changing_text(Trace& trace, const void* address) {
  if (!is_whole_local_text(trace, address)) return;
  const Origin control = control_over(trace, *find_owner(trace, address));
  if (control.kind == Origin::Kind::loop && (!can_fall_back(control) || trace.fallbacks.keeps_changing()))
    start_using_texts(trace);
}

void start_using_texts_for(Trace& trace, const Scalar& number) {
  const Origin::Kind kind = number.staged != nullptr ? number.origin.kind : Origin::Kind::host;
  if (kind == Origin::Kind::loop || (kind == Origin::Kind::argument && trace.fallbacks.keeps_changing()))
    start_using_texts(trace);
}

void require_real_text(Trace& trace, const void* address) {
  if (is_text_buffer(trace, address)) trace.fallbacks.give_up(trace.arrays.buffers.site_of(any_text()));
}

BufferValue value_of_known_text(Trace& trace, const Sequence& text) {
  Array bytes(u8, {static_cast<std::int64_t>(text.count)});
  std::memcpy(bytes.mutable_data(), text.first, text.count);
  return {trace.arrays.buffers.site_of(text),
          State::of(unplaced({std::move(bytes)})),
          state_of(integer(text.count - 1).scalar()),
          {state_of(Integer(0).scalar())}};
}

}  // namespace graph::trace
