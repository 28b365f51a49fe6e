#pragma once

#include "graph/detail/array.hpp"

namespace graph::detail {

/// While it lasts, the lender does not count as sharing its elements, so one copy of it may change them in place. The
/// lender stays whole whatever becomes of that copy.
class Loan {
 public:
  explicit Loan(const Array& lender);
  Loan(Loan&&) = default;
  Loan& operator=(Loan&&) = delete;
  ~Loan();

 private:
  Array array_;
};

}  // namespace graph::detail
