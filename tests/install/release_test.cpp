// Programs that were written for an earlier release compile unchanged against this one, and still work.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

class EarlierRelease : public testing::Test {
 protected:
  /// Builds the project in that folder of tests/install. The folder's CMakeLists.txt explains it.
  void build(const std::string& release) const {
    fs::copy(checkout_ / "tests/install" / release, source_, fs::copy_options::recursive);
    std::istringstream sums(read_file(source_ / "SHA256SUMS"));
    for (std::string sum, file; sums >> sum >> file;) {
      fs::create_directories((source_ / file).parent_path());
      fs::copy_file(checkout_ / file, source_ / file, fs::copy_options::skip_existing);
    }
    const RunResult check = run({"sha256sum", "--check", "--quiet", "SHA256SUMS"}, {.folder = source_});
    ASSERT_EQ(check.status, 0) << check.out << "Put each one's released text in tests/install/" << release;

    const std::string prefix = folder_ / "installed";
    output_of({CMAKE, "--install", BUILD_FOLDER, "--component", "library", "--prefix", prefix});
    output_of({CMAKE, "-S", source_, "-B", programs_, "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + prefix});
    output_of({CMAKE, "--build", programs_, "--parallel", "2"});
  }

  static std::string output_of(const std::vector<std::string>& command) {
    const RunResult result = run(command);
    if (result.status != 0) throw std::runtime_error(command[0] + " failed:\n" + result.out + result.err);
    return result.out;
  }

  const ScratchFolder folder_;
  const fs::path checkout_ = SOURCE_FOLDER;
  const fs::path source_ = folder_ / "source";
  const fs::path programs_ = folder_ / "build";
};

TEST_F(EarlierRelease, TheExamplesAndTheConsumerOfTheFirstOneWork) {
  ASSERT_NO_FATAL_FAILURE(build("release_0_1"));
  const std::string toy = folder_ / "toy.reel";
  output_of({programs_ / "write_trace", toy});
  EXPECT_EQ(output_of({programs_ / "visit_events", toy}), "151 allocations, 0 promotions, 0 stores\n");
  EXPECT_EQ(output_of({programs_ / "step_states", toy}),
            "before:0 51 11\nafter:0 11 11\nbefore:1 61 21\nafter:1 21 21\nbefore:2 71 31\nafter:2 31 31\n");
  EXPECT_EQ(output_of({programs_ / "largest_cycle", toy}), "31 objects\n");
  EXPECT_EQ(output_of({programs_ / "own_classifier", toy}), "31 half empty Pair\n");
  EXPECT_EQ(output_of({programs_ / "follow_trace", toy}),
            "collection 0 left 264 bytes\ncollection 1 left 504 bytes\ncollection 2 left 744 bytes\n");

  const std::string recorded = checkout_ / "datasets/traces/format-1.reel";
  EXPECT_EQ(output_of({programs_ / "count_class", recorded, "Replace$Item"}), "1000\n");
  EXPECT_THAT(output_of({programs_ / "own_policy", recorded}),
              testing::MatchesRegex("([1-9][0-9]* collections, [0-9]+ bytes promoted\n){2}"));
}

}  // namespace
}  // namespace heapreel::test
