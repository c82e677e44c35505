#include "tracing/read/trace_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "tracing/read/trace_file.h"

namespace heapreel {
namespace {

/// zstd takes 4 bytes or more for each 128 KiB.
constexpr std::uint32_t best_compression = 1U << 15;

bool label_before(const ChunkPlace& left, const ChunkPlace& right) {
  return left.header.label() < right.header.label();
}

/// The trace's one file, or its segments in order.
std::vector<std::shared_ptr<const File>> open_files(const std::filesystem::path& trace) {
  if (!std::filesystem::is_directory(trace)) return {std::make_shared<File>(open_trace_file(trace))};
  std::error_code failure;
  const std::filesystem::directory_iterator entries(trace, failure);
  if (failure) throw std::system_error(failure, "cannot open " + trace.string());
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : entries) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".reel" && !hidden) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  std::vector<std::shared_ptr<const File>> files;
  for (const auto& path : paths) {
    try {
      files.push_back(std::make_shared<File>(File::open(path)));
    } catch (const std::system_error& error) {
      // The recorder may drop a segment at any moment.
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
  }
  if (files.empty())
    throw InputError(fmt::format("{} is a folder with no .reel segments in it", trace.string()));
  return files;
}

}  // namespace

std::span<const ChunkPlace> StoredCollection::all(ChunkKind kind, Side side) const {
  const auto key = [](const ChunkPlace& chunk) {
    return std::pair(chunk.header.kind, chunk.header.label().side);
  };
  return {std::ranges::lower_bound(chunks, std::pair(kind, side), {}, key),
          std::ranges::upper_bound(chunks, std::pair(kind, side), {}, key)};
}

const ChunkPlace* StoredCollection::find(ChunkLabel label) const {
  const auto found = std::partition_point(
      chunks.begin(), chunks.end(), [&](const ChunkPlace& chunk) { return chunk.header.label() < label; });
  return found != chunks.end() && found->header.label() == label ? &*found : nullptr;
}

