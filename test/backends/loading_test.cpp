#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "support/catch.h"

namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

/// A folder with a copy of the runtime, beside which a test puts a module or none.
class Install {
 public:
  Install() {
    std::string pattern = fs::temp_directory_path() / "graphlift-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    root_ = pattern;
    fs::create_directory(root_ / "graphlift");
    fs::copy_file(RUNTIME, root_ / fs::path(RUNTIME).filename());
  }
  Install(const Install&) = delete;
  Install& operator=(const Install&) = delete;
  ~Install() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  fs::path module() const { return root_ / "graphlift" / "libgraphlift_jit.so"; }

  /// What a program prints of its back end. It finds the runtime by a relative path, and then changes directory.
  std::string probe(const std::string& backend = "") const {
    const std::string command =
        "cd '" + root_.string() + "' && LD_LIBRARY_PATH=. GRAPH_BACKEND=" + backend + " '" PROBE "'";
    FILE* pipe = popen(command.c_str(), "r");
    REQUIRE(pipe != nullptr);
    std::string output;
    for (int character = std::fgetc(pipe); character != EOF; character = std::fgetc(pipe)) {
      output += static_cast<char>(character);
    }
    REQUIRE(pclose(pipe) == 0);
    return output;
  }

 private:
  fs::path root_;
};

TEST_CASE("the default is the module where it is installed, during static construction and destruction too") {
  const Install install;
  CHECK(install.probe() == "interpreter\ninterpreter\n");
  fs::copy_file(SOUND_MODULE, install.module());
  CHECK(install.probe() == "stand-in\nstand-in\n");
  CHECK(install.probe("jit") == "stand-in\nstand-in\n");
  CHECK(install.probe("interpreter") == "interpreter\ninterpreter\n");
}

TEST_CASE("asking for a back end that is unknown or not installed is an error") {
  const Install install;
  CHECK_THAT(install.probe("jot"), ContainsSubstring("unknown back end 'jot'"));
  CHECK_THAT(install.probe("jit"), ContainsSubstring("'jit' is not installed"));
}

TEST_CASE("a broken module is an error, and no reason to fall back") {
  const Install install;
  std::string reason;
  SECTION("not a shared object") {
    std::ofstream(install.module()) << "text";
    reason = "file too short";
  }
  SECTION("a dangling link") {
    fs::create_symlink("gone.so", install.module());
    reason = "cannot open shared object file";
  }
  SECTION("without the entry point") {
    fs::copy_file(WITHOUT_ENTRY_MODULE, install.module());
    reason = "does not export graphlift_backend";
  }
  SECTION("without a back end for this machine") {
    fs::copy_file(UNSUPPORTED_MODULE, install.module());
    reason = "does not support this machine";
  }
  CHECK_THAT(install.probe(), ContainsSubstring("cannot load the back end") && ContainsSubstring(reason));
  CHECK(install.probe("interpreter") == "interpreter\ninterpreter\n");
}

}  // namespace
