#pragma once

namespace graph::staging {

/// Lives as long as the twin of a `noexcept` function runs. What fails in there calls `std::terminate`.
class Noexcept {
 public:
  Noexcept();
  Noexcept(const Noexcept&) = delete;
  Noexcept& operator=(const Noexcept&) = delete;
  ~Noexcept();

 private:
  struct Outside;
  Outside* outside_;
};

}  // namespace graph::staging
