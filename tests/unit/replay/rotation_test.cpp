// A folder that drops its oldest segments keeps its ids, its collections' numbers and its whole cost.
#include <gmock/gmock.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "rebuild/replay/replay.h"
#include "tests/support/fake_run.h"
#include "tests/support/trace_bytes.h"
#include "tracing/read/trace_reader.h"

namespace heapreel::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr FakeRunOptions rotating{.max_bytes = 60 << 10, .gaps = true, .observes = true, .steps = 200};

/// The serial of the object that each id of the last state names.
std::map<ObjectId, Serial> serials_by_id(const FakeRun& run, const Recording& recording) {
  Replay replay(recording);
  replay.seek(after(recording.index_of(run.models().size() / 2 - 1)));
  const Snapshot heap = replay.take_snapshot();
  std::map<ObjectId, Serial> serials;
  for (const auto& [serial, object] : run.models().back().objects)
    serials[heap.id(heap.find(object.address))] = serial;
  return serials;
}

TEST(Rotation, AnIdNeverComesToNameAnotherObject) {
  for (std::uint32_t seed = 1; seed <= 3; ++seed) {
    FakeRun run(seed, rotating);
    std::map<ObjectId, Serial> printed;
    std::size_t lasted = 0;
    std::uint64_t dropped = 0;
    for (int opening = 0; opening < 20; ++opening) {
      run.collect(2);
      run.flush();
      const Recording recording(run.path());
      const bool has_dropped = std::exchange(dropped, recording.dropped_collections()) != dropped;
      for (const auto& [id, serial] : serials_by_id(run, recording)) {
        const auto [entry, is_new] = printed.emplace(id, serial);
        ASSERT_EQ(entry->second, serial) << "id " << raw(id);
        ASSERT_FALSE(recording.has_forgotten(id));
        lasted += has_dropped && !is_new ? 1 : 0;
      }
    }
    EXPECT_GT(lasted, 0);
    EXPECT_TRUE(Recording(run.path()).has_forgotten(printed.begin()->first));
  }
}

TEST(Rotation, CollectionsKeepTheirNumbersAndTheRunItsCost) {
  FakeRun run(4, rotating);
  std::map<std::uint64_t, CollectionInfo> by_number;
  for (int opening = 0; opening < 40; ++opening) {
    run.collect(1);
    run.flush();
    const Recording recording(run.path());
    for (std::uint32_t index = 0; index < recording.collections().size(); ++index) {
      const CollectionInfo& info = recording.collections()[index];
      const std::uint64_t number = recording.number_of(GcIndex{index});
      EXPECT_EQ(by_number.emplace(number, info).first->second.start_ns, info.start_ns);
      EXPECT_EQ(recording.index_of(number), GcIndex{index});
    }
  }
  const Recording recording(run.path());
  ASSERT_GT(recording.dropped_collections(), 0);
  EXPECT_THAT([&] { recording.index_of(0); },
              ThrowsMessage<UsageError>(HasSubstr("no longer has collection 0")));
  EXPECT_THAT([&] { recording.index_of(40); }, ThrowsMessage<UsageError>(HasSubstr("has no collection 40")));

  std::uint64_t recorder_ns = 0;
  std::uint64_t observations = 0;
  for (const auto& [number, info] : by_number) {
    recorder_ns += info.recorder_ns;
    observations += info.is_observation() ? 1 : 0;
  }
  EXPECT_EQ(recording.cost().recorder_ns, recorder_ns);
  EXPECT_EQ(recording.cost().observations, observations);
  EXPECT_EQ(recording.cost().collections, 40 - observations);
}

TEST(Rotation, ARefreshedRecordingEqualsANewlyOpenedOne) {
  FakeRun run(5, rotating);
  run.collect(1);
  run.flush();
  Recording followed(run.path());
  for (int opening = 0; opening < 30; ++opening) {
    run.collect(1);
    run.flush();
    followed = followed.refreshed();
    const Recording opened(run.path());
    ASSERT_EQ(followed.dropped_collections(), opened.dropped_collections());
    ASSERT_EQ(followed.file_bytes(), opened.file_bytes());
    ASSERT_EQ(serials_by_id(run, followed), serials_by_id(run, opened));
  }
  run.finish();
  EXPECT_TRUE(followed.refreshed().complete());
}

TEST(Rotation, RefreshingGoesOnInsideAChunkAndDoesNotReadTheStartAgain) {
  FakeRun run(6, {.steps = 100});
  run.collect(4);
  run.finish();
  const std::string whole = read_file(run.path());
  const ScratchFolder folder;
  const std::string path = folder / "growing.reel";
  std::ofstream file(path, std::ios::binary);
  const std::size_t half = whole.size() / 2;
  file << whole.substr(0, half) << std::flush;
  Recording followed(path);
  file.seekp(sizeof(Preamble)) << "damage" << std::flush;
  file.seekp(0, std::ios::end);
  for (std::size_t offset = half; offset < whole.size(); offset += 97) {
    file << whole.substr(offset, 97) << std::flush;
    followed = followed.refreshed();
  }
  EXPECT_TRUE(followed.complete());
  EXPECT_EQ(followed.collections().size(), 4);
  EXPECT_THROW(Recording{path}, InputError);
}

TEST(Rotation, SaysThatAnotherUsersFolderCannotBeOpened) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  fs::permissions(folder.path(), fs::perms::none);
  // Root may read anything. For any other user, this changes nothing.
  setfsuid(65534);
  EXPECT_THAT([&] { return Recording(folder.path()); },
              ThrowsMessage<InputError>("cannot open " + folder.path().string() + ": Permission denied"));
  setfsuid(geteuid());
  fs::permissions(folder.path(), fs::perms::owner_all);
}

}  // namespace
}  // namespace heapreel::test
