#include "call/ports.h"

#include <map>
#include <set>

namespace graph::saved {
namespace {

class Namer final : public staging::Walker {
 public:
  Namer(const staging::Root& root, bool is_state, const std::set<const void*>& reached)
      : root_(root.name), is_state_(is_state), reached_(reached) {
    root.object.walk(*this);
  }

  std::vector<NamedLeaf> found;

 private:
  void add(const trace::Leaf& leaf, bool is_state) {
    std::string name = field_.empty() ? root_ : root_ + '.' + field_;
    if (const int earlier = uses_[name]++; earlier > 0) name += '.' + std::to_string(earlier);
    found.push_back({leaf, std::move(name), is_state || is_state_, is_in_list_});
  }

  void tensor(const Tensor& tensor) override { add({&tensor, std::nullopt}, false); }
  void number(const void* address, trace::NumberType type) override { add({address, type}, false); }
  void variable(const Variable& variable) override {
    add({&detail::VariableAccess::tensor(variable), std::nullopt}, true);
  }
  void generator(const Generator& generator) override {
    add({&detail::GeneratorAccess::position(generator), std::nullopt}, true);
  }
  void list(const TensorList& list) override {
    is_in_list_ = true;
    Walker::list(list);
    is_in_list_ = false;
  }
  void structure(const void* /*address*/, std::uint64_t /*value*/) override {}
  bool pointer(const staging::Pointer& pointer) override {
    if (is_state_ && !reached_.contains(pointer.target)) return false;
    return pointer.target != nullptr && entered_.emplace(pointer.target, pointer.type).second;
  }
  bool field(const char* name, const void* /*address*/, std::size_t /*size*/) override {
    field_ = name;
    return true;
  }

  std::string root_, field_;
  bool is_state_, is_in_list_ = false;
  const std::set<const void*>& reached_;
  std::map<std::string, int> uses_;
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
