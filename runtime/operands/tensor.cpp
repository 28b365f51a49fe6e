// A tensor's life cycle. While tracing, the recorder holds its contents.
#include "graph/tensor.hpp"

#include <utility>

#include "core/raise.h"
#include "operands/access.h"
#include "operands/nan_check.h"
#include "operands/placement.h"
#include "operands/recorder.h"

namespace graph {

using detail::recorder;

constinit thread_local detail::Recorder* detail::recorder = nullptr;

Tensor::Tensor() {
  if (recorder != nullptr) recorder->create(this, {});
}

Tensor::Tensor(Adopt, detail::Contents&& contents) {
  if (ops::checks_nan()) [[unlikely]]
    ops::check_for_nan(contents);
  const bool is_placed = detail::devices_in_use();
  if (is_placed) contents.placement = settled_placement(contents);
  if (recorder != nullptr) {
    recorder->create(this, std::move(contents));
  } else {
    if (is_placed) move_to_placement(contents);
    contents_ = std::move(contents);
  }
}

Tensor::Tensor(const Tensor& other) {
  if (recorder != nullptr) {
    recorder->create_copy(this, &other);
  } else {
    contents_ = other.contents_;
  }
}

Tensor::Tensor(Tensor&& other) noexcept {
  if (recorder != nullptr) {
    recorder->create_copy(this, &other);
  } else {
    contents_ = std::move(other.contents_);
  }
}

Tensor& Tensor::operator=(const Tensor& other) & {
  if (this == &other) return *this;
  if (recorder != nullptr) {
    recorder->assign(this, &other);
  } else {
    contents_ = other.contents_;
  }
  return *this;
}

Tensor& Tensor::operator=(Tensor&& other) & noexcept {
  if (recorder != nullptr) {
    recorder->assign(this, &other);
  } else {
    contents_ = std::move(other.contents_);
  }
  return *this;
}

Tensor::~Tensor() {
  if (recorder != nullptr) recorder->destroy(this);
}

void swap(Tensor& a, Tensor& b) noexcept { std::swap(a, b); }

detail::Contents detail::read(const Tensor& tensor, const char* op) {
  if (recorder != nullptr) return recorder->read(&tensor);
  const Contents& contents = raw_contents(tensor);
  if (!contents.array) {
    raise(op != nullptr ? concatenate(op, ": ") : "", "the tensor is empty: it was never given a value, or moved from");
  }
  return contents;
}

}  // namespace graph
