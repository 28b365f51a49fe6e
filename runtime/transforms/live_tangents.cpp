#include "transforms/live_tangents.h"

#include <bit>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/buffer_owner.h"
#include "graph/error.hpp"

namespace graph::autodiff {
namespace {

using ops::Operand;

/// Nothing tells when such a value ends, so its entry is its tangent.
bool is_real_scalar(const Operand& x) { return ops::rank(x) == 0 && (ops::dtype(x) == f32 || ops::dtype(x) == f64); }

}  // namespace

/// A value may end on any thread.
struct LiveTangents::Table {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, Operand> tangents;
};

/// Stands between a value and its elements, and so ends with the last copy of it.
class LiveTangents::Owner final : public detail::BufferOwner {
 public:
  Owner(ir::Array elements, std::weak_ptr<Table> table, std::uint64_t entry)
      : elements_(std::move(elements)), table_(std::move(table)), entry_(entry) {}
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() override {
    const std::shared_ptr<Table> table = table_.lock();
    if (!table) return;
    std::unique_lock lock(table->mutex);
    const auto tangent = table->tangents.extract(entry_);
    // The tangent may hold the last copy of another value.
    lock.unlock();
  }

 private:
  ir::Array elements_;
  std::weak_ptr<Table> table_;
  std::uint64_t entry_;
};

LiveTangents::LiveTangents() : table_(std::make_shared<Table>()) {}

std::uint64_t LiveTangents::add_for_good(const Operand& value, Operand tangent) {
  if (is_real_scalar(value)) return std::bit_cast<std::uint64_t>(*ops::cast(tangent, f64).array.as<double>());
  const std::scoped_lock lock(table_->mutex);
  table_->tangents.emplace(++count_, std::move(tangent));
  return count_;
}

std::uint64_t LiveTangents::add(Operand& value, Operand tangent) {
  const std::uint64_t entry = add_for_good(value, std::move(tangent));
  ir::Array& array = value.array;
  if (!array.shape().empty())
    array = detail::adopt(array.dtype(), array.shape(), array.data(), std::make_unique<Owner>(array, table_, entry));
  return entry;
}

Operand LiveTangents::find(const Operand& value, std::uint64_t entry) const {
  if (is_real_scalar(value)) return {ir::Array::scalar(std::bit_cast<double>(entry), ops::dtype(value))};
  const std::scoped_lock lock(table_->mutex);
  const auto found = table_->tangents.find(entry);
  if (found == table_->tangents.end()) throw InternalError("a value has outlived its tangent");
  return found->second;
}

}  // namespace graph::autodiff
