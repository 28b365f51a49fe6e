#include "call/ports.h"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace graph::saved {
namespace {

/// Names each leaf by the fields, positions and keys that lead to it, as in `model.layers.2.weight`.
class Namer final : public staging::Walker {
 public:
  Namer(const staging::Root& root, bool is_state, const std::set<const void*>& reached)
      : parts_{{nullptr, 0, root.name}}, is_state_(is_state), reached_(reached) {
    root.object.walk(*this);
    // The members of a tuple have one path.
    std::map<std::string, int> uses;
    for (NamedLeaf& each : found) {
      if (const int earlier = uses[each.name]++; earlier > 0) each.name += '.' + std::to_string(earlier);
    }
  }

  std::vector<NamedLeaf> found;

 private:
  /// Memory that the walk is inside of.
  struct Part {
    const void* address;
    std::size_t size;
    std::string path;
    /// Of a container, the position of its next element.
    std::optional<std::size_t> position{};
  };

  /// A map's entry, whose key is announced after its value has been named by position.
  struct Entry {
    const void* address = nullptr;
    std::size_t first_leaf = 0, path_length = 0;
  };

  /// The innermost part with the address. The walk has left those after it.
  Part& part_with(const void* address) {
    const auto holds = [&](const Part& part) {
      return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(part.address) < part.size;
    };
    while (parts_.size() > 1 && !holds(parts_.back())) parts_.pop_back();
    return parts_.back();
  }

  void add(const trace::Leaf& leaf, const void* address, bool is_state) {
    found.push_back({leaf, part_with(address).path, is_state || is_state_, is_in_list_});
  }

  void tensor(const Tensor& tensor) override { add({&tensor, std::nullopt}, &tensor, false); }
  void number(const void* address, trace::NumberType type) override { add({address, type}, address, false); }
  void variable(const Variable& variable) override {
    add({&detail::VariableAccess::tensor(variable), std::nullopt}, &variable, true);
  }
  void generator(const Generator& generator) override {
    add({&detail::GeneratorAccess::position(generator), std::nullopt}, &generator, true);
  }
  void list(const TensorList& list) override {
    is_in_list_ = true;
    Walker::list(list);
    is_in_list_ = false;
  }
  bool enter_optional(const staging::Optional& optional) override {
    optional_ = optional.address;
    return optional.is_engaged;
  }
  void structure(const void* address, std::uint64_t /*value*/) override {
    part_with(address).position =
        std::exchange(optional_, nullptr) == address ? std::nullopt : std::optional<std::size_t>(0);
  }
  void key(const void* address, std::size_t /*size*/, std::uint64_t value) override {
    text(address, std::to_string(value));
  }
  void text(const void* address, std::string_view key) override {
    const Entry entry = std::exchange(entry_, {});
    if (entry.address != address) return;
    const std::string path = parts_.back().path + '.' + std::string(key);
    for (NamedLeaf& each : std::span(found).subspan(entry.first_leaf)) each.name.replace(0, entry.path_length, path);
  }
  bool elements(const staging::Elements& all) override {
    if (all.storage == staging::Elements::Storage::around) {
      parts_.push_back({all.first, all.size_of_each, parts_.back().path});
      return true;
    }
    for (std::size_t i = 0; i < all.count; ++i) {
      const void* const address = static_cast<const char*>(all.first) + i * all.size_of_each;
      Part& owner = parts_.back();
      const std::string path = owner.position ? owner.path + '.' + std::to_string((*owner.position)++) : owner.path;
      std::vector<Part> outer = std::exchange(parts_, {});
      parts_.push_back({address, all.size_of_each, path});
      const Entry entry{address, found.size(), path.size()};
      all.walk_each(address, *this);
      parts_ = std::move(outer);
      entry_ = entry;
    }
    return false;
  }
  void reference(const char* name) override { reference_ = std::string(".") + name; }
  bool pointer(const staging::Pointer& pointer) override {
    const std::string path = part_with(pointer.address).path + std::exchange(reference_, "");
    if (is_state_ && !reached_.contains(pointer.target)) return false;
    if (pointer.target == nullptr || !entered_.emplace(pointer.target, pointer.type).second) return false;
    parts_.push_back({pointer.target, pointer.target_size, path});
    return true;
  }
  bool field(const char* name, const void* address, std::size_t size) override {
    parts_.push_back({address, size, part_with(address).path + '.' + name});
    return true;
  }

  std::vector<Part> parts_;
  Entry entry_;
  const void* optional_ = nullptr;
  std::string reference_;
  bool is_state_, is_in_list_ = false;
  const std::set<const void*>& reached_;
  std::set<std::pair<const void*, const void*>> entered_;
};

struct ResultWalker final : staging::Walker {
  void tensor(const Tensor& tensor) override { found.leaves.push_back({&tensor, std::nullopt}); }
  void number(const void* address, trace::NumberType type) override { found.leaves.push_back({address, type}); }
  void variable(const Variable& variable) override { tensor(detail::VariableAccess::tensor(variable)); }
  void list(const TensorList& /*list*/) override { found.has_list = true; }
  void leave_optional(const staging::Optional& optional) override {
    number(optional.flag(), staging::number_type<bool>());
  }
  void structure(const void* /*address*/, std::uint64_t /*value*/) override {}
  bool pointer(const staging::Pointer& pointer) override {
    found.refers_to_object = found.refers_to_object || (pointer.target != nullptr && pointer.walk_target == nullptr);
    return pointer.target != nullptr;
  }

  ResultLeaves found;
};

}  // namespace

ResultLeaves result_leaves_of(const staging::Object& result) {
  ResultWalker walker;
  result.walk(walker);
  return walker.found;
}

std::vector<NamedLeaf> leaves_of(const staging::Root& root, bool is_state, const std::set<const void*>& reached) {
  return Namer(root, is_state, reached).found;
}

}  // namespace graph::saved