TraceReader::TraceReader(std::filesystem::path path) : path_(std::move(path)) {
  try {
    files_ = open_files(path_);
    scan_files();
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

TraceReader TraceReader::refreshed() const {
  try {
    const std::vector<std::shared_ptr<const File>> files = open_files(path_);
    const auto same = [](const auto& left, const auto& right) { return left->is_same_file(*right); };
    const bool has_only_grown = damage_.empty() && files.size() >= files_.size() &&
                                std::equal(files_.begin(), files_.end(), files.begin(), same) &&
                                files_[cursor_.file]->size() >= cursor_.offset;
    if (!has_only_grown) return TraceReader(path_);
    TraceReader longer = *this;
    longer.catalog_ = std::make_shared<Catalog>(*catalog_);
    longer.files_.insert(longer.files_.end(), files.begin() + std::ssize(files_), files.end());
    longer.scan_files();
    return longer;
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

void TraceReader::scan_files() {
  for (;; cursor_ = {.file = cursor_.file + 1, .earlier_bytes = file_bytes_}) {
    const File& file = *files_[cursor_.file];
    if (cursor_.offset != 0 || starts_a_segment(file)) scan(file);
    if (!damage_.empty() || cursor_.file + 1 == files_.size()) break;
  }
  if (!damage_.empty() && collections_.empty()) throw InputError(damage_);
  if (!next_collection_) throw InputError(fmt::format("{} is cut short inside its header", path_.string()));
}

bool TraceReader::starts_a_segment(const File& file) {
  const std::string name = file.path().string();
  const std::uint64_t size = file.size();
  if (size == 0 && files_.size() == 1) throw InputError(fmt::format("{} is empty", name));
  Preamble preamble;
  file.read_at(0, &preamble, std::min<std::uint64_t>(size, sizeof(preamble)));
  if (preamble.magic != Preamble{}.magic) throw InputError(fmt::format("{} is not a heapreel trace", name));
  if (preamble.oldest_reader > format_version) {
    throw InputError(
        fmt::format("{} has trace format {}, and this heapreel reads formats up to {}: use a newer one", name,
                    preamble.version, format_version));
  }
  if (preamble.oldest_reader == 0 || preamble.version < preamble.oldest_reader) {
    throw InputError(fmt::format("{} is damaged: its format version is impossible", name));
  }
  version_ = preamble.version;
  return size > sizeof(preamble);
}

std::optional<ChunkPlace> TraceReader::chunk_at(const File& file, std::uint64_t offset, std::uint64_t size) {
  ChunkPlace place{.offset = offset, .file = &file};
  if (size - offset < sizeof(FrameHeader) || !file.read_at(offset, &place.header, sizeof(FrameHeader)))
    return {};
  if (place.header.header_checksum != place.header.checksum_at(offset)) {
    throw damaged(place, "a chunk's header has the wrong checksum");
  }
  if (place.header.message_bytes > max_message_bytes || place.header.stored_bytes > 2 * max_message_bytes) {
    throw damaged(place, "a chunk is larger than the limit of 256 MiB");
  }
  if (place.header.message_bytes / best_compression > place.header.stored_bytes) {
    throw damaged(place, "a chunk claims more bytes than it can hold");
  }
  if (size - offset - sizeof(FrameHeader) < place.header.stored_bytes) return {};
  return place;
}

void TraceReader::scan(const File& file) {
  const std::uint64_t size = file.size();
  file_bytes_ = cursor_.earlier_bytes + size;
  cursor_.offset = std::max<std::uint64_t>(cursor_.offset, sizeof(Preamble));
  try {
    while (const std::optional<ChunkPlace> place = chunk_at(file, cursor_.offset, size)) {
      cursor_.offset += sizeof(FrameHeader) + place->header.stored_bytes;
      const ChunkKind kind = place->header.kind;
      if ((kind == ChunkKind::header) != (place->offset == sizeof(Preamble)))
        throw damaged(*place, "a header is out of place");
      if (kind == ChunkKind::header) {
        join(read(*place, read_segment_header), file);
      } else if (kind == ChunkKind::collection) {
        commit(*place, cursor_.uncommitted);
      } else if (kind == ChunkKind::end) {
        end_ = read(*place, read_end);
      } else if (kind == ChunkKind::out_of_memory) {
        OutOfMemory error = read(*place, read_out_of_memory);
        if (std::ranges::count(out_of_memory_, error.resource, &OutOfMemory::resource) == 0)
          out_of_memory_.push_back(std::move(error));
      } else {
        if (kind == ChunkKind::names)
          read(*place, [&](const Chunk& names) { read_names(names, run(), *catalog_); });
        cursor_.uncommitted.push_back(*place);
      }
    }
  } catch (const InputError& error) {
    damage_ = error.what();
    end_.reset();
  }
}

void TraceReader::join(const SegmentHeader& header, const File& file) {
  if (!next_collection_) first_segment_ = header;
  if (header.run.process_id != run().process_id || header.run.start_unix_ns != run().start_unix_ns ||
      header.run.reserved != run().reserved || header.first_collection < next_collection_.value_or(0)) {
    collections_.clear();
    throw InputError(fmt::format("{} holds more than one recording: name one of its files, such as {}",
                                 path_.string(), file.path().filename().string()));
  }
  segment_is_missing_ |= next_collection_.value_or(header.first_collection) != header.first_collection;
  segment_is_new_ = true;
  next_collection_ = header.first_collection;
}

void TraceReader::commit(const ChunkPlace& place, std::vector<ChunkPlace>& chunks) {
  CollectionHeader header = read(place, read_collection);
  if (header.chunks != chunks.size()) throw damaged(place, "a collection lacks some of its chunks");
  if ((segment_is_new_ || !header.gap.empty()) && !header.keyframe_before) {
    throw damaged(place, "a keyframe is missing");
  }
  if (segment_is_missing_) header.gap = "a segment is missing";
  if (collections_.empty()) header.gap.clear();
  segment_is_new_ = segment_is_missing_ = false;
  const std::uint64_t number = next_collection_.value_or(0);
  next_collection_ = number + 1;
  std::stable_sort(chunks.begin(), chunks.end(), label_before);
  collections_.push_back({std::move(header), place, std::exchange(chunks, {}), number});
}

InputError TraceReader::damaged(const ChunkPlace& place, const char* why) {
  return InputError{
      fmt::format("{} is damaged at offset {}: {}", place.file->path().string(), place.offset, why)};
}

Chunk TraceReader::load(const ChunkPlace& place) {
  SealedChunk sealed{place.header, Bytes(place.header.stored_bytes)};
  require_format(
      place.file->read_at(place.offset + sizeof(FrameHeader), sealed.stored.data(), sealed.stored.size()),
      "the file has become shorter");
  return unseal(sealed);
}

}  // namespace heapreel
