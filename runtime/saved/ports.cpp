#include "saved/ports.h"

#include <map>
#include <set>

namespace graph::saved {
namespace {

class Namer final : public staging::Walker {
 public:
  Namer(const staging::Root& root, bool is_state) : root_(root.name), is_state_(is_state) { root.object.walk(*this); }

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
  void text(const void* /*address*/, std::string_view /*text*/, staging::Rebind /*rebind*/) override {}
  bool pointer(const staging::Pointer& pointer) override {
    return pointer.target != nullptr && entered_.emplace(pointer.target, pointer.type).second;
  }
  void field(const char* name) override { field_ = name; }

  std::string root_, field_;
  bool is_state_, is_in_list_ = false;
  std::map<std::string, int> uses_;
  std::set<std::pair<const void*, const void*>> entered_;
};

}  // namespace

std::vector<NamedLeaf> leaves_of(const staging::Root& root, bool is_state) { return Namer(root, is_state).found; }

}  // namespace graph::saved
