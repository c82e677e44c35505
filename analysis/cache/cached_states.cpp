#include "analysis/cache/cached_states.h"

#include "analysis/cache/stored_types.h"

namespace heapreel {
namespace {

Digest snapshot_key(const Recording& recording, State state, bool has_identity) {
  return key_of_result(key_of_state(recording, state),
                       has_identity ? "snapshot" : "snapshot without identity");
}

/// What a dump has besides its SnapshotData.
struct DumpFacts {
  Catalog catalog;
  hprof::DumpInfo info;
};

template <typename Archive>
void transfer(Archive& archive, DumpFacts& facts) {
  archive(facts.catalog, facts.info);
}

class KeyframesOnDisk : public KeyframeCache {
 public:
  explicit KeyframesOnDisk(std::shared_ptr<DiskCache> cache) : cache_(std::move(cache)) {}

  std::optional<KeyframeIds> load(const Recording& recording, State keyframe) override {
    return cache_->load<KeyframeIds>(key(recording, keyframe));
  }
  bool wants(const Recording& recording, std::uint64_t objects) const override {
    return cache_->is_large(objects, recording.file_bytes());
  }
  void store(const Recording& recording, State keyframe, KeyframeIds ids) override {
    const auto owned = std::make_shared<const KeyframeIds>(std::move(ids));
    cache_->store(key(recording, keyframe), *owned, owned);
  }

 private:
  /// A seek asks about every full collection on its way, so the keys are made once for each opening of the
  /// trace.
  Digest key(const Recording& recording, State keyframe) {
    if (!keyed_ || &keyed_->reader() != &recording.reader()) {
      keyed_ = recording;
      keys_ = keys_of_collections(recording);
    }
    return key_of_result(keys_.at(raw(keyframe.collection)), "ids");
  }

  std::shared_ptr<DiskCache> cache_;
  std::optional<Recording> keyed_;
  std::vector<Digest> keys_;
};

}  // namespace

std::optional<CachedState> load_state(DiskCache& cache, const Recording& recording, State state,
                                      bool needs_identity) {
  if (raw(state.collection) >= recording.collections().size()) return std::nullopt;
  for (const bool has_identity : {true, false}) {
    if (needs_identity && !has_identity) break;
    const Digest key = snapshot_key(recording, state, has_identity);
    if (std::optional<SnapshotData> data = cache.load<SnapshotData>(key)) {
      data->catalog = recording.catalog();
      return CachedState{std::make_shared<const Snapshot>(std::move(*data)), key};
    }
  }
  return std::nullopt;
}

CachedState store_state(DiskCache& cache, const Recording& recording,
                        std::shared_ptr<const Snapshot> snapshot) {
  if (!cache.is_large(snapshot->size(), recording.file_bytes())) return {std::move(snapshot)};
  const SnapshotData& data = snapshot->data();
  const Digest key = snapshot_key(recording, data.state.value(), data.has_identity);
  cache.store(key, data, snapshot);
  return {std::move(snapshot), key};
}

CachedDump read_dump_through(DiskCache& cache, const std::filesystem::path& path,
                             hprof::ReadOptions options) {
  std::error_code unreadable;
  const std::uint64_t bytes = std::filesystem::file_size(path, unreadable);
  const auto written = std::filesystem::last_write_time(path, unreadable);
  // The next question may need the threads' names, and should not have to read the file for them.
  options.thread_names |= cache.is_large(0, bytes);
  const std::optional<Digest> key = key_of_dump(path, options);
  if (key) {
    std::optional<DumpFacts> facts = cache.load<DumpFacts>(key_of_result(*key, "facts"));
    std::optional<SnapshotData> data = facts ? cache.load<SnapshotData>(*key) : std::nullopt;
    if (facts && data) {
      data->catalog = std::make_shared<const Catalog>(std::move(facts->catalog));
      return {std::make_shared<const hprof::Dump>(hprof::Dump{Snapshot(std::move(*data)), facts->info}), key};
    }
  }
  const auto dump = std::make_shared<const hprof::Dump>(hprof::read_dump(path, options));
  // A dump that the JVM was still writing is no longer what the key was made from.
  const bool has_changed = std::filesystem::file_size(path, unreadable) != bytes ||
                           std::filesystem::last_write_time(path, unreadable) != written;
  if (!key || has_changed || !cache.is_large(dump->snapshot.size(), bytes)) return {dump};
  cache.store(*key, dump->snapshot.data(), dump);
  cache.store(key_of_result(*key, "facts"), DumpFacts{dump->snapshot.catalog(), dump->info});
  return {dump, key};
}

std::shared_ptr<KeyframeCache> keyframes_in(std::shared_ptr<DiskCache> cache) {
  return std::make_shared<KeyframesOnDisk>(std::move(cache));
}

}  // namespace heapreel
