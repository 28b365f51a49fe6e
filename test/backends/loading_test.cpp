#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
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
    const fs::path output = root_ / "output.txt";
    std::string program = PROBE, libraries = "LD_LIBRARY_PATH=.", choice = "GRAPH_BACKEND=" + backend;
    const std::array<char*, 2> arguments{program.data(), nullptr};
    const std::array<char*, 3> environment{libraries.data(), choice.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, root_.c_str());
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    const int failure = posix_spawn(&child, PROBE, &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(failure == 0);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(status == 0);
    std::ifstream text(output);
    return {std::istreambuf_iterator<char>(text), {}};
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
