// States of traces and dumps in the disk cache. Only large ones are stored.
#pragma once

#include "analysis/cache/content_keys.h"
#include "analysis/cache/disk_cache.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// A state, and where results about it belong in the cache.
struct CachedState {
  std::shared_ptr<const Snapshot> snapshot;
  std::optional<Digest> key;  ///< Empty for a state that is too small to be kept.
};

/// A state with identity also serves where none is needed.
std::optional<CachedState> load_state(DiskCache& cache, const Recording& recording, State state,
                                      bool needs_identity);
CachedState store_state(DiskCache& cache, const Recording& recording,
                        std::shared_ptr<const Snapshot> snapshot);

struct CachedDump {
  std::shared_ptr<const hprof::Dump> dump;
  std::optional<Digest> key;
};

/// As `hprof::read_dump`, from the cache if it is there, and otherwise into it.
CachedDump read_dump_through(DiskCache& cache, const std::filesystem::path& path, hprof::ReadOptions options);

/// For `ReplayOptions::keyframes`.
std::shared_ptr<KeyframeCache> keyframes_in(std::shared_ptr<DiskCache> cache);

}  // namespace heapreel
