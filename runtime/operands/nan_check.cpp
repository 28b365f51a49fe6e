#include "operands/nan_check.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/calling_line.h"
#include "operands/interceptor.h"
#include "operands/message.h"
#include "operands/recorder.h"

namespace graph::ops {
namespace {

using detail::Array;

constexpr const char* kFault = ": the result has a NaN, but no operand has one (GRAPH_CHECK_NAN)";

/// What this thread's primitives have given that no tensor holds yet.
struct Unchecked {
  struct Made {
    Array array;
    std::string_view maker;
  };

  Unchecked() = default;
  Unchecked(const Unchecked&) = delete;
  Unchecked& operator=(const Unchecked&) = delete;
  ~Unchecked();

  std::string_view maker_of(const Array& array) const {
    const auto found = std::ranges::find_if(known, [&](const Made& each) { return each.array.identical(array); });
    return found != known.end() ? found->maker : std::string_view();
  }

  std::vector<Made> known;  ///< Those with a NaN that the current public op has made.
  bool has_op_ended = false;
  /// Some may be of earlier traces, so they are only compared.
  std::unordered_set<const ir::Value*> staged;
};

constinit thread_local bool is_paused = false;
thread_local Unchecked unchecked;

// Destructors of statics may still run ops.
Unchecked::~Unchecked() { is_paused = true; }

bool has_nan(const Array& array) {
  if (!array || !is_floating(array.dtype())) return false;
  const auto count = static_cast<std::size_t>(array.size() * (is_complex(array.dtype()) ? 2 : 1));
  return detail::with_dtype(detail::real_dtype(array.dtype()), [&]<class T>(T) {
    return std::ranges::any_of(std::span(array.as<T>(), count), [](T x) { return std::isnan(+x); });
  });
}

Operand any_nan(const Operand& x) {
  if (is_known(x) || !is_floating(dtype(x))) return constant(has_nan(x.array), boolean);
  return reduce_all(Op::reduce_max, map(Op::not_equal, x, x));
}

/// Whether it can make a NaN, other than as the bits that the user asks for.
bool computes(Op op) {
  const ir::OpDef& record = ir::definition(op);
  return !record.takes_narrow_dtypes && record.kind != ir::Kind::view && op != Op::bitcast;
}

/// A trace knows its line. Eager code has to look for it.
void blame_unless(const Operand& is_fine, std::string_view op) {
  if (detail::recorder != nullptr) return require(is_fine, op, kFault);
  if (*is_fine.array.as<bool>()) return;
  if (const std::optional<std::string> line = detail::calling_line()) raise(*line, ": ", op, kFault);
  raise(op, kFault, "; to see its line, build with -g and install addr2line");
}

void require_no_new_nan(std::string_view op, Operand is_made, std::span<const Operand> operands) {
  for (const Operand& operand : operands) is_made = map(Op::bit_and, is_made, map(Op::bit_not, any_nan(operand)));
  blame_unless(map(Op::bit_not, is_made), op);
}

/// Adds the nodes that lead to a value and have not been checked, each after its operands.
void find_unchecked(const ir::Value* value, std::vector<const ir::Node*>& nodes) {
  if (unchecked.staged.erase(value) == 0 || value->node == nullptr || !ir::is_primitive(value->node->op)) return;
  for (const ir::Value* operand : value->node->operands) find_unchecked(operand, nodes);
  if (is_floating(value->node->result()->type.dtype) && computes(value->node->op)) nodes.push_back(value->node);
}

void add_checks(const Operand& value) {
  std::vector<const ir::Node*> nodes;
  find_unchecked(value.staged, nodes);
  if (nodes.empty()) return;
  const NanCheckPause pause;
  const Interception plainly(nullptr);
  const DeviceMixing anywhere;
  const Operand is_kept = any_nan(value);
  for (const ir::Node* node : nodes) {
    std::vector<Operand> operands;
    for (ir::Value* operand : node->operands) operands.push_back({{}, operand});
    Operand is_made = constant(false, boolean);
    for (ir::Value* result : node->results) is_made = map(Op::bit_or, is_made, any_nan({{}, result}));
    require_no_new_nan(ir::definition(node->op).name, map(Op::bit_and, is_kept, is_made), operands);
  }
}

}  // namespace

constinit std::atomic<bool> may_check_nan{true};

bool thread_checks_nan() {
  static const bool kIsOn = [] {
    const char* setting = std::getenv("GRAPH_CHECK_NAN");
    const std::string_view value = setting != nullptr ? setting : "";
    if (!value.empty() && value != "0" && value != "1") raise("GRAPH_CHECK_NAN must be 0 or 1, not '", value, "'");
    return may_check_nan = value == "1";
  }();
  return kIsOn && !is_paused;
}

void check_for_nan(const Operand& value) {
  unchecked.has_op_ended = true;
  if (!is_known(value)) return is_floating(dtype(value)) ? add_checks(value) : void();
  if (detail::recorder == nullptr && !unchecked.staged.empty()) unchecked.staged.clear();
  const std::string_view maker = unchecked.maker_of(value.array);
  if (maker.empty()) return;
  unchecked.known.clear();
  blame_unless(constant(false, boolean), maker);
}

NanCheckPause::NanCheckPause() : was_checking_(checks_nan()) {
  if (was_checking_) is_paused = true;
}

NanCheckPause::~NanCheckPause() {
  if (was_checking_) is_paused = false;
}

void NanCheckPause::check(const char* op, const Operand& result, std::span<const Operand> operands) const {
  if (!was_checking_) return;
  const Interception plainly(nullptr);
  const DeviceMixing anywhere;
  require_no_new_nan(op, any_nan(result), operands);
}

Tensor NanCheckPause::checked(const char* op, Tensor result, std::initializer_list<Operand> operands) const {
  if (was_checking_) check(op, read(result), operands);
  return result;
}

WatchedPrimitive::WatchedPrimitive(Op op, std::span<const Operand> operands) {
  if (std::exchange(unchecked.has_op_ended, false)) unchecked.known.clear();
  if (!computes(op) && unchecked.known.empty()) return;
  bool is_given_one = false;
  for (const Operand& operand : operands) {
    if (!maker_.empty() || !has_nan(operand.array)) continue;
    is_given_one = true;
    maker_ = unchecked.maker_of(operand.array);
  }
  if (!is_given_one && computes(op)) maker_ = ir::definition(op).name;
}

void WatchedPrimitive::note(const Operand& result) const {
  if (!is_known(result)) {
    // What a transform writes into the graph, its own check covers.
    if (detail::recorder != nullptr && interceptor == nullptr) unchecked.staged.insert(result.staged);
  } else if (!maker_.empty() && has_nan(result.array)) {
    unchecked.known.push_back({result.array, maker_});
  }
}

}  // namespace graph::ops
