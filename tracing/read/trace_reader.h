// Finds a trace's chunks by a scan of their headers, and reads them on demand from any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tracing/format/errors.h"
#include "tracing/format/file.h"
#include "tracing/format/messages.h"

namespace heapreel {

struct ChunkPlace {
  FrameHeader header;
  std::uint64_t offset = 0;
  const File* file = nullptr;
};

/// A collection that was written whole.
struct StoredCollection {
  CollectionHeader header;
  ChunkPlace place;                ///< Of the header.
  std::vector<ChunkPlace> chunks;  ///< Sorted by label.
  std::uint64_t number = 0;        ///< Its place in the whole recording, dropped segments included.

  std::span<const ChunkPlace> all(ChunkKind kind, Side side) const;
  /// Null if there is none.
  const ChunkPlace* find(ChunkLabel label) const;
};

class TraceReader {
 public:
  /// Throws InputError if `path` is no trace file and no folder of segments. A trace that is cut short or
  /// damaged opens with the collections that come before that point.
  explicit TraceReader(std::filesystem::path path);

  /// The trace as it is now. Scans only what was added, unless segments were dropped or the trace was
  /// replaced.
  TraceReader refreshed() const;

  const std::filesystem::path& path() const { return path_; }
  std::uint32_t version() const { return version_; }
  const RunInfo& run() const { return first_segment_.run; }
  std::uint64_t dropped_collections() const { return first_segment_.first_collection; }
  /// All 0 in format 1.
  const RunCost& dropped_cost() const { return first_segment_.earlier_cost; }
  const std::vector<OutOfMemory>& out_of_memory() const { return out_of_memory_; }
  const std::shared_ptr<Catalog>& catalog() const { return catalog_; }
  const std::vector<StoredCollection>& collections() const { return collections_; }
  /// Empty for a trace that is cut short, damaged or still being written.
  const std::optional<TraceEnd>& end() const { return end_; }
  /// What stopped the scan, with file and offset; empty if nothing did.
  const std::string& damage() const { return damage_; }
  std::uint64_t file_bytes() const { return file_bytes_; }

  /// Returns `decode(chunk)`. A FormatError from either becomes an InputError with the file and offset.
  template <typename Decode>
  auto read(const ChunkPlace& place, const Decode& decode) const {
    return blaming(place, [&] { return decode(load(place)); });
  }
  /// The same for the chunk with this label, which must exist.
  template <typename Decode>
  auto read(const StoredCollection& collection, ChunkLabel label, const Decode& decode) const {
    const ChunkPlace* place = collection.find(label);
    if (place == nullptr) throw damaged(collection.place, "a collection lacks one of its chunks");
    return read(*place, decode);
  }
  /// Returns `work()`, and blames a FormatError on `place`.
  template <typename Work>
  static auto blaming(const ChunkPlace& place, const Work& work) {
    try {
      return work();
    } catch (const FormatError& error) {
      throw damaged(place, error.what());
    }
  }

 private:
  static InputError damaged(const ChunkPlace& place, const char* why);
  static Chunk load(const ChunkPlace& place);
  static std::optional<ChunkPlace> chunk_at(const File& file, std::uint64_t offset, std::uint64_t size);

  bool starts_a_segment(const File& file);
  void scan_files();
  void scan(const File& file);
  void join(const SegmentHeader& header, const File& file);
  void commit(const ChunkPlace& place, std::vector<ChunkPlace>& chunks);

  std::filesystem::path path_;
  std::vector<std::shared_ptr<const File>> files_;
  /// Where the scan stopped, and goes on when the trace has grown.
  struct Cursor {
    std::size_t file = 0;
    std::uint64_t earlier_bytes = 0;  ///< Of the files before this one.
    std::uint64_t offset = 0;         ///< 0 until the preamble is read.
    std::vector<ChunkPlace> uncommitted;
  } cursor_;
  std::uint32_t version_ = 0;
  SegmentHeader first_segment_;
  std::optional<std::uint64_t> next_collection_;  ///< Its number in the whole recording.
  bool segment_is_new_ = false;
  bool segment_is_missing_ = false;
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  std::vector<StoredCollection> collections_;
  std::vector<OutOfMemory> out_of_memory_;
  std::optional<TraceEnd> end_;
  std::string damage_;
  std::uint64_t file_bytes_ = 0;
};

}  // namespace heapreel
