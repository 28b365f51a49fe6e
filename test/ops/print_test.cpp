// Streaming tensors, `print` and `check`.
#include <iomanip>
#include <limits>

#include "modes.h"

namespace graph::testing {
namespace {

/// Collects what goes to `std::cout` while it lives.
class CapturedOutput {
 public:
  CapturedOutput() = default;
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() { std::cout.rdbuf(original_); }

  std::string text() const { return buffer_.str(); }

 private:
  std::stringbuf buffer_;
  std::streambuf* original_ = std::cout.rdbuf(&buffer_);
};

/// What the action prints when it is given the tensors [1.23456, 20], 255, true and 'A'.
std::string printed(const std::string& mode, void (*action)(const Tensors&)) {
  const CapturedOutput output;
  const auto body = [&](const Tensors& in) {
    action(in);
    return Tensors{};
  };
  run(mode, body, {tensor({1.23456, 20.}), 255, true, 'A'});
  return output.text();
}

struct Labelled {
  Tensor value;
};

std::ostream& operator<<(std::ostream& out, const Labelled& labelled) { return out << '<' << labelled.value << '>'; }

}  // namespace

TEST_CASE("a NaN is printed without a sign") {
  const auto action = [](const Tensors& in) {
    constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
    print(sqrt(-in[0]), -sqrt(-in[0]), kNaN, -kNaN, -0.0);
  };
  CHECK(printed(each_mode(), action) == "[nan, nan] [nan, nan] nan nan -0\n");
}

TEST_CASE("a tensor streams as nested lists") {
  CHECK(text(Tensor(3)) == "3");
  CHECK(text(tensor({1.F, 2.5F})) == "[1, 2.5]");
  CHECK(text(astype(tensor({{65}, {0}}), u8)) == "[[65], [0]]");
  CHECK(text(zeros({2, 0})) == "[[], []]");

  std::ostringstream out;
  out << std::setprecision(2) << std::setw(4) << tensor({3.14159, 10.}) << Tensor(true) << true;
  CHECK(out.str() == "[ 3.1,   10]true1");
}

TEST_CASE("over 1000 elements are abbreviated") {
  CHECK(text(arange(1000)).find("...") == std::string::npos);
  CHECK(text(arange(1001)) == "[0, 1, 2, ..., 998, 999, 1000]");
  CHECK(text(reshape(arange(1200), {2, 600})) ==
        "[[0, 1, 2, ..., 597, 598, 599], [600, 601, 602, ..., 1197, 1198, 1199]]");
  CHECK(text(zeros({1L << 35, 0})) == "[[], [], [], ..., [], [], []]");
}

TEST_CASE("print writes a line of its arguments with spaces between") {
  const std::string mode = each_mode();
  CAPTURE(mode);
  CHECK(printed(mode, [](auto&) { print(); }) == "\n");
  CHECK(printed(mode, [](auto& t) { print("x", t[0], t[2], false, 'c', 0.5, Tensor(7)); }) ==
        "x [1.23456, 20] true false c 0.5 7\n");
  CHECK(printed(mode, [](auto& t) { print("", t[1], "", t[0].shape(), t[0].dtype()); }) == " 255  [2] f64\n");
  CHECK(printed(mode, [](auto& t) { print(Labelled{t[1]}, Labelled{t[2]}); }) == "<255> <true>\n");
}

TEST_CASE("manipulators apply to the values after them, and take no space") {
  const std::string mode = each_mode();
  CAPTURE(mode);
  CHECK(printed(mode, [](auto& t) { print(std::fixed, std::setprecision(1), t[0], std::hex, t[1]); }) ==
        "[1.2, 20.0] ff\n");
  CHECK(printed(mode, [](auto& t) { print(t[1], std::setfill('0'), std::setw(5), t[1], 1); }) == "255 00255 1\n");
  CHECK(printed(mode, [](auto& t) { print(t[2], std::noboolalpha, t[2]); }) == "true 1\n");
}

TEST_CASE("a staged char prints as a character") {
  const auto action = [](const Tensors& t) {
    detail::Printer printer;
    printer.add(t[3]);
    printer.add_character(t[3]);
    printer.finish();
  };
  CHECK(printed(each_mode(), action) == "65 A\n");
}

TEST_CASE("check throws its message unless the condition holds") {
  const std::string mode = each_mode();
  const auto body = [](const Tensors& in) {
    check(in[0], "100% {sure}");
    return in;
  };
  CHECK(text(run(mode, body, {tensor({0.5})})[0]) == "[0.5]");
  CHECK_THAT(error_of([&] { run(mode, body, {false}); }), Catch::Matchers::EndsWith("check failed: 100% {sure}"));
  CHECK_THAT(error_of([&] { run(mode, body, {ones({2})}); }),
             Catch::Matchers::EndsWith("check: the condition must have one element, but has shape [2]"));
}

}  // namespace graph::testing
