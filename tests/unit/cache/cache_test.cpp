// The disk cache gives back what it was given, or nothing.
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <fstream>
#include <numeric>
#include <thread>

#include "analysis/cache/cached_states.h"
#include "tests/support/fake_run.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;
using Numbers = Column<std::uint64_t>;

/// Large enough to be mapped.
Numbers numbers_from(std::uint64_t first) {
  Numbers numbers(300'000);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void flip_byte(const fs::path& path, std::streamoff offset) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = file.seekg(offset).get();
  file.seekp(offset).put(static_cast<char>(byte ^ 1));
}

class Cache : public testing::Test {
 protected:
  void store(int key, const Numbers& value) const { DiskCache(options).store(digest_of(key), value); }
  std::optional<Numbers> load(int key) const { return DiskCache(options).load<Numbers>(digest_of(key)); }
  std::vector<fs::path> files() const { return {fs::directory_iterator(options.folder), {}}; }
  void age_files(std::chrono::hours time) const {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - time);
  }

  ScratchFolder scratch;
  CacheOptions options{.folder = scratch / "home/results", .large_objects = 0};
  const Numbers numbers = numbers_from(1);
};

TEST_F(Cache, GivesBackWhatItsKeyAndThisProgramStored) {
  store(1, numbers);
  EXPECT_TRUE(load(1) == numbers);
  EXPECT_FALSE(load(2));
  EXPECT_NE(options.program, Digest{});
  ++options.program.low;
  EXPECT_FALSE(load(1));
}

TEST_F(Cache, RefusesAnEntryThatIsDamagedOrCutShortOrAnotherKeys) {
  store(1, numbers);
  const fs::path entry = files().at(0);
  const auto size = static_cast<std::streamoff>(fs::file_size(entry));
  // The key, the section count, an offset, the column's length, and the column.
  for (const std::streamoff offset : {0L, 16L, 56L, 552L, size - 100'000, size - 1}) {
    flip_byte(entry, offset);
    EXPECT_FALSE(load(1)) << offset;
    flip_byte(entry, offset);
    EXPECT_TRUE(load(1)) << offset;
  }
  for (const std::streamoff shorter : {size - 1, size / 2, 0L}) {
    fs::resize_file(entry, shorter);
    EXPECT_FALSE(load(1));
  }
  fs::remove(entry);
  store(2, numbers);
  fs::rename(files().at(0), entry);
  EXPECT_FALSE(load(1));
  store(1, numbers);
  EXPECT_TRUE(load(1) == numbers);
}

TEST_F(Cache, StaysWithinItsSizeByDroppingWhatWasUsedLongestAgo) {
  store(1, numbers);
  options.max_bytes = fs::file_size(files().at(0)) * 5 / 2;
  age_files(std::chrono::hours(1));
  store(2, numbers);
  age_files(std::chrono::hours(1));
  std::ofstream(options.folder / "killed.part") << "half";
  age_files(std::chrono::hours(1));
  EXPECT_TRUE(load(1));
  store(3, numbers);
  store(4, Numbers(2'000'000, 0));
  EXPECT_TRUE(load(1) && load(3));
  EXPECT_EQ(files().size(), 2);
}

TEST_F(Cache, IsPrivateAndUsesNoFolderThatIsNot) {
  const mode_t earlier = umask(0);
  store(1, numbers);
  umask(earlier);
  EXPECT_EQ(fs::status(options.folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(options.folder, fs::perms::all);
  store(2, numbers);
  EXPECT_FALSE(load(1));
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Cache, CanBeDeletedWhileItIsInUse) {
  store(1, numbers);
  const std::optional<Numbers> mapped = load(1);
  fs::remove_all(options.folder);
  EXPECT_TRUE(mapped == numbers);
  EXPECT_FALSE(load(1));
  std::ofstream(options.folder) << "in the way";
  store(1, numbers);
  EXPECT_FALSE(load(1));
  fs::remove(options.folder);
  store(1, numbers);
  EXPECT_TRUE(load(1));
}

TEST_F(Cache, ShowsWritersAtTheSameTimeOnlyWholeEntries) {
  const Numbers others = numbers_from(7);
  const auto work = [&](const Numbers& own) {
    for (int round = 0; round < 5; ++round) {
      store(1, own);
      const std::optional<Numbers> found = load(1);
      EXPECT_TRUE(found == numbers || found == others);
    }
  };
  std::thread other(work, others);
  work(numbers);
  other.join();
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Cache, KnowsATracesStateByItsContent) {
  FakeRun run(1);
  FakeRun other(2);
  for (FakeRun* each : {&run, &other}) {
    each->collect(3);
    each->finish();
  }
  const State state = after(GcIndex{2});
  Replay replay{Recording(run.path())};
  replay.seek(state);
  const auto heap = std::make_shared<const Snapshot>(replay.snapshot());
  DiskCache only_large({options.folder});
  EXPECT_FALSE(store_state(only_large, replay.recording(), heap).key);
  DiskCache cache(options);
  store_state(cache, replay.recording(), heap);
  cache.wait();

  const std::string copy = scratch / "copy.reel";
  fs::copy(run.path(), copy);
  const auto found = load_state(cache, Recording(copy), state, true).value_or(CachedState{}).snapshot;
  ASSERT_TRUE(found);
  EXPECT_TRUE(found->data().ids == heap->data().ids && found->data().slots == heap->data().slots);
  EXPECT_EQ(found->origin(0), heap->origin(0));
  EXPECT_EQ(found->roots().size(), heap->roots().size());
  EXPECT_FALSE(load_state(cache, Recording(copy), before(GcIndex{2}), true));
  fs::copy(other.path(), copy, fs::copy_options::overwrite_existing);
  EXPECT_FALSE(load_state(cache, Recording(copy), state, true));
}

TEST_F(Cache, KnowsADumpByItsContentAndOptions) {
  const std::string path = scratch / "heap.hprof";
  std::ofstream(path) << std::string(3 << 20, 'x');
  const std::optional<Digest> key = key_of_dump(path, {});
  EXPECT_EQ(key_of_dump(path, {}), key);
  EXPECT_NE(key_of_dump(path, {.layout = hprof::layout_named("wide")}), key);
  const auto written = fs::last_write_time(path);
  flip_byte(path, 2'000'000);
  fs::last_write_time(path, written);
  EXPECT_NE(key_of_dump(path, {}), key);
}

TEST(CacheOptions, FollowTheEnvironment) {
  setenv("HOME", "/home/user", 1);
  setenv("XDG_CACHE_HOME", "relative", 1);
  setenv("HEAPREEL_CACHE_SIZE", "2G", 1);
  const auto options = [] { return cache_options_from_environment().value_or(CacheOptions{}); };
  EXPECT_EQ(options().folder, "/home/user/.cache/heapreel/results");
  EXPECT_EQ(options().max_bytes, std::uint64_t{2} << 30);
  setenv("XDG_CACHE_HOME", "/var/cache", 1);
  EXPECT_EQ(options().folder, "/var/cache/heapreel/results");
  setenv("HEAPREEL_CACHE_SIZE", "0", 1);
  EXPECT_FALSE(cache_options_from_environment());
}

}  // namespace
}  // namespace heapreel::test
