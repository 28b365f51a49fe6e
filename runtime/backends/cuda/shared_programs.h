// One compiled program for many sizes. The sources for two sizes of a graph mostly differ only in their numbers:
// counts, strides and offsets. Those that have differed become part of the kernels' parameter, so a further size rarely
// needs NVRTC. Numbers that never change stay constants.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "backends/cuda/device/shared.h"
#include "backends/cuda/driver/program.h"

namespace graph::backends::gpu {

/// The host's side of a graph's kernel parameter. A kernel takes only as many numbers as it declares.
struct SizedFrame : Frame {
  /// A parameter may have 4 KB.
  static constexpr std::size_t kMostNumbers = 500;
  std::array<std::uint64_t, kMostNumbers> numbers;
};

class SharedPrograms {
 public:
  struct Use {
    std::shared_ptr<const Program> code;
    std::vector<std::uint64_t> numbers;
  };

  /// As `Program`'s constructor. Not thread-safe.
  Use find(std::string_view index_type, const std::string& source);

 private:
  /// The sources that differ only in their numbers.
  struct Family {
    std::vector<std::uint64_t> first;
    /// For each number, its position in the parameter, which those share that have always been equal. -1 if constant.
    std::vector<int> slots;
    std::shared_ptr<const Program> code;
  };

  /// By the text between the numbers.
  std::map<std::vector<std::string>, Family> families_;
};

}  // namespace graph::backends::gpu
