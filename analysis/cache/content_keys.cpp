#include "analysis/cache/content_keys.h"

#include "analysis/cache/stored_types.h"
#include "tracing/read/trace_reader.h"

namespace heapreel {

std::vector<Digest> keys_of_collections(const Recording& recording) {
  const RunInfo& run = recording.run();
  Digest key = digest_of(recording.catalog()->classes, recording.dropped_collections(), run.start_unix_ns,
                         run.reserved, run.alignment, run.reference_bytes, run.sample_interval_bytes);
  std::vector<Digest> keys;
  for (const StoredCollection& stored : recording.reader().collections()) {
    std::vector<std::uint64_t> checksums{stored.place.header.content_checksum};
    for (const ChunkPlace& chunk : stored.chunks) checksums.push_back(chunk.header.content_checksum);
    keys.push_back(key = digest_of(key, checksums));
  }
  return keys;
}

Digest key_of_state(const Recording& recording, State state) {
  return digest_of(keys_of_collections(recording).at(raw(state.collection)), state.side);
}

std::optional<Digest> key_of_dump(const std::filesystem::path& path, const hprof::ReadOptions& options) {
  const auto& [number, layout, thread_names] = options;
  try {
    if (!std::filesystem::is_regular_file(path)) return std::nullopt;
    return digest_of(digest_of_file(path), number, std::string(layout ? layout->name : ""), thread_names);
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

}  // namespace heapreel
