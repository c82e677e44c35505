// Runs the built program on a copy of a stored trace, `run.reel`, in a folder of the test's own.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "tests/support/jvms.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {

class CommandTest : public testing::Test {
 protected:
  explicit CommandTest(const std::string& trace = "format-1.reel") {
    std::filesystem::copy_file(std::filesystem::path(HEAPREEL_TRACES) / trace, folder_ / "run.reel");
  }

  /// Runs a line of bash, in which `heapreel` is the built program.
  RunResult bash(const std::string& line, const std::string& input = {}) const {
    const std::string own = folder_.path();
    return run({"bash", "-c", R"(heapreel() { "$0" "$@"; }; )" + line, HEAPREEL_PROGRAM},
               {{{"XDG_STATE_HOME", own}, {"XDG_CACHE_HOME", own}}, input, own});
  }

  /// The standard output of a line that must succeed.
  std::string output_of(const std::string& line) const {
    const RunResult result = bash(line);
    EXPECT_EQ(result.status, 0) << line << "\n" << result.err;
    return result.out;
  }

  ScratchFolder folder_;
};

}  // namespace heapreel::test
